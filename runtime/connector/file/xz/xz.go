// Package xz lets a followed source read the rotations that logrotate has compressed with xz.
// Generated code imports it for that effect, so that no other program needs the library.
package xz

import (
	"bufio"
	"io"

	"github.com/ulikunitz/xz"

	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
)

func init() {
	compression.NewXZReader = func(r io.Reader) (io.ReadCloser, error) {
		text, err := xz.NewReader(bufio.NewReader(r))
		return io.NopCloser(text), err
	}
}
