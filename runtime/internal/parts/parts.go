// Package parts writes one sink's output from many processes, as a folder of numbered files.
//
// The parts gather in a hidden folder, which takes the place of the output when all are there.
// A job that restarts replays input, and may cut it elsewhere, while a worker that was given up for
// lost may still be writing. So each attempt writes under names of its own, and Publish chooses.
package parts

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

const maxSyncing = 16 // parts that are open, waiting for the disk

var partName = regexp.MustCompile(`^part-\d{10}(\.[^.]*){0,2}$`)

// A Folder is the output of one sink in one run. Part 0 is the header.
type Folder struct {
	name           string // as the user gave it
	final, staging string
	extension      string

	syncing chan struct{}
	synced  sync.WaitGroup
	mu      sync.Mutex
	syncErr error
	dirty   bool
}

// New returns the folder that run will publish at path.
func New(path, run string) *Folder {
	final := filepath.Clean(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		final = target
	}
	plain := compression.Trim(path)
	return &Folder{
		name: path, final: final, extension: filepath.Ext(plain) + path[len(plain):],
		staging: filepath.Join(filepath.Dir(final), "."+filepath.Base(final)+"."+run+".partial"),
		syncing: make(chan struct{}, maxSyncing),
	}
}

// An Attempt is one start of the job, and the parts of it that count.
type Attempt struct {
	Name        string
	First, Last int64
}

func (f *Folder) draft(attempt string, n int64) string {
	return filepath.Join(f.staging, fmt.Sprintf(".%010d-%s", n, attempt))
}

// Check refuses to replace anything but a plain file or an earlier run's parts.
func (f *Folder) Check() error {
	info, err := os.Stat(f.final)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.Mode().IsRegular():
		return nil
	case err != nil:
		return f.failed(err)
	case !info.IsDir():
		return fmt.Errorf("%s is a pipe or a device, which a cluster cannot write in order; name a file", f.name)
	}
	entries, err := os.ReadDir(f.final)
	for _, entry := range entries {
		if entry.IsDir() || !partName.MatchString(entry.Name()) {
			return fmt.Errorf("the output would replace the folder %s, but that holds %s, which no run wrote; move it, or name another path", f.name, entry.Name())
		}
	}
	return f.failed(err)
}

// Holds reports whether publishing would remove the file at path.
func (f *Folder) Holds(path string) bool {
	folder, errFolder := os.Stat(f.final)
	parent, errParent := os.Stat(filepath.Dir(path))
	return errFolder == nil && errParent == nil && os.SameFile(folder, parent)
}

// Create begins the output, open to no one who cannot read what it will replace.
func (f *Folder) Create(header []byte) error {
	if err := f.Check(); err != nil {
		return err
	}
	if err := os.MkdirAll(f.staging, 0o777); err != nil {
		return f.failed(err)
	}
	if old, err := os.Stat(f.final); err == nil {
		mode := old.Mode().Perm()
		if err := os.Chmod(f.staging, mode|mode&0o044>>2|0o700); err != nil {
			return f.failed(err)
		}
	}
	if err := errors.Join(f.put(f.draft("", 0), header), f.Sync()); err != nil {
		return err
	}
	return f.failed(disk.OS.SyncDir(filepath.Dir(f.staging)))
}

// Resume makes sure that the output is still there, and still has the same columns.
func (f *Folder) Resume(header []byte) error {
	saved, err := f.header()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s was being written as %s, which is gone; a job that ends well publishes it, and cannot be resumed after that", f.name, f.staging)
	case err == nil && !bytes.Equal(saved, header):
		return fmt.Errorf("%s has other columns than this sink now writes", f.name)
	}
	return f.failed(err)
}

// header returns the text of part 0. Another release may compress the same text to other bytes.
func (f *Folder) header() ([]byte, error) {
	part, err := os.ReadFile(f.draft("", 0))
	if err != nil || !compression.Is(f.name) {
		return part, err
	}
	text, err := compression.NewReader(f.name, bytes.NewReader(part))
	if err != nil {
		return nil, err
	}
	defer text.Close()
	return io.ReadAll(text)
}

// Write makes text part n, counted from 1. An empty part has no file.
func (f *Folder) Write(attempt string, n int64, text []byte) error {
	if len(text) == 0 {
		return nil
	}
	return f.put(f.draft(attempt, n), text)
}

func (f *Folder) put(path string, text []byte) error {
	if compression.Is(f.name) {
		text = compression.Append(f.name, nil, text)
	}
	file, err := os.Create(path)
	if err != nil {
		return f.failed(err)
	}
	if _, err = file.Write(text); err != nil {
		return errors.Join(f.failed(err), file.Close())
	}
	f.dirty = true
	f.syncing <- struct{}{}
	f.synced.Go(func() {
		err := errors.Join(file.Sync(), file.Close())
		<-f.syncing
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.syncErr == nil {
			f.syncErr = err
		}
	})
	return nil
}

// Sync waits until what was written is durable.
func (f *Folder) Sync() error {
	if f.synced.Wait(); f.syncErr != nil || !f.dirty {
		return f.failed(f.syncErr)
	}
	f.dirty = false
	return f.failed(disk.OS.SyncDir(f.staging))
}

// Publish puts the parts that count in the place of the output. If it is cut short, or even if it
// is not, it may be called again.
func (f *Folder) Publish(attempts []Attempt) error {
	replaced := f.staging + ".replaced"
	entries, err := os.ReadDir(f.staging)
	if _, absent := os.Stat(f.final); errors.Is(err, fs.ErrNotExist) && absent == nil {
		return f.failed(os.RemoveAll(replaced))
	} else if err != nil {
		return f.failed(err)
	}
	if err := f.Check(); err != nil {
		return err
	}
	for _, entry := range entries { // the header is first, so from then on Resume refuses
		if err := f.settle(entry.Name(), attempts); err != nil {
			return f.failed(err)
		}
	}
	if err := disk.OS.SyncDir(f.staging); err != nil {
		return f.failed(err)
	}
	if err := os.Rename(f.final, replaced); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f.failed(err)
	}
	if err := os.Rename(f.staging, f.final); err != nil {
		return f.failed(err)
	}
	return f.failed(errors.Join(disk.OS.SyncDir(filepath.Dir(f.final)), os.RemoveAll(replaced)))
}

// settle makes a draft a part, or removes it.
func (f *Folder) settle(name string, attempts []Attempt) error {
	if partName.MatchString(name) {
		return nil
	}
	path := filepath.Join(f.staging, name)
	number, attempt, _ := strings.Cut(name[1:], "-")
	n, err := strconv.ParseInt(number, 10, 64)
	if err != nil || n > 0 && !slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Name == attempt && a.First <= n && n <= a.Last }) {
		return os.Remove(path)
	}
	return os.Rename(path, filepath.Join(f.staging, "part-"+number+f.extension))
}

// Discard removes what has not been published.
func (f *Folder) Discard() error { return os.RemoveAll(f.staging) }

// failed words an error in terms of the path that the user knows.
func (f *Folder) failed(err error) error {
	if err == nil {
		return nil
	}
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.name, err)
}
