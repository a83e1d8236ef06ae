package scaffold

import (
	"bytes"
	"context"
	"embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/streamgen-dev/streamgen/gen/infer"
	"github.com/streamgen-dev/streamgen/schema"
)

//go:embed starter
var starters embed.FS

// fill renders every template of one starter, by the name of the file that it becomes.
func fill[T any](starter string, data T) (map[string][]byte, error) {
	templates, err := template.ParseFS(starters, "starter/"+starter+"/*.tmpl")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, t := range templates.Templates() {
		var buf bytes.Buffer
		if err := t.Execute(&buf, data); err != nil {
			return nil, err
		}
		files[strings.TrimSuffix(t.Name(), ".tmpl")] = buf.Bytes()
	}
	return files, nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// projectName makes a folder's name fit for a pipeline and a module.
func projectName(folder string) string {
	name := strings.TrimLeft(strings.Trim(notInName.ReplaceAllString(strings.ToLower(folder), "_"), "_"), "_0123456789")
	if name == "" {
		return "pipeline"
	}
	return name
}

// example is a broadcast join of two small files.
func example(name string) (map[string][]byte, error) {
	return fill("example", struct{ Name string }{name})
}

// pipelineOver is a pipeline in dir that copies data files to standard output, through a filter.
func pipelineOver(ctx context.Context, paths []string, options infer.Options, dir, name string) (map[string][]byte, error) {
	inferred, err := infer.Files(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	for i, path := range inferred.Paths {
		if inferred.Paths[i], err = pathFrom(dir, path); err != nil {
			return nil, err
		}
	}
	record := schema.GoName(inferred.RecordName)
	// An operator's Go names all have its own in them.
	clashes := func(name string) bool {
		goName := schema.GoName(name)
		return goName == schema.GoName(inferred.SourceName) ||
			slices.ContainsFunc(inferred.RecordNames(), func(record string) bool { return strings.Contains(record, goName) })
	}
	unlike := func(name, otherwise string) string {
		for ; clashes(name); otherwise += "_rows" {
			name = otherwise
		}
		return name
	}
	filter := unlike("keep", "wanted")
	return fill("file", struct{ Name, Sections, Source, Record, Filter, FilterFunc, Sink string }{
		name, strings.TrimSpace(inferred.YAML()), inferred.SourceName, record, filter, schema.GoName(filter), unlike("out", "result"),
	})
}

var noWildcards = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// pathFrom names file for a program that runs in dir: relative if they are near each other.
func pathFrom(dir, file string) (string, error) {
	if file == "-" || strings.HasPrefix(file, "${") {
		return file, nil
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(file); err != nil { // a glob, which the names of folders must not add to
		dir, here = noWildcards.Replace(dir), noWildcards.Replace(here)
	}
	abs := file
	if !filepath.IsAbs(file) {
		abs = filepath.Join(here, file)
	}
	rel, err := filepath.Rel(dir, abs)
	if err != nil || (filepath.IsAbs(file) && !filepath.IsLocal(rel)) {
		return abs, nil
	}
	if rel == "-" { // a file of that name, not standard input
		return "./-", nil
	}
	return rel, nil
}
