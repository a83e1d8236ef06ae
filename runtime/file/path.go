package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// expand returns the files that paths name, each glob's in name order.
func expand(paths []string) ([]string, error) {
	var names []string
	seen := map[string]bool{}
	for _, path := range paths {
		matches, err := glob(disk.OS, path)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("no file matches %s", path)
		}
		for _, name := range matches {
			if seen[filepath.Clean(name)] {
				return nil, fmt.Errorf("%s is named twice, so its records would count twice", name)
			}
			seen[filepath.Clean(name)] = true
		}
		names = append(names, matches...)
	}
	return names, nil
}

// glob is filepath.Glob, but as in a shell it passes over hidden files, such as unfinished output.
// A path that exists stands for itself, whatever characters it has.
func glob(_ disk.FS, pattern string) ([]string, error) {
	if !isGlob(pattern) {
		return []string{pattern}, nil
	}
	matches, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	slices.Sort(matches)
	return slices.DeleteFunc(matches, func(name string) bool { return hidden(name) && !hidden(pattern) }), nil
}

func isGlob(path string) bool {
	if !strings.ContainsAny(path, "*?[") {
		return false
	}
	_, err := os.Lstat(path)
	return err != nil
}

func hidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

func stat(path string, standard *os.File) (fs.FileInfo, error) {
	if path == "-" {
		return standard.Stat()
	}
	info, err := os.Stat(path)
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = fmt.Errorf("%s: %w", path, pathError.Err)
	}
	return info, err
}

// formatOf returns the one of formats that the extensions of paths name, or else the first.
func formatOf[F interface{ Name() string }](formats []F, paths []string) (chosen F, err error) {
	if len(formats) == 0 {
		return chosen, errors.New("it is custom, so no file can take its place")
	}
	chosen = formats[0]
	for i, path := range paths {
		var name string
		switch strings.ToLower(filepath.Ext(compression.Trim(path))) {
		case ".csv", ".tsv":
			name = "csv"
		case ".jsonl", ".ndjson":
			name = "jsonl"
		}
		if j := slices.IndexFunc(formats, func(f F) bool { return f.Name() == name }); i == 0 && j >= 0 {
			chosen = formats[j]
		}
		if name != "" && name != chosen.Name() && chosen.Name() != "custom" {
			return chosen, fmt.Errorf("%s is %s by its extension, but this program was generated for %s there; set format: %s in the schema", path, name, chosen.Name(), name)
		}
	}
	return chosen, nil
}

// A Use is a path and the node that reads or writes it.
type Use struct {
	By, Path string
}

// CheckClashes refuses two sinks on one file, a sink on a source's file, and two readers of standard input.
func CheckClashes(reads, writes []Use) error {
	var stdin []Use
	for _, r := range reads {
		if r.Path != "-" {
			continue
		}
		if stdin = append(stdin, r); len(stdin) > 1 {
			return fmt.Errorf("%s and %s both read standard input", stdin[0].By, r.By)
		}
	}
	for i, w := range writes {
		for _, earlier := range writes[:i] {
			if w.Path == "-" && earlier.Path == "-" || sameFile(w.Path, os.Stdout, earlier.Path, os.Stdout) {
				return fmt.Errorf("%s and %s both write %s", earlier.By, w.By, w.Path)
			}
		}
		for _, r := range reads {
			if wouldRead(r.Path, w.Path) {
				return fmt.Errorf("%s writes %s, which %s reads as %s", w.By, w.Path, r.By, r.Path)
			}
		}
	}
	return nil
}

func wouldRead(pattern, written string) bool {
	names, _ := glob(disk.OS, pattern) // a bad pattern is reported when the source opens
	if slices.ContainsFunc(names, func(name string) bool { return sameFile(name, os.Stdin, written, os.Stdout) }) {
		return true
	}
	// The next run, or a source that follows, would read a file that does not exist yet.
	matches, _ := filepath.Match(resolve(pattern), resolve(written))
	return matches && isGlob(pattern) && written != "-" && (!hidden(written) || hidden(pattern))
}

// sameFile is false for devices and pipes, which are not damaged by being shared.
func sameFile(a string, standardA *os.File, b string, standardB *os.File) bool {
	infoA, errA := stat(a, standardA)
	infoB, errB := stat(b, standardB)
	if errA != nil || errB != nil {
		return a != "-" && b != "-" && resolve(a) == resolve(b)
	}
	return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

// resolve returns an absolute path that goes through no symbolic link, as far as it exists.
func resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}
