package scaffold

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen-dev/streamgen/gen/internal/gomod"
	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
)

// sourceFiles lists what the tool and the packages that users can import are built from. It follows
// imports itself, as the go command would follow only those of one platform.
func sourceFiles(checkout string) ([]string, error) {
	packages, err := listPackages(checkout)
	if err != nil {
		return nil, err
	}
	var wanted []string
	for dir := range packages {
		// Other folders hold the examples, and whatever the user has tried out in the clone.
		steps := strings.Split(dir, "/")
		if slices.Contains([]string{"cmd", "gen", "runtime", "schema"}, steps[0]) && !slices.Contains(steps, "internal") {
			wanted = append(wanted, dir)
		}
	}
	names := []string{"LICENSE", "go.mod", "go.sum", "schema/pipeline.schema.json"}
	for i := 0; i < len(wanted); i++ {
		for _, name := range packages[wanted[i]] {
			names = append(names, name)
			imports, err := ownImports(filepath.Join(checkout, name))
			if err != nil {
				return nil, err
			}
			for _, dir := range imports {
				if !slices.Contains(wanted, dir) {
					wanted = append(wanted, dir)
				}
			}
		}
	}
	return names, nil
}

// listPackages returns the files of each package by its folder: those of every platform, but no tests.
func listPackages(checkout string) (map[string][]string, error) {
	listing, err := gomod.Go(checkout, []string{"GOWORK=off"}, "list", "-mod=readonly", "-e", "-find",
		"-json=ImportPath,GoFiles,SFiles,EmbedFiles,IgnoredGoFiles,IgnoredOtherFiles", "./...")
	if err != nil {
		return nil, err
	}
	packages := map[string][]string{}
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var p struct {
			ImportPath                                                     string
			GoFiles, SFiles, EmbedFiles, IgnoredGoFiles, IgnoredOtherFiles []string
		}
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		dir := strings.TrimPrefix(p.ImportPath, gotype.Module+"/")
		for _, name := range slices.Concat(p.GoFiles, p.SFiles, p.EmbedFiles, p.IgnoredGoFiles, p.IgnoredOtherFiles) {
			if !strings.HasSuffix(name, "_test.go") {
				packages[dir] = append(packages[dir], path.Join(dir, name))
			}
		}
	}
	return packages, nil
}

// ownImports returns the folders of streamgen that a file imports.
func ownImports(file string) (dirs []string, err error) {
	if filepath.Ext(file) != ".go" {
		return nil, nil
	}
	tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, spec := range tree.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if dir, ours := strings.CutPrefix(imported, gotype.Module+"/"); ours {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}
