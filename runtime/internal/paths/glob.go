package paths

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/streamgen-dev/streamgen/internal/glob"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

const (
	wildcards = "*?["
	separator = string(filepath.Separator)
)

// Glob returns the files and folders that pattern matches, in name order. A path that exists, or has
// no wildcard, stands for itself. A folder that cannot be read is an error, beside the other matches.
//
// As in a shell, ** alone between separators matches a folder and all below it, without following
// links, and no wildcard matches a hidden name, such as that of unfinished output.
func Glob(d disk.FS, pattern string) ([]string, error) {
	if !IsGlob(d, pattern) {
		return []string{pattern}, nil
	}
	root, segments := SplitGlob(pattern)
	for _, segment := range segments {
		if _, err := filepath.Match(segment, ""); err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
	}
	w := walker{disk: d, listings: map[string][]fs.DirEntry{}}
	names := []string{root}
	for i, segment := range segments {
		names = w.step(names, segment, i == len(segments)-1)
	}
	return names, errors.Join(w.errs...)
}

// Matches reports whether glob would find name, which need not exist. Both are absolute, or
// relative to the same folder.
func Matches(pattern, name string) bool {
	root, segments := SplitGlob(pattern)
	return matchesBelow(root, segments, name)
}

func matchesBelow(root string, segments []string, name string) bool {
	below, err := filepath.Rel(root, name)
	if err != nil || below == "." {
		return err == nil && len(segments) == 0
	}
	return glob.Match(segments, strings.Split(below, separator))
}

// IsGlob reports whether path has a wildcard, and is not the name of a file as it stands.
func IsGlob(d disk.FS, path string) bool {
	if !strings.ContainsAny(path, wildcards) {
		return false
	}
	_, err := d.Lstat(path)
	return err != nil
}

// SplitGlob returns the folder before the first wildcard, and the names from there on.
func SplitGlob(pattern string) (root string, segments []string) {
	root = filepath.Clean(pattern)
	for strings.ContainsAny(root[len(filepath.VolumeName(root)):], wildcards) {
		segments = append(segments, filepath.Base(root))
		root = filepath.Dir(root)
	}
	slices.Reverse(segments)
	return root, segments
}

// quoteGlob returns a pattern that matches only text. Brackets do so on Windows too.
func quoteGlob(text string) string {
	pairs := []string{"*", "[*]", "?", "[?]", "[", "[[]"}
	if separator != `\` {
		pairs = append(pairs, `\`, `[\\]`)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// A walker matches a pattern one segment at a time, and reads no folder twice.
type walker struct {
	disk     disk.FS
	listings map[string][]fs.DirEntry
	errs     []error
}

// step returns what segment matches in folders. Only the last segment can match a file.
func (w *walker) step(folders []string, segment string, last bool) (names []string) {
	for _, folder := range folders {
		switch {
		case segment == glob.AnyDepth:
			names = w.appendTree(names, folder, last)
		case !strings.ContainsAny(segment, wildcards+`\`):
			name := filepath.Join(folder, segment)
			if _, err := w.disk.Lstat(name); w.found(err) {
				names = append(names, name)
			}
		default:
			for _, entry := range w.list(folder) {
				if (last || !entry.Type().IsRegular()) && glob.MatchName(segment, entry.Name()) {
					names = append(names, filepath.Join(folder, entry.Name()))
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (w *walker) appendTree(names []string, folder string, files bool) []string {
	if info, err := w.disk.Stat(folder); !w.found(err) || !info.IsDir() {
		return names
	}
	names = append(names, folder)
	for _, entry := range w.list(folder) {
		switch {
		case !glob.MatchName("*", entry.Name()):
		case entry.IsDir():
			names = w.appendTree(names, filepath.Join(folder, entry.Name()), files)
		case files:
			names = append(names, filepath.Join(folder, entry.Name()))
		}
	}
	return names
}

func (w *walker) list(folder string) []fs.DirEntry {
	entries, listed := w.listings[folder]
	if !listed {
		var err error
		entries, err = w.disk.ReadDir(folder)
		w.found(err)
		w.listings[folder] = entries
	}
	return entries
}

// found keeps an error that may hide matches.
func (w *walker) found(err error) bool {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, syscall.ELOOP) {
		w.errs = append(w.errs, err)
	}
	return err == nil
}
