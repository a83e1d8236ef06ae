package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/streamgen-dev/streamgen/internal/filetype"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/local"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// A tapFile is written in place and unbuffered, so it is up to date however the run ends.
type tapFile struct {
	name   string
	file   io.Writer
	held   []io.Closer
	packed []byte
}

// Tap opens the file of a tap, and empties it unless keep is set.
func Tap(ctx context.Context, path string, keep bool) (io.WriteCloser, error) {
	name, err := paths.Expand(path)
	if err != nil {
		return nil, err
	}
	if named := filetype.Of(local.Extension(name)).Name; named != "" && named != "jsonl" {
		return nil, fmt.Errorf("%s is %s by its extension, but a tap writes JSON Lines; name it .jsonl", name, named)
	}
	t := &tapFile{name: name}
	if err := t.open(disk.From(ctx), keep); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	if compression.Is(name) { // an empty file is no archive
		if _, err := t.Write(nil); err != nil {
			return nil, errors.Join(err, t.Close())
		}
	}
	return t, nil
}

func (t *tapFile) open(d disk.FS, keep bool) error {
	device := output{name: t.name}
	if direct, err := device.openDirect(d); err != nil {
		return err
	} else if direct {
		t.file = device.file
		if t.name != "-" {
			t.held = append(t.held, device.file)
		}
		return nil
	}
	path := realPath(d, t.name)
	lock, err := lockOutput(d, t.name, path)
	if err != nil {
		return err
	}
	t.held = append(t.held, lock)
	flags := os.O_RDWR | os.O_CREATE | os.O_APPEND // so that it may be truncated while the run goes on
	if !keep {
		flags |= os.O_TRUNC
	}
	file, err := d.OpenFile(path, flags, 0o666)
	if err != nil {
		return failed(t.name, err)
	}
	t.file, t.held = file, []io.Closer{file, lock}
	return failed(t.name, t.endLine(file))
}

// endLine keeps a line that a crash has cut short from spoiling the next.
func (t *tapFile) endLine(file disk.File) error {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 || compression.Is(t.name) {
		return err
	}
	var last [1]byte
	if _, err = file.ReadAt(last[:], info.Size()-1); err == nil && last[0] != '\n' {
		_, err = file.Write([]byte{'\n'})
	}
	return err
}

func (t *tapFile) Write(text []byte) (int, error) {
	t.packed = compression.Append(t.name, t.packed[:0], text)
	if _, err := t.file.Write(t.packed); err != nil {
		return 0, failed(t.name, err)
	}
	return len(text), nil
}

func (t *tapFile) Close() error {
	var errs []error
	for _, c := range t.held {
		errs = append(errs, failed(t.name, c.Close()))
	}
	return errors.Join(errs...)
}
