package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// clockSlack is how much older than a write its file may look, on a server with a clock of its own.
const clockSlack = time.Minute

// resume goes on from a mark. The last run may have died at any point of writing what it had
// staged, and the file may have been rotated since.
func (l *liveOutput) resume() error {
	m, err := decodeMark(l.Saved, l.name, l.header)
	if err != nil {
		return refuseOutput(l.Writing, l.name, err.Error())
	}
	same, err := l.attachMarked(&m)
	if err != nil {
		return err
	}
	written := 0
	if same {
		if written, err = l.finishWrite(&m); err != nil {
			return err
		}
	}
	// A file that holds rows up to the mark is the marked one. A blank one may be its successor.
	certain := same && m.length > int64(len(l.compressed(l.header)))
	done := written > 0 || len(m.staged) == 0
	if !done && !certain {
		if done, err = l.finishRotatedWrite(&m, same); err != nil {
			return err
		}
	}
	if !done {
		l.staged = m.staged
		l.stagedAt = time.Now()
	}
	if same && l.length > 0 {
		return nil
	}
	return l.create(0o666)
}

// attachMarked reports whether the file under the path is the one that m describes.
func (l *liveOutput) attachMarked(m *mark) (same bool, err error) {
	info, err := l.disk.Stat(l.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() < m.length {
		l.Log.Info("the output has been rotated since the last run, so a new file begins", "file", l.name)
		return false, nil
	}
	if err := l.attach(0, 0); err != nil {
		return false, err
	}
	tail, err := readTail(l.file, m.length)
	switch {
	case err != nil:
		return false, err
	case tailChecksum(tail) == m.tail:
		return true, nil
	case !m.journalled:
		return false, nil // the run that wrote format 1 began this file after its last checkpoint
	case l.isBlank(info), l.stagedAlone(l.path, m).staged > 0:
		return false, nil
	}
	return false, refuseOutput(l.Writing, l.name, "has been changed since the checkpoint was taken")
}

// finishWrite completes the staged write if any of it is in the file, and returns how much was.
func (l *liveOutput) finishWrite(m *mark) (written int, err error) {
	found := make([]byte, min(l.length-m.length, int64(len(m.staged))))
	if _, err := l.file.ReadAt(found, m.length); err != nil && len(found) > 0 {
		return 0, err
	}
	written = commonPrefix(found, m.staged)
	// A power cut can leave junk in place of a write. Format 1 had no journal, so its rows come again.
	if !m.journalled || written < len(found) && l.length <= m.length+int64(len(m.staged)) {
		if err := errors.Join(l.truncate(l.path, m.length+int64(written)), l.measure()); err != nil {
			return 0, err
		}
	}
	if written == 0 {
		return 0, nil
	}
	return written, l.append(m.staged[written:])
}

// truncate opens the file anew, since Windows cannot truncate what it appends to.
func (l *liveOutput) truncate(name string, length int64) error {
	f, err := l.disk.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Truncate(length), f.Sync(), f.Close())
}

// finishRotatedWrite is finishWrite for the file that rotation has made of the marked one. Of
// several copies, it takes the one that has most. inPlace says that the marked one may not have moved.
func (l *liveOutput) finishRotatedWrite(m *mark, inPlace bool) (done bool, err error) {
	var best string
	var most ending
	found := inPlace
	files := l.rotations()
	if !inPlace {
		files[l.path] = time.Now()
	}
	for name, modified := range files {
		end, marked := l.stagedIn(name, m)
		found = found || marked && end.staged == 0
		if !marked && !inPlace {
			end = l.stagedAlone(name, m)
		}
		if end.staged > most.staged && modified.After(m.stagedAt.Add(-clockSlack)) {
			best, most = name, end
		}
	}
	if most.staged == 0 && !found && !l.Published {
		l.Log.Warn("the output was taken away after a crash, before its last write was known to be done, so those rows are written again", "file", l.name, "bytes", len(m.staged))
	}
	if most.staged == 0 {
		return !found && l.Published, nil
	}
	rest, archived := m.staged[most.staged:], compression.Is(best) && !compression.Is(l.name)
	switch {
	case most.zeros > 0 && archived: // they cannot be cut out, so the row that they tore begins anew
		rest = append([]byte("\n"), m.staged[bytes.LastIndexByte(m.staged[:most.staged], '\n')+1:]...)
	case most.zeros > 0:
		if err := l.truncate(best, most.start+int64(most.staged)); err != nil {
			return false, fmt.Errorf("a power cut left a write to it unfinished: %w", err)
		}
	}
	if len(rest) > 0 && archived {
		rest = compression.Append(best, nil, rest)
	}
	f, err := l.disk.OpenFile(best, os.O_WRONLY|os.O_APPEND, 0)
	if len(rest) == 0 && errors.Is(err, fs.ErrPermission) {
		return true, nil
	} else if err != nil {
		return false, fmt.Errorf("a crash left a write to it unfinished: %w", err)
	}
	_, err = f.Write(rest)
	return true, errors.Join(err, f.Sync(), f.Close())
}

