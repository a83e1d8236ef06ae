package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A listing is what followed paths name at one moment.
type listing struct {
	files    []entry
	missing  []string        // the paths that name no file
	folders  map[string]bool // to watch
	archives int
	errs     []error
}

type entry struct {
	name    string
	info    fs.FileInfo
	written string // what events call it when it is written to
}

func list(paths []string) listing {
	l := listing{folders: map[string]bool{}}
	for _, path := range paths {
		folders, _ := glob(disk.OS, filepath.Dir(path)) // a bad pattern is reported below
		resolved := map[string]string{}
		for _, folder := range folders {
			if info, err := os.Stat(folder); err == nil && info.IsDir() {
				resolved[folder] = resolve(folder)
				l.folders[resolved[folder]] = true
			}
		}
		names, err := glob(disk.OS, path)
		if err != nil {
			l.errs = append(l.errs, err)
		}
		before := len(l.files)
		for _, name := range names {
			l.add(name, resolved[filepath.Dir(name)], name == path)
		}
		if len(l.files) == before {
			l.missing = append(l.missing, path)
		}
	}
	return l
}

func (l *listing) has(info fs.FileInfo) bool {
	return slices.ContainsFunc(l.files, func(e entry) bool { return os.SameFile(e.info, info) })
}

// add passes over the folders and archives that a glob happens to match.
func (l *listing) add(name, folder string, named bool) {
	written := filepath.Join(folder, filepath.Base(name))
	info, err := os.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if info, err = os.Stat(name); err == nil {
			written = resolve(name)
			l.folders[filepath.Dir(written)] = true
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		l.errs = append(l.errs, err)
	case info.Mode().IsRegular() && !compression.Is(name):
		l.files = append(l.files, entry{name, info, written})
	case info.Mode().IsRegular() && !named:
		l.archives++
	case named:
		l.errs = append(l.errs, fmt.Errorf("%s cannot be followed, as it is not a plain file; name a folder's files with a glob, and read a pipe without follow", name))
	}
}
