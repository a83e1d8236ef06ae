package stubs

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/comment"
	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/plan"
)

// An editor collects the declarations to append to each file.
type editor struct {
	*checker
	taken     map[string]bool // file names, in lower case
	additions map[string][]jen.Code
}

func newEditor(c *checker) *editor {
	e := &editor{checker: c, taken: map[string]bool{}, additions: map[string][]jen.Code{}}
	for _, name := range c.in.Entries {
		e.taken[strings.ToLower(name)] = true
	}
	for name := range c.in.Generated {
		e.taken[strings.ToLower(name)] = true
	}
	return e
}

func (e *editor) add(want *plan.Contract, lacks gap) {
	if !lacks.typ && len(lacks.functions) == 0 {
		return
	}
	name := e.homeOf(want)
	if lacks.typ {
		e.append(name, codeDoc(want), jen.Type().Id(want.Name).Struct())
	}
	for _, f := range lacks.functions {
		e.append(name, funcDoc(want, f), stub(f, name))
	}
}

func (e *editor) append(name, doc string, code jen.Code) {
	e.additions[name] = append(e.additions[name], jen.Comment(comment.Wrap(doc)).Line().Add(code).Line())
}

// homeOf picks the file for a node's stubs: beside its type, or else the one named after the node.
func (e *editor) homeOf(want *plan.Contract) string {
	for _, d := range slices.Concat(e.user.names[want.Name], e.user.methods[want.Name]) {
		if d.file.editable() {
			return d.file.name
		}
	}
	return e.fileNamed(stemOf(want.Node))
}

func (e *editor) fileNamed(stem string) string {
	if f := e.userFile(stem + ".go"); f != nil && f.editable() {
		return f.name
	}
	return freeName(stem, e.taken)
}

func (e *editor) userFile(name string) *file {
	for _, f := range e.user.files {
		if f.name == name {
			return f
		}
	}
	return nil
}

var generateDirective = regexp.MustCompile(`(?m)^//go:generate\s.*streamgen`)

// addEntryPoint adds func main to a program that has none, and a go:generate line. Without a new
// main the line is offered only the first time, so that deleting it is final.
func (e *editor) addEntryPoint() {
	hasDirective := false
	for _, src := range e.in.User {
		hasDirective = hasDirective || generateDirective.Match(src)
	}
	directive := jen.Comment(e.directive()).Line()
	switch {
	case e.pipeline.Package == "main" && e.user.names["main"] == nil && !e.mayBeInBrokenFile("func main"):
		name := e.fileNamed("main")
		if !hasDirective {
			e.additions[name] = append(e.additions[name], directive)
		}
		e.append(name, "Main parses flag.CommandLine, so flags that you declare work beside the pipeline's own.",
			jen.Func().Id("main").Params().Block(jen.Qual(gotype.Runtime, "Main").Call(jen.Id("NewPipeline").Call())))
	case !hasDirective && len(e.in.Previous) == 0:
		name := e.fileNamed("generate")
		e.additions[name] = append(e.additions[name], directive)
	}
}

var plainArgument = regexp.MustCompile(`^\w[\w.-]*$`)

func (e *editor) directive() string {
	const command = "//go:generate go tool streamgen generate"
	switch name := e.in.SchemaFile; {
	case name == "pipeline.yaml":
		return command
	case plainArgument.MatchString(name):
		return command + " " + name
	default:
		return command + " " + strconv.Quote("./"+strings.ReplaceAll(name, "$", "${DOLLAR}"))
	}
}

func (e *editor) render() (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, code := range e.additions {
		f := e.userFile(name)
		if f == nil {
			var err error
			f, err = e.parse(name, fmt.Appendf(nil, "package %s\n", e.pipeline.Package))
			if err != nil {
				return nil, err
			}
		}
		src, err := e.extend(f, code)
		if err != nil {
			return nil, fmt.Errorf("adding stubs to %s: %w", name, err)
		}
		files[name] = src
	}
	return files, nil
}

// extend returns the text of f with code at its end. Only the imports are rewritten, and only to
// add one: the rest keeps its bytes, formatted or not.
func (e *editor) extend(f *file, code []jen.Code) ([]byte, error) {
	scratch := jen.NewFile(e.pipeline.Package)
	for _, pkg := range knownPackages {
		if name := e.nameIn(f, pkg); name == pkg.name {
			scratch.ImportName(pkg.path, name)
		} else {
			scratch.ImportAlias(pkg.path, name)
		}
	}
	for _, c := range code {
		scratch.Add(c)
	}
	var buf bytes.Buffer
	if err := scratch.Render(&buf); err != nil {
		return nil, err
	}
	added, err := e.parse(f.name, buf.Bytes())
	if err != nil {
		return nil, err
	}

	start, end := e.importSection(f)
	section, err := withImports(f, f.src[start:end], added.ast.Imports)
	if err != nil {
		return nil, err
	}
	_, declsStart := e.importSection(added)
	decls := append([]byte("\n"), bytes.TrimLeft(added.src[declsStart:], "\n")...)
	if !bytes.HasSuffix(f.src, []byte("\n")) {
		decls = append([]byte("\n"), decls...)
	}
	return slices.Concat(f.src[:start], f.withLineEndings(section), f.src[end:], f.withLineEndings(decls)), nil
}

// nameIn returns the name by which code added to f refers to pkg.
func (e *editor) nameIn(f *file, pkg knownPackage) string {
	imports := f.imports()
	if name, ok := imports[pkg.path]; ok {
		return name
	}
	for _, name := range imports {
		if name == pkg.name {
			return pkg.fallback
		}
	}
	if e.user.names[pkg.name] != nil {
		return pkg.fallback
	}
	return pkg.name
}

func (f *file) withLineEndings(text []byte) []byte {
	lf, crlf := []byte("\n"), []byte("\r\n")
	if !bytes.Contains(f.src, crlf) {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, crlf, lf), lf, crlf)
}
