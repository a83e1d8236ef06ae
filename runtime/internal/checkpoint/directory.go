package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

const (
	namePrefix  = "checkpoint-"
	nameSuffix  = ".ckpt"
	partialName = "checkpoint.partial"
	lockName    = "checkpoint.lock"
)

// directory is the path of a folder of checkpoint files, numbered from 1. Other files in it are left alone.
type directory string

func fileName(n uint64) string { return fmt.Sprintf("%s%010d%s", namePrefix, n, nameSuffix) }

func (d directory) path(n uint64) string { return filepath.Join(string(d), fileName(n)) }

func (d directory) partialPath() string { return filepath.Join(string(d), partialName) }

// create syncs the parent of each folder that it makes, or a power cut could take the folder and
// every checkpoint in it.
func (d directory) create() error {
	path := filepath.Clean(string(d))
	parent := directory(filepath.Dir(path))
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || string(parent) == path {
		return err
	}
	if err := parent.create(); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return disk.OS.SyncDir(string(parent))
}

// list returns the numbers of the checkpoints, ascending.
func (d directory) list() ([]uint64, error) {
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return nil, err
	}
	var numbers []uint64
	for _, entry := range entries {
		digits := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), namePrefix), nameSuffix)
		if n, err := strconv.ParseUint(digits, 10, 63); err == nil && entry.Name() == fileName(n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, nil
}

// write gives the file its name only once all of it is on disk.
func (d directory) write(n uint64, snapshot *Snapshot) error {
	f, err := os.OpenFile(d.partialPath(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = Encode(f, snapshot); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), d.path(n))
	}
	if err != nil {
		return errors.Join(err, removeIfPresent(f.Name()))
	}
	return disk.OS.SyncDir(string(d))
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
