package compression

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/streamgen-dev/streamgen/internal/filetype"
)

// Detect is NewReader for bytes that have no name, and goes by how they begin.
func Detect(r io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReaderSize(r, 16) // larger reads bypass it
	head, err := in.Peek(1)
	// A short record of plain text must not wait for more to come.
	for err == nil && filetype.MayBecomeCompression(head) {
		head, err = in.Peek(len(head) + 1)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch name := filetype.Compression(head); name {
	case "":
		return io.NopCloser(in), nil
	case "gzip":
		return NewReader(gzipExtension, in)
	case "zstd":
		return NewReader(zstdExtension, in)
	default:
		return nil, fmt.Errorf("it is compressed with %s, but a source unpacks only gzip and zstd", name)
	}
}
