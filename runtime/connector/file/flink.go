//go:build streamgen_flink

package file

import (
	"errors"
	"io"
	"os"

	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
)

// Verbatim reports whether the blocks of a file are its very bytes, so that they can be read again
// by offset.
func (s Source[T]) Verbatim(name string) bool {
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	head := make([]byte, 2)
	n, err := f.ReadAt(head, 0)
	return (err == nil || errors.Is(err, io.EOF)) && !compression.Is(name) && s.Formats[0].Transcoder(head[:n]) == nil
}

// Offset returns where in its file's text the block with this Position ends.
func Offset(position []byte) (int64, error) {
	p, err := decodeProgress(position)
	return p.bytes, err
}
