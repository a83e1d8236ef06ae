package schema

import (
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"
)

// models holds the files that one schema imports at any depth. Each is read once, so that two paths
// to it give the same records.
type models []*model

type model struct {
	file     os.FileInfo
	reading  bool
	pipeline *Pipeline // nil while it is read, and if it has mistakes
}

// readImports lets the schema name the records and enums of the models that it imports.
func (p *parser) readImports(top *object) {
	paths, ok := top.words("import")
	p.recordsHidden = !ok && top.has("import")
	for _, path := range paths {
		imported := p.loadModel(top, path)
		if imported == nil {
			p.recordsHidden = true
			continue
		}
		for _, m := range append(slices.Clone(imported.Imports), imported) {
			if !slices.Contains(p.pipeline.Imports, m) {
				p.addModel(m, p.pos(path))
			}
		}
	}
}

func (p *parser) addModel(m *Pipeline, at Pos) {
	p.pipeline.Imports = append(p.pipeline.Imports, m)
	add := func(kind string, d Decl, t Type) {
		d.Pos = at
		p.addType(m.Package+"'s "+kind, d, t)
	}
	for _, enum := range m.Enums {
		add("enum", enum.Decl, Type{Enum: enum})
	}
	for _, r := range m.Records {
		add("record", r.Decl, Type{Record: r})
	}
}

// loadModel returns nil after a mistake.
func (p *parser) loadModel(top *object, name *yaml.Node) *Pipeline {
	if filepath.IsAbs(name.Value) {
		top.errorAt(name, "an import is relative to this file, so that the project builds on any machine")
		return nil
	}
	path := filepath.Join(filepath.Dir(p.file), filepath.FromSlash(name.Value))
	file, err := os.Stat(path)
	if err == nil && file.IsDir() {
		top.errorAt(name, "%q is a folder; name the model's YAML file in it", name.Value)
		return nil
	}
	if err != nil || !file.Mode().IsRegular() {
		top.errorAt(name, "it imports %q, but there is no file %q; an import is relative to this file", name.Value, path)
		return nil
	}
	if filepath.Dir(path) == filepath.Dir(p.file) {
		top.errorAt(name, "%q is in this folder, but a model is a Go package; move it to a folder of its own", name.Value)
		return nil
	}
	i := slices.IndexFunc(*p.models, func(m *model) bool { return os.SameFile(m.file, file) })
	if i >= 0 {
		if (*p.models)[i].reading {
			top.errorAt(name, "%q imports this file in turn, and Go allows no cycle of packages", name.Value)
		}
		return (*p.models)[i].pipeline
	}
	src, err := readFile(path)
	if err != nil {
		top.errorAt(name, "%v", err)
		return nil
	}
	m := &model{file: file, reading: true}
	*p.models = append(*p.models, m)
	inner := readSchema(path, src, p.models)
	m.reading = false
	switch {
	case len(inner.drafts) > 0:
		top.errorAt(name, "%q is a pipeline; move the records to share into a schema with only package, enums and records, and import that in both", name.Value)
	case inner.pipeline.Package == "main" && inner.pipeline.Name == "":
		top.errorAt(name, "%q needs a package other than main, as in \"package: model\"", name.Value)
	case len(inner.errs) > 0:
		p.errs = append(p.errs, inner.errs...)
	default:
		m.pipeline = inner.pipeline
	}
	return m.pipeline
}
