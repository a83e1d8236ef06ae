package follow

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"math"

	"github.com/ulikunitz/xz"

	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
)

// An unpacker gives the text of one kind of archive.
type unpacker func(io.Reader) (io.ReadCloser, error)

const magicSize = 10

// unpackers go by a file's first bytes, since logrotate can be told to use any extension.
var unpackers = map[string]unpacker{
	"gzip":  func(r io.Reader) (io.ReadCloser, error) { return compression.NewReader(".gz", r) },
	"zstd":  func(r io.Reader) (io.ReadCloser, error) { return compression.NewReader(".zst", r) },
	"bzip2": func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil },
	"xz": func(r io.Reader) (io.ReadCloser, error) {
		text, err := xz.NewReader(bufio.NewReader(r))
		return io.NopCloser(text), err
	},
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
