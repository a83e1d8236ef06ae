package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

func sample() *Snapshot {
	user := wire.Record(wire.Field{Name: "name", Type: wire.Nullable(wire.String().Type)})
	return &Snapshot{Pipeline: "enrich", Sections: []Section{
		{Owner: "orders", Name: "position", Type: wire.Int64().Type, Data: []byte{0x80, 0x01}},
		{Owner: "attach_user", Name: "users", Type: wire.Map(wire.Int64().Type, user), Data: []byte("\x01\x0e\x01\x03Ada")},
		{Owner: "attach_user", Name: "nothing", Type: wire.Date().Type, Data: []byte{}},
	}}
}

func encoded(t testing.TB, s *Snapshot) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, Encode(&out, s))
	return out.Bytes()
}

// sealed returns a file with right checksums, whatever its body.
func sealed(version uint32, body []byte) []byte {
	return binary.LittleEndian.AppendUint32(append(header(version), body...), crc32.Checksum(body, castagnoli))
}

// The file stands for those that users have saved: never regenerate it.
func TestFormat1NeverChanges(t *testing.T) {
	saved, err := os.ReadFile("testdata/format1.ckpt")
	require.NoError(t, err)
	got, err := Decode(saved)
	require.NoError(t, err)
	assert.Equal(t, sample(), got)
	assert.Equal(t, saved[headerSize:], encoded(t, sample())[headerSize:], "format 2 has the same body")
}

func TestEveryTruncationAndBitFlipIsDamage(t *testing.T) {
	whole := encoded(t, sample())
	for i := range whole {
		_, err := Decode(whole[:i])
		require.ErrorIs(t, err, errDamaged, "cut to %d bytes", i)
		for bit := range 8 {
			flipped := slices.Clone(whole)
			flipped[i] ^= 1 << bit
			_, err = Decode(flipped)
			require.ErrorIs(t, err, errDamaged, "bit %d of byte %d", bit, i)
		}
	}
}

func TestMalformedBodyWithARightChecksumIsDamage(t *testing.T) {
	whole := encoded(t, sample())
	body := whole[headerSize : len(whole)-checksumSize]
	for i := range body {
		_, err := Decode(sealed(formatVersion, body[:i]))
		require.ErrorIs(t, err, errDamaged, "cut to %d bytes", i)
	}
	_, err := Decode(sealed(formatVersion, append(body, 0)))
	assert.ErrorContains(t, err, "bytes follow the last section")
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestEncodeStreamsLargeSections(t *testing.T) {
	data := make([]byte, 1<<20)
	direct := false
	require.NoError(t, Encode(writerFunc(func(p []byte) (int, error) {
		direct = direct || &p[len(p)-1] == &data[len(data)-1]
		return len(p), nil
	}), &Snapshot{Sections: []Section{{Data: data}}}))
	assert.True(t, direct)
}

func TestEncodeReportsAnyFailedWrite(t *testing.T) {
	full := errors.New("disk full")
	for failing := 1; failing <= 3; failing++ {
		writes := 0
		err := Encode(writerFunc(func(p []byte) (int, error) {
			if writes++; writes == failing {
				return 0, full
			}
			return len(p), nil
		}), &Snapshot{Sections: []Section{{Data: make([]byte, 1<<20)}}})
		require.ErrorIs(t, err, full)
	}
}

// The input is sealed as a body too, or the checksums would keep the fuzzer out of the parser.
func FuzzDecode(f *testing.F) {
	whole := encoded(f, sample())
	f.Add(whole)
	f.Add(whole[headerSize : len(whole)-checksumSize])
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, file := range [][]byte{input, sealed(formatVersion, input)} {
			s, err := Decode(file)
			if err != nil {
				continue
			}
			canonical := encoded(t, s)
			again, err := Decode(canonical)
			require.NoError(t, err)
			require.Equal(t, canonical, encoded(t, again))
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	s := &Snapshot{Sections: []Section{{Data: bytes.Repeat([]byte{1}, 16<<20)}}}
	b.SetBytes(16 << 20)
	for b.Loop() {
		require.NoError(b, Encode(io.Discard, s))
	}
}
