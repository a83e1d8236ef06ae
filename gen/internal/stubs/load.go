package stubs

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type file struct {
	name        string
	src         []byte
	ast         *ast.File
	constrained bool // some builds leave it out
}

func (f *file) isTest() bool { return strings.HasSuffix(f.name, "_test.go") }

// editable reports whether a stub appended to f would be in every build, and stay there.
func (f *file) editable() bool { return !f.constrained && !f.isTest() && !ast.IsGenerated(f.ast) }

// imports maps each import path to the name that f knows it by.
func (f *file) imports() map[string]string {
	names := map[string]string{}
	for _, spec := range f.ast.Imports {
		if name := importName(spec); name != "_" {
			names[importPath(spec)] = name
		}
	}
	return names
}

func importPath(spec *ast.ImportSpec) string {
	p, _ := strconv.Unquote(spec.Path.Value) // the parser has checked the literal
	return p
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(majorVersion.ReplaceAllString(importPath(spec), ""))
}

// mentions reports whether every one of words is in the text of f.
func (f *file) mentions(words ...string) bool {
	for _, word := range words {
		if !regexp.MustCompile(`(^|[^\pL\pN_])` + regexp.QuoteMeta(word) + `($|[^\pL\pN_])`).Match(f.src) {
			return false
		}
	}
	return true
}

func (c *checker) parse(name string, src []byte) (*file, error) {
	tree, err := parser.ParseFile(c.fset, filepath.Join(c.in.Dir, name), src, parser.ParseComments|parser.SkipObjectResolution)
	return &file{name: name, src: src, ast: tree}, err
}

func (c *checker) loadUserCode() {
	for _, name := range slices.Sorted(maps.Keys(c.in.User)) {
		if strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") {
			continue
		}
		f, err := c.parse(name, c.in.User[name])
		expr := buildConstraint(f.ast)
		f.constrained = expr != nil || namesPlatform(name)
		var syntax scanner.ErrorList
		switch pkg := f.ast.Name; {
		case isIgnored(expr):
		case errors.As(err, &syntax):
			// The parser's recovery can swallow whole declarations, so its tree proves nothing.
			c.broken = append(c.broken, f)
			c.warnings = append(c.warnings, finding{syntax[0].Pos, syntax[0].Msg +
				"; until this file parses, nothing that it names is checked or added"})
		case pkg.Name == c.pipeline.Package:
			c.user.add(f)
		case !f.constrained && !f.isTest():
			c.errorf(pkg.Pos(), "this file is in package %s, but %s generates package %s; set `package: %s` there, or give the pipeline its own folder",
				pkg.Name, c.in.SchemaFile, c.pipeline.Package, pkg.Name)
		}
	}
}

func (c *checker) loadGeneratedCode() error {
	for _, name := range slices.Sorted(maps.Keys(c.in.Generated)) {
		f, err := c.parse(name, c.in.Generated[name])
		if err != nil {
			return fmt.Errorf("streamgen generated invalid Go, which is a bug: %w", err)
		}
		c.generated.add(f)
	}
	return nil
}

func buildConstraint(f *ast.File) constraint.Expr {
	for _, group := range f.Comments {
		if group.Pos() > f.Package {
			break
		}
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil {
				return expr
			}
		}
	}
	return nil
}

// isIgnored reports whether expr is the conventional way to keep a file out of every build.
func isIgnored(expr constraint.Expr) bool {
	if expr == nil {
		return false
	}
	named := false
	builds := expr.Eval(func(tag string) bool {
		named = named || tag == "ignore"
		return tag != "ignore"
	})
	return named && !builds
}

// A decl is a top-level declaration or a method.
type decl struct {
	file     *file
	name     *ast.Ident
	node     ast.Node // a *ast.FuncDecl, *ast.TypeSpec or *ast.ValueSpec
	doc      *ast.CommentGroup
	receiver string
}

// An index holds declarations by name. Build constraints can give one name several.
type index struct {
	files   []*file
	names   map[string][]decl
	methods map[string][]decl // by the name of the receiver's type
}

func (x *index) add(f *file) {
	if x.names == nil {
		x.names = map[string][]decl{}
		x.methods = map[string][]decl{}
	}
	x.files = append(x.files, f)
	declare := func(name *ast.Ident, node ast.Node, doc *ast.CommentGroup) {
		if name.Name != "_" && name.Name != "init" {
			x.names[name.Name] = append(x.names[name.Name], decl{file: f, name: name, node: node, doc: doc})
		}
	}
	for _, d := range f.ast.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if d.Recv.NumFields() == 0 {
				declare(d.Name, d, d.Doc)
				continue
			}
			receiver := typeName(d.Recv.List[0].Type)
			x.methods[receiver] = append(x.methods[receiver], decl{f, d.Name, d, d.Doc, receiver})
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					declare(spec.Name, spec, d.Doc)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						declare(name, spec, d.Doc)
					}
				}
			}
		}
	}
}

// typeName returns T for T, *T and T[P], and "" for a type that this package does not name.
func typeName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	}
	return ""
}

// method finds the method called name of a type: its own, or else one that it gains as an alias
// or by embedding a type of this package.
func (x *index) method(typ, name string) []decl {
	seen := map[string]bool{}
	for queue := []string{typ}; len(queue) > 0; queue = queue[1:] {
		typ := queue[0]
		if seen[typ] {
			continue
		}
		seen[typ] = true
		found := slices.DeleteFunc(slices.Clone(x.methods[typ]), func(d decl) bool { return d.name.Name != name })
		if len(found) > 0 {
			return found
		}
		for _, d := range x.names[typ] {
			if spec, ok := d.node.(*ast.TypeSpec); ok {
				queue = append(queue, inheritsFrom(spec)...)
			}
		}
	}
	return nil
}

// inheritsFrom returns the types whose methods the type of spec has too.
func inheritsFrom(spec *ast.TypeSpec) []string {
	var names []string
	if spec.Assign != token.NoPos {
		names = append(names, typeName(spec.Type))
	}
	if s, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range s.Fields.List {
			if len(field.Names) == 0 {
				names = append(names, typeName(field.Type))
			}
		}
	}
	return names
}
