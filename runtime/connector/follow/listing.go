package follow

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/streamgen-dev/streamgen/internal/glob"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// An entry is a plain file under one of its names.
type entry struct {
	name   string
	target string // where name leads if it is a link, and otherwise name
	info   fs.FileInfo
}

var errNotPlain = errors.New("cannot be followed, as it is not a plain file; name a folder's files with a glob, and read a pipe without follow")

func statEntry(d disk.FS, name string) (e entry, err error) {
	e = entry{name: name, target: name}
	e.info, err = d.Lstat(name)
	if err == nil && e.info.Mode()&fs.ModeSymlink != 0 {
		e.info, err = d.Stat(name)
		if d == disk.OS {
			e.target = paths.Resolve(name)
		}
	}
	if err == nil && !e.info.Mode().IsRegular() {
		err = fmt.Errorf("%s %w", name, errNotPlain)
	}
	return e, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// A listing is what followed paths name at one moment.
type listing struct {
	files     []entry
	named     map[string]entry
	unmatched []string         // the paths that name no file
	archives  int              // that globs match
	errs      map[string]error // by path or name
}

func listFiles(d disk.FS, patterns []string) *listing {
	l := &listing{named: map[string]entry{}, errs: map[string]error{}}
	for _, path := range patterns {
		names, err := paths.Glob(d, path)
		if err != nil {
			l.errs[path] = err
		}
		found := false
		for _, name := range names {
			found = l.add(d, name, name == path) || found
		}
		if !found {
			l.unmatched = append(l.unmatched, path)
		}
	}
	return l
}

// add passes over the folders, archives and markers that a glob happens to match.
func (l *listing) add(d disk.FS, name string, literal bool) bool {
	if _, known := l.named[name]; known {
		return true
	}
	e, err := statEntry(d, name)
	switch {
	case isAbsent(err), !literal && (errors.Is(err, errNotPlain) || glob.IsMarker(name)):
	case err != nil:
		l.errs[name] = err
	case rotation.IsCompressed(name) && literal:
		l.errs[name] = fmt.Errorf("%s %w", name, errNotPlain)
	case rotation.IsCompressed(name):
		l.archives++
	default:
		l.files = append(l.files, e)
		l.named[name] = e
		return true
	}
	return false
}
