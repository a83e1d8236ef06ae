package scaffold

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/streamgen-dev/streamgen/gen"
	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/schema"
)

const checker = gotype.Module + "/gen/gentest"

// addGuard gives the package in dir a test that its generated code is up to date, unless it has one.
// The test is an external one, so that its names cannot clash with the user's.
func addGuard(dir string) ([]gen.Change, error) {
	if has, err := hasGuard(dir); has || err != nil {
		return nil, err
	}
	p, err := schema.Load(filepath.Join(dir, SchemaFile))
	if err != nil {
		return nil, err
	}
	files, err := fill("guard", struct{ Package, Checker, Schema string }{p.Package, checker, SchemaFile})
	if err != nil {
		return nil, err
	}
	name := "generate_test.go"
	for n := 2; exists(filepath.Join(dir, name)); n++ {
		name = fmt.Sprintf("generate_%d_test.go", n)
	}
	return create(dir, map[string][]byte{name: files["test.go"]})
}

func hasGuard(dir string) (bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		src, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil || bytes.Contains(src, []byte(`"`+checker+`"`)) {
			return err == nil, err
		}
	}
	return false, nil
}
