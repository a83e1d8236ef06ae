// Package archive reads a rotated log that has been compressed, at any offset.
package archive

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"math"

	"github.com/ulikunitz/xz"

	"github.com/streamgen-dev/streamgen/internal/filetype"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
)

// An unpacker gives the text of one kind of archive.
type unpacker func(io.Reader) (io.ReadCloser, error)

// MagicSize is how many of a file's first bytes tell its compression.
const MagicSize = 10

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

// A Reader reads compressed text at any offset. Going back starts it over.
type Reader struct {
	compressed io.ReaderAt
	unpack     unpacker
	text       io.ReadCloser
	offset     int64
}

// New returns the Reader of a file that starts with head, or nil if that is no archive that can be read.
func New(file io.ReaderAt, head []byte) *Reader {
	if unpack := unpackers[filetype.Compression(head)]; unpack != nil {
		return &Reader{compressed: file, unpack: unpack}
	}
	return nil
}

// ReadAt implements io.ReaderAt.
func (r *Reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if err = r.seek(offset); err != nil {
		r.Close()
		return 0, err
	}
	// This is not io.ReadFull, whose error would not tell the end of the text from an archive cut short.
	for n < len(p) && err == nil {
		var more int
		more, err = r.text.Read(p[n:])
		n += more
	}
	r.offset += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		r.Close()
	}
	return n, err
}

func (r *Reader) seek(offset int64) error {
	if r.text == nil || offset < r.offset {
		r.Close()
		text, err := r.unpack(io.NewSectionReader(r.compressed, 0, math.MaxInt64))
		if err != nil {
			return err
		}
		r.text, r.offset = text, 0
	}
	skipped, err := io.CopyN(io.Discard, r.text, offset-r.offset)
	r.offset += skipped
	return err
}

// Size reads the text to its end.
func (r *Reader) Size() (int64, error) {
	if err := r.seek(math.MaxInt64); !errors.Is(err, io.EOF) {
		r.Close()
		return 0, err
	}
	return r.offset, nil
}

// Close frees the decompressor. It leaves the file open.
func (r *Reader) Close() {
	if r.text != nil {
		_ = r.text.Close() // any error is one that Read has given
		r.text = nil
	}
}
