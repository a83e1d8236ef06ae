package file

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A meteredDisk counts open files, and the bytes that are read from them.
type meteredDisk struct {
	disk.FS
	open, mostOpen, read int
}

type meteredFile struct {
	disk.File
	meter *meteredDisk
}

func (d *meteredDisk) OpenFile(name string, flag int, perm fs.FileMode) (disk.File, error) {
	f, err := d.FS.OpenFile(name, flag, perm)
	if err != nil {
		return nil, err
	}
	d.open++
	d.mostOpen = max(d.mostOpen, d.open)
	return meteredFile{f, d}, nil
}

func (f meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	f.meter.read += n
	return n, err
}

func (f meteredFile) Close() error {
	f.meter.open--
	return f.File.Close()
}

var anyLines = lines.Input(func(line string) (string, error) { return line, nil }, lines.Options{})

func openPartitions(t *testing.T, d disk.FS, pattern string, saved map[string][]byte) (all []connector.Partition[string]) {
	source := Source[string]{Paths: []string{pattern}, Formats: []format.Input[string]{anyLines}}
	require.NoError(t, source.Open(disk.With(t.Context(), d), connector.Reading[string]{
		Saves: true, Saved: saved, Add: func(p connector.Partition[string]) { all = append(all, p) },
	}))
	return all
}

func numberedLines(name string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s é %d\n", name, i*i)
	}
	return text.String()
}

func TestMoreFilesThanThePoolHoldsTakeTurns(t *testing.T) {
	t.Chdir(t.TempDir())
	want, size := map[string]string{}, 0
	for i := range maxReaders + 40 {
		name := fmt.Sprint(i, []string{".txt", ".gz", ".zst", ".utf16"}[i%4])
		want[name] = numberedLines(name, []int{3, 150, 1500}[i%3])
		data := compression.Append(name, nil, []byte(want[name]))
		if i%4 == 3 {
			data, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
		}
		size += len(data)
		require.NoError(t, os.WriteFile(name, data, 0o666))
	}
	d, got, saved := &meteredDisk{FS: disk.OS}, map[string]string{}, map[string][]byte{}
	for _, rounds := range []int{3, 100} { // and a resume between them
		partitions, consumed := openPartitions(t, d, "*", saved), 0
		for range rounds {
			for _, p := range partitions {
				block, err := p.Next(t.Context(), 1000)
				if !errors.Is(err, io.EOF) {
					require.NoError(t, err)
					got[p.Name], saved[p.Name] = got[p.Name]+block.Text, block.Position
				}
				consumed += int(block.Consumed)
			}
		}
		for _, p := range partitions {
			p.Close()
		}
		assert.Equal(t, rounds == 100, consumed == size)
	}
	assert.Equal(t, want, got)
	assert.Equal(t, maxDescriptors, d.mostOpen)
	assert.Zero(t, d.open)
}

func TestParkingAfterEveryBlockStaysLinear(t *testing.T) {
	t.Chdir(t.TempDir())
	want := numberedLines("a", 100_000)
	archive := compression.Append("a.gz", nil, []byte(want))
	for name, data := range map[string][]byte{"a.txt": []byte(want), "a.gz": archive, "cut.gz": archive[:len(archive)-1]} {
		require.NoError(t, os.WriteFile(name, data, 0o666))
		d := &meteredDisk{FS: disk.OS}
		p := &pool{disk: d}
		r := newReader(match{name: name}, anyLines, false, p)
		var got strings.Builder
		block, err := r.next(t.Context(), 8<<10)
		for ; err == nil; block, err = r.next(t.Context(), 8<<10) {
			got.WriteString(block.Text)
			r.park()
		}
		r.close()
		if name == "cut.gz" {
			require.ErrorContains(t, err, "cut.gz: the gzip archive is cut short")
		} else {
			require.ErrorIs(t, err, io.EOF)
			assert.Equal(t, want, got.String())
		}
		assert.Less(t, d.read, 2*len(data), name)
		assert.Nil(t, p.spool.file)
	}
}

func TestAFileThatIsReplacedWhileParkedIsAnError(t *testing.T) {
	inTree(t, "b")
	require.NoError(t, os.WriteFile("a", []byte(numberedLines("a", 1000)), 0o666))
	r := newReader(match{name: "a"}, anyLines, false, &pool{disk: disk.OS})
	_, err := r.next(t.Context(), 100)
	require.NoError(t, err)
	r.park()
	require.NoError(t, os.Rename("b", "a"))
	_, err = r.next(t.Context(), 100)
	assert.ErrorIs(t, err, errReplaced)
}

func TestABlockGivesBackTheBytesThatDidNotDecode(t *testing.T) {
	t.Chdir(t.TempDir())
	const file = "\xFF\xFEa\x00\x3D\xD8b\x00\n\x00"
	require.NoError(t, os.WriteFile("a", []byte(file), 0o666))
	block, err := openPartitions(t, disk.OS, "a", nil)[0].Next(t.Context(), 100)
	require.NoError(t, err)
	assert.Equal(t, file[2:], string(block.Original(block.Text)))
}
