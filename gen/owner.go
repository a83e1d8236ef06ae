package gen

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen-dev/streamgen/schema"
)

const defaultSchema = "pipeline.yaml"

// checkOwner refuses to generate the package of one schema from another. It warns of a directive
// that a renamed schema has left behind.
func (f *folder) checkOwner(path string, p *schema.Pipeline) (warnings []string, err error) {
	const refusal = "%s: this folder is the package of %s, and a package holds one pipeline; move %s to a folder of its own or, to use it instead, %s"
	name := filepath.Base(path)
	for _, d := range f.directives() {
		switch _, err := os.Stat(d.schema); {
		case sameFile(d.schema, path):
			return warnings, nil
		case err == nil:
			return nil, fmt.Errorf(refusal, path, filepath.Base(d.schema), name, "name it in the go:generate line at "+d.at)
		}
		warnings = append(warnings, fmt.Sprintf("%s: go generate will fail, as %s does not exist; name %s in this line", d.at, filepath.Base(d.schema), name))
	}
	if owner := f.generatedFrom(path, p); owner != "" {
		return nil, fmt.Errorf(refusal, path, owner, name, "remove "+owner+" or the generated files")
	}
	return warnings, nil
}

// A directive is a go:generate line that generates its own package.
type directive struct {
	at     string // file:line
	schema string
}

var generateLine = regexp.MustCompile(`^//go:generate\s.*streamgen\S*\s+generate(?:\s+-\S+)*(?:\s+("(?:[^"\\]|\\.)*"|[^-\s]\S*))?(?:\s+-\S+)*\s*$`)

func (f *folder) directives() (found []directive) {
	for _, file := range slices.Sorted(maps.Keys(f.user)) {
		for i, line := range bytes.Split(f.user[file], []byte("\n")) {
			match := generateLine.FindSubmatch(line)
			if match == nil {
				continue
			}
			argument := string(match[1])
			if plain, err := strconv.Unquote(argument); err == nil {
				argument = plain
			}
			path := filepath.Join(f.dir, os.Expand(argument, generateVariable))
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				path = filepath.Join(path, defaultSchema)
			}
			if sameFile(filepath.Dir(path), f.dir) {
				found = append(found, directive{fmt.Sprintf("%s:%d", f.path(file), i+1), path})
			}
		}
	}
	return found
}

func generateVariable(name string) string {
	if name == "DOLLAR" {
		return "$"
	}
	return os.Getenv(name)
}

// generatedFrom returns the other schema in the folder whose pipeline the generated code names, if
// any. Of two with that name, the default one has the better claim.
func (f *folder) generatedFrom(path string, p *schema.Pipeline) string {
	named := func(p *schema.Pipeline) bool {
		return bytes.Contains(f.generated["pipeline_gen.go"], fmt.Appendf(nil, "NewPipeline(%q,", p.Name))
	}
	for _, entry := range f.entries {
		other := f.path(entry)
		isYAML := strings.HasSuffix(entry, ".yaml") || strings.HasSuffix(entry, ".yml")
		if !isYAML || sameFile(other, path) || named(p) && entry != defaultSchema {
			continue
		}
		if q, err := schema.Load(other); err == nil && named(q) {
			return entry
		}
	}
	return ""
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
