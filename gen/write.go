package gen

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// apply writes every new text beside its file before it replaces any, so that a full disk or a
// read-only folder leaves the package as it was.
func apply(changes []Change) error {
	var staged []stagedFile
	defer func() {
		for _, s := range staged {
			_ = os.Remove(s.temp) // gone already if all went well
		}
	}()
	for _, c := range changes {
		if c.Action == Removed {
			continue
		}
		s, err := stage(c)
		if err != nil {
			return fmt.Errorf("writing %s: %w", c.Path, err)
		}
		staged = append(staged, s)
	}
	for _, s := range staged {
		if err := os.Rename(s.temp, s.target); err != nil {
			return err
		}
	}
	for _, c := range changes {
		if c.Action == Removed {
			if err := os.Remove(c.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

type stagedFile struct{ temp, target string }

// stage writes c to a file that Go ignores. What it will replace keeps its permissions, and a
// symbolic link stays one.
func stage(c Change) (s stagedFile, err error) {
	s.target = c.Path
	var old os.FileInfo
	if c.Action != Created {
		s.target, err = filepath.EvalSymlinks(c.Path)
		if err != nil {
			return s, err
		}
		old, err = os.Stat(s.target)
		if err != nil {
			return s, err
		}
	}
	s.temp = filepath.Join(filepath.Dir(s.target), ".streamgen-"+rand.Text())
	f, err := os.OpenFile(s.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return s, err
	}
	_, err = f.Write(c.content)
	if old != nil {
		err = errors.Join(err, f.Chmod(old.Mode().Perm()))
	}
	if c.Action == Extended {
		err = errors.Join(err, f.Sync()) // the one copy of the user's code must survive a crash
	}
	err = errors.Join(err, f.Close())
	if err != nil {
		_ = os.Remove(s.temp)
	}
	return s, err
}
