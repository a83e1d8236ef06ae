package runtime

import (
	"flag"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A message that spells a flag itself would show it to a caller of Run, who has none.
func TestOnlyPackageSpellingNamesFlagsInMessages(t *testing.T) {
	flags, names := flag.NewFlagSet("", flag.ContinueOnError), []string{"quiet"}
	defineFlags(flags, new([]Option))
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	aFlag := regexp.MustCompile(`(^|[^\w-])-(` + strings.Join(names, "|") + `)\b`)

	var found []string
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch path = filepath.ToSlash(path); {
		case err != nil:
			return err
		case path == "internal/spelling", path == "flink": // a cluster has only flags
			return fs.SkipDir
		case entry.IsDir(), path == "main.go", strings.HasSuffix(path, "_test.go"):
			return nil
		}
		text, err := os.ReadFile(path)
		for _, words := range shownText(path, text) {
			if aFlag.MatchString(words) {
				found = append(found, path+": "+words)
			}
		}
		return err
	}))
	assert.Equal(t, []string{`internal/job/job.go: "-rejects"`}, found, "only the uid of the rejects may; use package spelling")
}

// shownText returns the string literals of a Go file, or the lines of the status page.
func shownText(path string, text []byte) (literals []string) {
	switch filepath.Ext(path) {
	case ".js", ".html":
		return strings.Split(string(text), "\n")
	case ".go":
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(text)), text, nil, 0)
		for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
			if kind == token.STRING {
				literals = append(literals, literal)
			}
		}
	}
	return literals
}
