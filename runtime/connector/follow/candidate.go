package follow

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/streamgen-dev/streamgen/runtime/connector/follow/internal/archive"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

var (
	// errMoved says that a file is not where or what it was a moment ago. The next scan sorts that out.
	errMoved = errors.New("it has just been moved or rewritten")
	// errForeign says that a file is compressed in a way that cannot be read.
	errForeign = errors.New("it is compressed with something other than gzip, zstd, xz and bzip2")
)

// A candidate is an open file that a tail may take, or has taken. It reads as the bytes that were
// written to it, compressed since or not.
type candidate struct {
	entry
	file    disk.File
	archive *archive.Reader // nil for a plain file
	hole    int64           // the zeros at its start, which are left out
}

// openCandidate opens the file that e describes, and no other that has taken its name.
func openCandidate(d disk.FS, e entry) (*candidate, error) {
	file, err := d.OpenFile(e.name, os.O_RDONLY, 0)
	if isAbsent(err) {
		return nil, errMoved
	} else if err != nil {
		return nil, err
	}
	c := &candidate{entry: e, file: file}
	if err := c.inspect(d); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *candidate) inspect(d disk.FS) error {
	info, err := c.file.Stat()
	if err != nil {
		return err
	}
	if !d.SameFile(info, c.info) || info.Size() < c.info.Size() {
		return errMoved
	}
	c.info = info
	head := make([]byte, archive.MagicSize)
	n, err := c.file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	c.archive = archive.New(c.file, head[:n])
	if c.archive != nil {
		if n, err = c.archive.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	} else if rotation.IsCompressed(c.name) {
		return errForeign
	}
	// No text starts with four zeros, in any encoding.
	if bytes.HasPrefix(head[:n], make([]byte, 4)) {
		return c.skipHole()
	}
	return nil
}

// skipHole passes the zeros that a file starts with if it was truncated under a writer that does not append.
func (c *candidate) skipHole() error {
	for buffer := make([]byte, 64<<10); ; {
		n, err := c.ReadAt(buffer, 0)
		text := bytes.TrimLeft(buffer[:n], "\x00")
		c.hole += int64(n - len(text))
		if len(text) > 0 || errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (c *candidate) ReadAt(p []byte, offset int64) (int, error) {
	if c.archive != nil {
		return c.archive.ReadAt(p, c.hole+offset)
	}
	return c.file.ReadAt(p, c.hole+offset)
}

// fingerprint samples all of the file, as long as it was when c.info was taken.
func (c *candidate) fingerprint() (p fingerprint, err error) {
	size := c.info.Size()
	if c.archive != nil {
		if size, err = c.archive.Size(); err != nil {
			return p, err
		}
	}
	p, err = fingerprintOf(c, max(0, size-c.hole))
	if errors.Is(err, io.EOF) {
		return p, errMoved
	}
	return p, err
}

func (c *candidate) lineSums() (lineSums, error) {
	head, err := io.ReadAll(io.NewSectionReader(c, 0, sampleSize))
	return lineSumsOf(head), err
}

func (c *candidate) close() {
	if c.archive != nil {
		c.archive.Close()
	}
	_ = c.file.Close() // nothing was written
}
