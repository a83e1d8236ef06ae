package checkpoint

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// Store is a locked directory of checkpoints. It is for one goroutine at a time.
type Store struct {
	dir  directory
	log  *slog.Logger
	lock *flock.Flock

	last    uint64 // the highest number that a checkpoint has had, whole or not
	good    uint64 // the newest checkpoint known to be whole; 0 for none
	scanned bool   // whether good has been established
}

// Open creates dir if need be, and locks it until Close is called or the process ends.
func Open(dir string, log *slog.Logger) (*Store, error) {
	s := &Store{dir: directory(dir), log: log, lock: flock.New(filepath.Join(dir, lockName))}
	if err := s.dir.create(); err != nil {
		return nil, fmt.Errorf("cannot create the checkpoint directory: %w; name one that can be written with -checkpoint-dir", err)
	}
	locked, err := s.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the checkpoint directory %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("the checkpoint directory %s is in use by another run; stop that run, or give this one its own -checkpoint-dir", dir)
	}
	numbers, err := s.dir.list()
	if err == nil {
		err = removeIfPresent(s.dir.partialPath())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the checkpoint directory: %w", err), s.Close())
	}
	if len(numbers) > 0 {
		s.last = numbers[len(numbers)-1]
	}
	return s, nil
}

// Latest returns the newest whole checkpoint, and logs the damaged ones that it passed over. It
// returns nil only if the directory holds no checkpoint at all.
func (s *Store) Latest() (*Snapshot, error) {
	numbers, err := s.dir.list()
	if err != nil {
		return nil, fmt.Errorf("cannot list checkpoints: %w", err)
	}
	var damage []string
	for _, n := range slices.Backward(numbers) {
		path := s.dir.path(n)
		data, err := os.ReadFile(path)
		if err != nil {
			// The file may well be whole, so falling back would give up progress for nothing.
			return nil, fmt.Errorf("cannot read a checkpoint: %w; make it readable and start again", err)
		}
		snapshot, err := Decode(data)
		if errors.Is(err, errOtherFormat) {
			return nil, fmt.Errorf("checkpoint %s was %w; run the build that wrote it, or upgrade streamgen", path, err)
		}
		if err != nil {
			damage = append(damage, fmt.Sprintf("%s is %v", path, err))
			continue
		}
		if len(damage) > 0 {
			s.log.Warn("the newest checkpoint is damaged; falling back to an earlier one",
				"using", path, "reason", strings.Join(damage, "; "))
		}
		s.good, s.scanned = n, true
		return snapshot, nil
	}
	if len(damage) > 0 {
		return nil, fmt.Errorf("no checkpoint can be read: %s; restore %s from a backup, or move it away to start afresh, without the saved state",
			strings.Join(damage, "; "), s.dir)
	}
	s.good, s.scanned = 0, true
	return nil, nil
}

// Save makes snapshot the newest checkpoint, and returns once that will survive a power cut. Of the
// earlier checkpoints it keeps the newest whole one.
func (s *Store) Save(snapshot *Snapshot) error {
	if !s.scanned {
		if _, err := s.Latest(); err != nil {
			return err
		}
	}
	s.last++
	if err := s.dir.write(s.last, snapshot); err != nil {
		return fmt.Errorf("cannot save a checkpoint: %w", err)
	}
	previous := s.good
	s.good = s.last
	if err := s.prune(previous, s.good); err != nil {
		// The checkpoint stands, and the next Save tries again.
		s.log.Warn("cannot remove an old checkpoint", "error", err)
	}
	return nil
}

func (s *Store) prune(keep ...uint64) error {
	numbers, err := s.dir.list()
	for _, n := range numbers {
		if !slices.Contains(keep, n) {
			err = errors.Join(err, removeIfPresent(s.dir.path(n)))
		}
	}
	return err
}

// Clear removes every checkpoint. It goes from the oldest, so that a crash part-way cannot send the
// next run further back than the newest would have.
func (s *Store) Clear() error {
	numbers, err := s.dir.list()
	if err != nil {
		return fmt.Errorf("cannot list checkpoints: %w", err)
	}
	for _, n := range numbers {
		if err := errors.Join(removeIfPresent(s.dir.path(n)), disk.OS.SyncDir(string(s.dir))); err != nil {
			return fmt.Errorf("cannot remove a checkpoint: %w", err)
		}
	}
	s.good, s.scanned = 0, true
	return nil
}

// Close releases the lock. The lock file stays: were it removed, one process could hold the old file
// and another a new one.
func (s *Store) Close() error { return s.lock.Close() }
