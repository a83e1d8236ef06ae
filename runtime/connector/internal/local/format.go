package local

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/internal/filetype"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// Extension returns that of path, or of the file inside a compressed one, in lower case.
func Extension(path string) string { return strings.ToLower(filepath.Ext(compression.Trim(path))) }

// ChooseFormat returns the one of formats that the extensions of paths name, or else the first.
func ChooseFormat[F interface{ Name() string }](formats []F, patterns []string) (chosen F, err error) {
	chosen = formats[0]
	for i, path := range patterns {
		if path, err = paths.Expand(path); err != nil {
			return chosen, err
		}
		name := filetype.Of(Extension(path)).Name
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
func checkExtension(path, own string) error {
	named := filetype.Of(Extension(path))
	switch name := named.Name; {
	case name == "" || name == own || own == format.Custom && named.MayBeText():
		return nil
	case named.Kind == filetype.Own:
		return fmt.Errorf("%s is %s by its extension, but this program was generated for %s there; set format: %s in the schema", path, name, own, name)
	default:
		return fmt.Errorf("%s is %s by its extension, but the format there is %s, plain or in .gz or .zst; use a file of that format", path, name, own)
	}
}

// Expand returns patterns with the values of their variables, which must not name another format than own.
func Expand(d disk.FS, patterns []string, own string) ([]string, error) {
	var all []string
	for _, pattern := range patterns {
		expanded, err := paths.ExpandPattern(d, pattern)
		if err == nil && Extension(expanded) != Extension(pattern) { // the schema has not seen it
			plain, _ := paths.Expand(pattern) // ExpandPattern has reported any error
			err = checkExtension(plain, own)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, expanded)
	}
	return all, nil
}

// CheckFound refuses a file of another format whose extension a wildcard hid. One that a pattern spells
// out has been judged already, and the schema's format may have overridden it.
func CheckFound(name string, patterns []string, own string) error {
	if slices.ContainsFunc(patterns, func(pattern string) bool { return Extension(pattern) == Extension(name) }) {
		return nil
	}
	return checkExtension(name, own)
}