// rotations returns when each rotated file beside the output, or a folder down, was last written.
func (l *liveOutput) rotations() map[string]time.Time {
	found := map[string]time.Time{}
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		entries, _ := l.disk.ReadDir(dir) // a folder that cannot be listed has none to offer
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			if entry.IsDir() && depth > 0 {
				search(name, depth-1)
			}
			if !entry.Type().IsRegular() || !l.isRotation(name) {
				continue
			}
			if info, err := entry.Info(); err == nil {
				found[name] = info.ModTime()
			}
		}
	}
	search(filepath.Dir(l.path), 1)
	return found
}

// isRotation is false for the files of the run's other sinks, which may hold the same rows.
func (l *liveOutput) isRotation(name string) bool {
	if filepath.Base(name) != filepath.Base(l.path) && rotation.RelationOf(name, l.path) == rotation.Unrelated {
		return false
	}
	return !slices.ContainsFunc(l.Files, func(output string) bool {
		output = filepath.Clean(realPath(l.disk, output))
		nearer := filepath.Dir(name) == filepath.Dir(output) && len(output) > len(filepath.Clean(l.path))
		return name == output || nearer && rotation.RelationOf(name, output) != rotation.Unrelated
	})
}

// An ending is what a file has of a staged write.
type ending struct {
	start  int64 // of the write
	staged int   // bytes of it
	zeros  int   // that a power cut has left in place of more
}

// stagedIn reports whether a file is the one that m describes, and how much of the staged write it ends with.
func (l *liveOutput) stagedIn(name string, m *mark) (_ ending, marked bool) {
	f, err := l.disk.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return ending{}, false
	}
	defer f.Close()
	var text io.Reader = bufio.NewReader(f)
	if !compression.Is(l.name) {
		plain, err := compression.NewReader(name, text)
		if err != nil {
			return ending{}, false
		}
		defer plain.Close()
		text = plain
	}
	tail := min(m.length, tailSize)
	if _, err := io.CopyN(io.Discard, text, m.length-tail); err != nil {
		return ending{}, false
	}
	end, err := io.ReadAll(io.LimitReader(text, tail+int64(len(m.staged))+1))
	if err != nil || int64(len(end)) < tail || tailChecksum(end[:tail]) != m.tail {
		return ending{}, false
	}
	end = end[tail:]
	n := commonPrefix(end, m.staged)
	if len(end) > len(m.staged) || len(bytes.TrimLeft(end[n:], "\x00")) > 0 {
		return ending{}, false
	}
	return ending{m.length, n, len(end) - n}, true
}

// stagedAlone is stagedIn for a file that was emptied just before the write, and so has nothing else.
func (l *liveOutput) stagedAlone(name string, m *mark) ending {
	end, _ := l.stagedIn(name, &mark{tail: tailChecksum(nil), staged: m.staged})
	return end
}

func commonPrefix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// freeName returns path with the first number after it that no file has.
func freeName(d disk.FS, path string) string {
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s.%d", path, n)
		if _, err := d.Lstat(name); err != nil {
			return name
		}
	}
}
