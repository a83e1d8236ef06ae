// Package schema reads a pipeline.yaml into a checked, typed graph that keeps source positions.
//
// Every mistake is reported at once. A value that could not be read counts as present
// but unknown, and checks that depend on it are skipped, so one mistake gives one message.
package schema

import (
	"cmp"
	"go/token"
	"io"
	"os"

	"go.yaml.in/yaml/v4"
)

// The limits are arbitrary: far above any schema that a person maintains, and low enough to refuse quickly.
const (
	maxBytes       = 1 << 20
	maxValues      = 100_000 // with aliases expanded
	maxNodes       = 1_000
	maxNameLength  = 128
	maxParallelism = 1024 // the runtime's bound
	maxSuggestions = 100  // later mistakes get no guess
)

// Load reads and checks the schema at path. Mistakes in it are returned as [Errors].
func Load(path string) (*Pipeline, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	src, err := io.ReadAll(io.LimitReader(f, maxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, src)
}

// Parse checks the schema in src, which messages call file. Its error is always [Errors].
func Parse(file string, src []byte) (*Pipeline, error) {
	p := &parser{file: file, pipeline: &Pipeline{}, records: map[string]*Record{}, nodes: map[*Node]*draft{}}
	if root := p.document(src); root != nil {
		p.readPipeline(root)
	}
	if err := p.errs.Err(); err != nil {
		return nil, err
	}
	return p.pipeline, nil
}

type parser struct {
	file     string
	errs     Errors
	pipeline *Pipeline

	records                map[string]*Record
	recordNames, typeNames []string // for guesses

	drafts []*draft // sources, operators, then sinks, each in schema order
	nodes  map[*Node]*draft

	// Set when a mistake hides part of the schema, so that what seems missing may not be.
	recordsHidden, nodesHidden, readersHidden bool
	parallelismHidden                         bool
}

func (p *parser) pos(v *yaml.Node) Pos { return Pos{p.file, v.Line, v.Column} }

func (p *parser) errorf(at *yaml.Node, format string, args ...any) {
	p.errs.Addf(p.pos(at), format, args...)
}

func (p *parser) readPipeline(root *yaml.Node) {
	o := p.object("the pipeline", root, root, pipelineKeys)
	if o.unreadable {
		return
	}
	o.require("name", "records", "sources", "sinks")
	pl := p.pipeline
	pl.Name = o.line("name")
	pl.Package = cmp.Or(o.text("package"), "main")
	if !token.IsIdentifier(pl.Package) || pl.Package == "_" {
		o.errorf("package", "%q is not a Go package name", pl.Package)
	}
	pl.Parallelism = o.integer("parallelism", 1, maxParallelism)
	p.parallelismHidden = o.has("parallelism") && pl.Parallelism == 0
	pl.Chaining = o.boolean("chaining", true)

	p.readRecords(o)
	if !p.declareNodes(o) {
		return
	}
	p.connect()
	p.sortNodes()
	for _, n := range pl.Nodes {
		p.checkNode(p.nodes[n])
	}
	p.checkAllRead()
	p.checkPaths()
	p.checkArraysEnd()
	p.checkReloads()
	p.checkGoNames()
	p.orderSources()
}
