package file

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
)

// packedExtensions are what rotation's compressors add to a name.
var packedExtensions = []string{".gz", ".zst", ".xz", ".bz2", ".bz", ".br", ".lz", ".lz4", ".lzma", ".lzo", ".sz", ".z", ".zip", ".7z"}

func isPacked(name string) bool {
	return slices.Contains(packedExtensions, strings.ToLower(filepath.Ext(name)))
}

func unpackedName(name string) string {
	if !isPacked(name) {
		return name
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// An unpacker gives the text of one kind of archive.
type unpacker func(io.Reader) (io.ReadCloser, error)

const magicSize = 10

var bzip2Magic = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// unpackerFor goes by a file's first bytes, since logrotate can be told to use any extension. It
// returns nil if they are not those of an archive that can be read.
func unpackerFor(head []byte) unpacker {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return func(r io.Reader) (io.ReadCloser, error) { return compression.NewReader(".gz", r) }
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return func(r io.Reader) (io.ReadCloser, error) { return compression.NewReader(".zst", r) }
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		return compression.NewXZReader
	case bzip2Magic.Match(head):
		return func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }
	}
	return nil
}

// An archive reads compressed text at any offset. Going back starts it over.
type archive struct {
	packed io.ReaderAt
	unpack unpacker
	text   io.ReadCloser
	offset int64
}

func (a *archive) ReadAt(p []byte, offset int64) (n int, err error) {
	if err = a.seek(offset); err != nil {
		a.close()
		return 0, err
	}
	// This is not io.ReadFull, whose error would not tell the end of the text from an archive cut short.
	for n < len(p) && err == nil {
		var more int
		more, err = a.text.Read(p[n:])
		n += more
	}
	a.offset += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		a.close()
	}
	return n, err
}

func (a *archive) seek(offset int64) error {
	if a.text == nil || offset < a.offset {
		a.close()
		text, err := a.unpack(io.NewSectionReader(a.packed, 0, math.MaxInt64))
		if err != nil {
			return err
		}
		a.text, a.offset = text, 0
	}
	skipped, err := io.CopyN(io.Discard, a.text, offset-a.offset)
	a.offset += skipped
	return err
}

// size reads the text to its end.
func (a *archive) size() (int64, error) {
	if err := a.seek(math.MaxInt64); !errors.Is(err, io.EOF) {
		a.close()
		return 0, err
	}
	return a.offset, nil
}

func (a *archive) close() {
	if a.text != nil {
		_ = a.text.Close() // any error is one that Read has given
		a.text = nil
	}
}
