package compression

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func eachFormat(t *testing.T, test func(t *testing.T, path string)) {
	for _, path := range []string{"a.csv.gz", "a.csv.ZST"} {
		t.Run(path, func(t *testing.T) { test(t, path) })
	}
}

func rows(n int) []byte {
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, "%d,user %d,%d.50\n", i, i*i%977, i%89)
	}
	return text
}

func read(path string, file io.Reader) (string, error) {
	r, err := NewReader(path, file)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), errors.Join(err, r.Close())
}

func TestExtensions(t *testing.T) {
	for path, trimmed := range map[string]string{
		"a.csv.gz": "a.csv", "A.JSONL.Gz": "A.JSONL", "d/a.zst": "d/a",
		"a.csv": "a.csv", "d.gz/a": "d.gz/a", "a.tgz": "a.tgz", "-": "-",
	} {
		assert.Equal(t, trimmed, Trim(path))
		assert.Equal(t, trimmed != path, Is(path), path)
	}
}

func TestPlainFilesPassThrough(t *testing.T) {
	text, err := read("a.csv", bytes.NewReader(Append("a.csv", []byte("a,"), []byte("b"))))
	require.NoError(t, err)
	assert.Equal(t, "a,b", text)
}

func TestAFileCanBeCutAtAMemberAndNowhereElse(t *testing.T) {
	eachFormat(t, func(t *testing.T, path string) {
		var file, whole []byte
		textAt := map[int]string{}
		for _, text := range [][]byte{nil, rows(40), nil, rows(3)} {
			file, whole = Append(path, file, text), append(whole, text...)
			textAt[len(file)] = string(whole)
		}
		require.Len(t, textAt, 4)
		for n := range len(file) + 1 {
			text, err := read(path, bytes.NewReader(file[:n]))
			if want, ok := textAt[n]; ok {
				require.NoError(t, err)
				require.Equal(t, want, text)
				continue
			}
			require.ErrorContains(t, err, "was it written to the end?", "cut to %d of %d bytes", n, len(file))
			require.NotErrorIs(t, err, io.ErrUnexpectedEOF)
		}
	})
}

func TestBadFiles(t *testing.T) {
	eachFormat(t, func(t *testing.T, path string) {
		_, err := read(path, bytes.NewReader(rows(5)))
		require.ErrorContains(t, err, "if it is plain text, rename it")

		file := Append(path, nil, rows(1000))
		broken := errors.New("broken disk")
		for _, n := range []int{0, 100, len(file)} {
			_, err = read(path, io.MultiReader(bytes.NewReader(file[:n]), iotest.ErrReader(broken)))
			require.ErrorIs(t, err, broken)
		}

		file[len(file)/2] ^= 1
		_, err = read(path, bytes.NewReader(file))
		require.Error(t, err)
	})
}

func TestAHugeZstdWindowIsRefused(t *testing.T) {
	_, err := read("a.zst", bytes.NewReader([]byte("\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"))) // an empty frame with a window of 1 GiB
	assert.ErrorContains(t, err, "more than 128 MiB")
}

func TestTheStandardLibraryReadsOurGzip(t *testing.T) {
	r, err := gzip.NewReader(bytes.NewReader(Append("a.gz", Append("a.gz", nil, nil), rows(9))))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.Equal(t, rows(9), text)
}

func TestBytesDependOnTheTextAlone(t *testing.T) {
	eachFormat(t, func(t *testing.T, path string) {
		texts := [][]byte{rows(70_000), nil, rows(1), rows(50), rows(9000)}
		var want [][]byte
		for _, text := range texts {
			runtime.GC() // twice empties the pools, so each text meets a new encoder
			runtime.GC()
			want = append(want, Append(path, nil, text))
		}
		var group sync.WaitGroup
		for worker := range 4 {
			group.Go(func() {
				for step := range 10 {
					i := (worker + 1) * step % len(texts)
					assert.True(t, bytes.Equal(want[i], Append(path, nil, texts[i])), "text %d", i)
				}
			})
		}
		group.Wait()
		text, err := read(path, bytes.NewReader(slices.Concat(want...)))
		require.NoError(t, err)
		assert.Equal(t, string(slices.Concat(texts...)), text)
	})
}

func TestReadersStartNoGoroutines(t *testing.T) {
	eachFormat(t, func(t *testing.T, path string) {
		file := Append(path, nil, rows(50_000))
		before := runtime.NumGoroutine()
		r, err := NewReader(path, bytes.NewReader(file))
		require.NoError(t, err)
		defer r.Close()
		_, err = io.ReadFull(r, make([]byte, 100))
		require.NoError(t, err)
		assert.LessOrEqual(t, runtime.NumGoroutine(), before)
	})
}

func BenchmarkAppend(b *testing.B) {
	text := rows(12_000)
	for _, path := range []string{"a.gz", "a.zst"} {
		b.Run(path, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			var dst []byte
			for b.Loop() {
				dst = Append(path, dst[:0], text)
			}
		})
	}
}

// The bytes allocated are what one open file costs.
func BenchmarkRead(b *testing.B) {
	text := rows(100_000)
	for _, path := range []string{"a.gz", "a.zst"} {
		b.Run(path, func(b *testing.B) {
			file := Append(path, nil, text)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				r, err := NewReader(path, bytes.NewReader(file))
				require.NoError(b, err)
				_, err = io.Copy(io.Discard, r)
				require.NoError(b, errors.Join(err, r.Close()))
			}
		})
	}
}

func TestZerosMayPadAGzipMember(t *testing.T) {
	a, b, zeros := Append("a.gz", nil, []byte("a")), Append("a.gz", nil, []byte("b")), make([]byte, 10_000)
	for _, file := range [][]byte{slices.Concat(a, b, zeros[:1]), slices.Concat(a, zeros, b, zeros)} {
		text, err := read("a.gz", bytes.NewReader(file))
		require.NoError(t, err)
		assert.Equal(t, "ab", text)
	}
	_, err := read("a.gz", bytes.NewReader(slices.Concat(a, zeros, rows(3))))
	require.ErrorContains(t, err, "other data follows")
	_, err = read("a.gz", bytes.NewReader(slices.Concat(a[:len(a)-8], zeros)))
	assert.ErrorContains(t, err, "checksum")
}
