package stubs

import (
	"bytes"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"
)

// reportOrphans warns of stubs whose node has left the schema. It is no error, so that renaming a
// node yields the new stub while the old code is still there to move into it.
func (c *checker) reportOrphans() {
	needed := map[string]bool{}
	for _, want := range c.contracts {
		needed[want.Name] = true
	}
	wasCalled := c.previouslyCalled()
	usedByUser := map[string]bool{}
	for _, f := range c.user.files {
		if !f.isTest() {
			collectUses(f.ast, usedByUser)
		}
	}

	for name, decls := range c.user.names {
		d := decls[0]
		if needed[name] || d.file.isTest() || !token.IsExported(name) {
			continue
		}
		const orphan = "%s belongs to no node of %s"
		if gone := c.vanishedType(d); gone != "" {
			c.warnf(d.name.Pos(), orphan+", and cannot compile without %s; delete it, or move its code to the node that replaced it", name, c.in.SchemaFile, gone)
		} else if (wasCalled[name] || stubOpening.MatchString(d.doc.Text())) && !usedByUser[name] && !c.mayBeInBrokenFile(name) {
			c.warnf(d.name.Pos(), orphan+", so nothing calls it; delete it, or move its code to the node that replaced it", name, c.in.SchemaFile)
		}
	}
}

// previouslyCalled returns the names that the outgoing generated files use.
func (c *checker) previouslyCalled() map[string]bool {
	used := map[string]bool{}
	if maps.EqualFunc(c.in.Previous, c.in.Generated, bytes.Equal) {
		return used
	}
	for name, src := range c.in.Previous {
		if f, err := c.parse(name, src); err == nil {
			collectUses(f.ast, used)
		}
	}
	return used
}

// collectUses adds the unqualified names that f refers to. Naming a receiver is no use of its type.
func collectUses(f *ast.File, used map[string]bool) {
	skip := map[ast.Node]bool{}
	ast.Inspect(f, func(n ast.Node) bool {
		if skip[n] {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncDecl:
			skip[n.Name] = true
			skip[n.Recv] = true
		case *ast.TypeSpec:
			skip[n.Name] = true
		case *ast.SelectorExpr:
			skip[n.Sel] = true
		case *ast.KeyValueExpr:
			skip[n.Key] = true
		case *ast.Field:
			for _, name := range n.Names {
				skip[name] = true
			}
		case *ast.Ident:
			used[n.Name] = true
		}
		return true
	})
}

// vanishedType returns a type that was generated for d's node, that d or a method of it takes,
// and that nothing declares now.
func (c *checker) vanishedType(d decl) string {
	for _, member := range append([]decl{d}, c.user.methods[d.name.Name]...) {
		fn, ok := member.node.(*ast.FuncDecl)
		if !ok {
			continue
		}
		for _, p := range fn.Type.Params.List {
			typ := typeName(p.Type)
			suffix, ok := strings.CutPrefix(typ, d.name.Name)
			if ok && slices.Contains([]string{"Context", "BroadcastContext", "Collector", "Emitter"}, suffix) &&
				c.user.names[typ] == nil && c.generated.names[typ] == nil && !c.mayBeInBrokenFile(typ) {
				return typ
			}
		}
	}
	return ""
}
