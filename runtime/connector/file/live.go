package file

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A liveOutput is the output file of a live run. It is written in place, may be rotated at any time,
// and is only ever appended to. It is a connector.Stager.
type liveOutput struct {
	connector.Writing
	disk   disk.FS
	name   string // as the user gave it
	path   string
	lock   io.Closer
	header []byte // as the format gives it

	file   disk.File
	opened fs.FileInfo
	length int64
	tail   []byte // the last of those bytes
	dirty  bool   // it has bytes that are not synced

	staged   []byte // as it will stand in the file
	stagedAt time.Time
}

func (l *liveOutput) open() error {
	if len(l.Saved) > 0 {
		return l.resume()
	}
	return l.create(0o666)
}

// compressed returns text as it stands in the file. Each write is an archive member of its own, since a
// new file may begin after any.
func (l *liveOutput) compressed(text []byte) []byte { return compression.Append(l.name, nil, text) }

// create begins a file under the path. One that is there with rows is kept under another name.
func (l *liveOutput) create(mode fs.FileMode) error {
	if existing, err := l.disk.Stat(l.path); err == nil && !l.isBlank(existing) {
		mode = existing.Mode().Perm()
		if err := moveAside(l.disk, l.Log, l.name, l.path); err != nil {
			return err
		}
	}
	if err := disk.MakeDirs(l.disk, filepath.Dir(l.path), 0o777); err != nil {
		return err
	}
	if err := l.attach(os.O_CREATE, mode); err != nil {
		return err
	}
	header := l.compressed(l.header)
	if l.length <= int64(len(header)) && !bytes.HasPrefix(header, l.tail) {
		if err := errors.Join(l.truncate(l.path, 0), l.measure()); err != nil {
			return err
		}
	}
	return l.append(header[min(l.length, int64(len(header))):])
}

func (l *liveOutput) isBlank(info fs.FileInfo) bool {
	return isBlank(l.disk, l.path, info, l.compressed(l.header))
}

// isBlank reports whether a file has no more than a header. A power cut can leave zeros in place of its end.
func isBlank(d disk.FS, path string, info fs.FileInfo, header []byte) bool {
	if info.Size() == 0 || info.Size() > int64(len(header)) {
		return info.Size() == 0
	}
	f, err := d.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	text, err := io.ReadAll(f)
	return err == nil && bytes.HasPrefix(header, bytes.TrimRight(text, "\x00"))
}

func moveAside(d disk.FS, log *slog.Logger, name, path string) error {
	aside := freeName(d, path)
	log.Warn("the existing output is not this run's, so it is kept under another name", "file", name, "kept", aside)
	return d.Rename(path, aside)
}

// attach opens the path for appending, so that a file that is truncated gets no hole.
func (l *liveOutput) attach(flag int, mode fs.FileMode) error {
	file, err := l.disk.OpenFile(l.path, os.O_RDWR|os.O_APPEND|flag, mode)
	if err != nil {
		return err
	}
	if l.file != nil {
		_ = l.file.Close() // all of it has been synced
	}
	l.file = file
	if err := l.measure(); err != nil {
		return err
	}
	return l.disk.SyncDir(filepath.Dir(l.path))
}

func (l *liveOutput) measure() (err error) {
	for {
		if l.opened, err = l.file.Stat(); err != nil {
			return err
		}
		l.length = l.opened.Size()
		if l.tail, err = readTail(l.file, l.length); !errors.Is(err, io.EOF) { // else it was truncated just now
			return err
		}
	}
}

func (l *liveOutput) append(data []byte) error {
	if err := l.write(data); err != nil {
		return err
	}
	return l.sync()
}

func (l *liveOutput) write(data []byte) error {
	l.dirty = true
	if _, err := l.file.Write(data); err != nil {
		return err
	}
	l.length += int64(len(data))
	l.tail = append(l.tail, data[max(0, len(data)-tailSize):]...)
	l.tail = l.tail[max(0, len(l.tail)-tailSize):]
	return nil
}

func (l *liveOutput) sync() error {
	if !l.dirty {
		return nil
	}
	l.dirty = false
	return l.file.Sync()
}

// followRotation goes on under the path, and reports whether the file had been moved, deleted or changed.
func (l *liveOutput) followRotation() (changed bool, err error) {
	now, err := l.disk.Stat(l.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && !l.disk.SameFile(now, l.opened):
		l.Log.Info("the output has been rotated, so a new file begins", "file", l.name)
		return true, l.create(l.opened.Mode().Perm())
	case err != nil || now.Size() == l.length:
		return false, nil // the open file is still good to write to
	}
	if err := l.measure(); err != nil || l.length > 0 {
		return true, err
	}
	l.Log.Info("the output has been truncated, so it begins again", "file", l.name)
	return true, l.append(l.compressed(l.header))
}

// Stage implements connector.Stager.
func (l *liveOutput) Stage(encoded []byte) ([]byte, error) {
	if len(encoded) > 0 {
		l.staged = compression.Append(l.name, l.staged, encoded)
		l.stagedAt = time.Now()
	}
	if len(l.staged) > 0 {
		if _, err := l.followRotation(); err != nil {
			return nil, failed(l.name, err)
		}
	}
	return l.Mark()
}

// Publish implements connector.Stager.
func (l *liveOutput) Publish() (done bool, err error) {
	if len(l.staged) == 0 {
		return true, nil
	}
	if changed, err := l.followRotation(); changed || err != nil {
		return false, failed(l.name, err)
	}
	err = l.write(l.staged)
	l.staged = l.staged[:0]
	return err == nil, failed(l.name, err)
}

// SyncPublished implements connector.Stager.
func (l *liveOutput) SyncPublished() error { return failed(l.name, l.sync()) }

func (l *liveOutput) Mark() ([]byte, error) {
	m := mark{name: l.name, header: l.header, length: l.length, tail: tailChecksum(l.tail), journalled: true, staged: l.staged, stagedAt: l.stagedAt}
	return m.encode(), nil
}

func (l *liveOutput) Flush(context.Context) error {
	_, err := l.followRotation()
	return failed(l.name, err)
}

// What has been published is durable and in its place, so these have nothing to do.

func (*liveOutput) Sync() error   { return nil }
func (*liveOutput) Commit() error { return nil }

func (l *liveOutput) Close() error {
	if l.file != nil {
		_ = l.file.Close()
	}
	return l.lock.Close()
}
