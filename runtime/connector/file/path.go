package file

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/internal/filetype"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// A match is a file that a source's paths name.
type match struct {
	name string
	info fs.FileInfo
	void bool // a glob found it, and it is empty or a writer's marker
}

// findFiles returns the files that paths name, each glob's in name order.
func findFiles(d disk.FS, patterns []string) ([]match, error) {
	var all []match
	seen := map[string]bool{}
	for _, path := range patterns {
		matches, err := findMatches(d, path)
		if err != nil {
			return nil, err
		}
		for _, m := range matches {
			if seen[filepath.Clean(m.name)] {
				return nil, fmt.Errorf("%s is named twice, so its records would count twice", m.name)
			}
			seen[filepath.Clean(m.name)] = true
		}
		all = append(all, matches...)
	}
	return all, nil
}

func findMatches(d disk.FS, pattern string) (matches []match, err error) {
	names, err := paths.Glob(d, pattern)
	if err != nil {
		return nil, err
	}
	globbed := paths.IsGlob(d, pattern)
	var folder string
	for _, name := range names {
		info, err := paths.Stat(d, name, os.Stdin)
		switch {
		case err != nil:
			return nil, err
		case !info.IsDir():
			matches = append(matches, match{name, info, globbed && (IsMarker(name) || isEmpty(d, name, info))})
		case globbed && (strings.Trim(filepath.Base(pattern), "*") == "" || holdsAny(name, names)):
			folder = name // the pattern does not single it out, or has found its files
		default:
			return nil, folderError(name)
		}
	}
	switch {
	case folder != "" && !strings.Contains(pattern, paths.AnyDepth) && !slices.ContainsFunc(matches, func(m match) bool { return !m.void }):
		return nil, folderError(folder)
	case len(matches) == 0:
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	return matches, nil
}

// maxEmptyArchive is room for an archive's framing, with the name of a file in it.
const maxEmptyArchive = 512

// isEmpty reports whether a file has no bytes, or is an archive of none. It leaves any error to the reader.
func isEmpty(d disk.FS, name string, info fs.FileInfo) bool {
	switch {
	case !info.Mode().IsRegular(), info.Size() > maxEmptyArchive:
		return false
	case info.Size() == 0 || !compression.Is(name):
		return info.Size() == 0
	}
	f, err := d.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	text, err := compression.NewReader(name, io.NewSectionReader(f, 0, info.Size()))
	if err != nil {
		return false
	}
	defer text.Close()
	_, err = io.ReadFull(text, make([]byte, 1))
	return errors.Is(err, io.EOF)
}

func folderError(name string) error {
	return fmt.Errorf("%s is a folder; name the files in it with a glob such as %s, or %s for any depth", name, filepath.Join(name, "*"), filepath.Join(name, paths.AnyDepth))
}

// holdsAny reports whether one of names, which are sorted, lies in folder.
func holdsAny(folder string, names []string) bool {
	i, _ := slices.BinarySearch(names, folder+string(filepath.Separator))
	return i < len(names) && strings.HasPrefix(names[i], folder+string(filepath.Separator))
}

// IsMarker knows the files in which Hadoop's and Spark's committers say that a job is done.
func IsMarker(name string) bool {
	base := filepath.Base(name)
	return base == "_SUCCESS" || strings.HasPrefix(base, "_committed_") || strings.HasPrefix(base, "_started_")
}

// extension returns that of path, or of the file inside a compressed one, in lower case.
func extension(path string) string { return strings.ToLower(filepath.Ext(compression.Trim(path))) }

// formatOf returns the one of formats that the extensions of paths name, or else the first.
func formatOf[F interface{ Name() string }](formats []F, patterns []string) (chosen F, err error) {
	chosen = formats[0]
	for i, path := range patterns {
		if path, err = paths.Expand(path); err != nil {
			return chosen, err
		}
		name := filetype.Of(extension(path)).Name
		if j := slices.IndexFunc(formats, func(f F) bool { return f.Name() == name }); i == 0 && j >= 0 {
			chosen = formats[j]
		}
		if err := checkExtension(path, chosen.Name()); err != nil {
			return chosen, err
		}
	}
	return chosen, nil
}

// checkExtension refuses a path whose extension names another format than the node's.
func checkExtension(path, format string) error {
	named := filetype.Of(extension(path))
	switch name := named.Name; {
	case name == "" || name == format || format == "custom" && named.MayBeText():
		return nil
	case named.Kind == filetype.Own:
		return fmt.Errorf("%s is %s by its extension, but this program was generated for %s there; set format: %s in the schema", path, name, format, name)
	default:
		return fmt.Errorf("%s is %s by its extension, but the format there is %s, plain or in .gz or .zst; use a file of that format", path, name, format)
	}
}
