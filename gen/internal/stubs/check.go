package stubs

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/streamgen-dev/streamgen/gen/plan"
)

// A gap is the part of a contract that the package lacks.
type gap struct {
	typ       bool
	functions []plan.Func
}

// missing reports where the user's code disagrees with want, and returns what it lacks.
func (c *checker) missing(want *plan.Contract) gap {
	decls := c.user.names[want.Name]
	for _, d := range decls {
		if !c.checkKind(d, want) {
			return gap{}
		}
	}
	undeclared := len(decls) == 0 && !c.mayBeInBrokenFile(want.Name)
	if !want.IsType() {
		c.checkSignatures(decls, want, want.Required[0])
		if undeclared {
			return gap{functions: want.Required}
		}
		return gap{}
	}

	lacks := gap{typ: undeclared}
	for _, m := range want.Required {
		found := c.user.method(want.Name, m.Name)
		c.checkSignatures(found, want, m)
		if len(found) == 0 && !c.mayBeInBrokenFile(want.Name, m.Name) {
			lacks.functions = append(lacks.functions, m)
		}
	}
	for _, m := range want.Optional {
		c.checkOptional(want, m)
	}
	c.checkUncalledMethods(want)
	return lacks
}

func (c *checker) mayBeInBrokenFile(words ...string) bool {
	return slices.ContainsFunc(c.broken, func(f *file) bool { return !f.isTest() && f.mentions(words...) })
}

// checkKind reports a function that should be a type, and the reverse.
func (c *checker) checkKind(d decl, want *plan.Contract) bool {
	isType := d.isType()
	switch {
	case d.file.isTest():
		c.reportInTestFile(d, want)
	case isType && !want.IsType():
		c.errorf(d.name.Pos(), "%s is a type, but the %s needs a function\n\twant %s", want.Name, role(want.Node), wanted(want.Required[0]))
	case !isType && want.IsType():
		lines := "\n\twant type " + want.Name + " struct{}"
		for _, m := range want.Required {
			lines += "\n\twith " + wanted(m)
		}
		c.errorf(d.name.Pos(), "%s is not a type, but the %s needs one; rename it, and the next run adds a stub%s", want.Name, role(want.Node), lines)
	default:
		return true
	}
	return false
}

func (c *checker) reportInTestFile(d decl, want *plan.Contract) {
	c.errorf(d.name.Pos(), "the %s needs %s, but Go builds a file whose name ends in _test.go only into tests; move or rename it", role(want.Node), d.name.Name)
}

func (c *checker) checkSignatures(decls []decl, want *plan.Contract, f plan.Func) {
	for _, d := range decls {
		switch {
		case d.file.isTest():
			c.reportInTestFile(d, want)
		case !c.matches(d, f):
			c.errorf(d.name.Pos(), "%s does not have the signature that the %s needs\n\thave %s\n\twant %s", f.Name, role(want.Node), header(d), wanted(f))
		}
	}
}

// checkOptional reports near misses of a method that the runtime finds by interface assertion,
// and would so pass over in silence.
func (c *checker) checkOptional(want *plan.Contract, m plan.Func) {
	found := c.user.method(want.Name, m.Name)
	c.checkSignatures(found, want, m)
	if len(found) > 0 {
		return
	}
	for _, d := range c.user.methods[want.Name] {
		if !d.file.isTest() && misspells(d.name.Name, m.Name) && !c.isSelected(d.name.Name) {
			c.errorf(d.name.Pos(), "nothing calls %s.%s; did you mean %s?\n\twant %s", want.Name, d.name.Name, m.Name, wanted(m))
		}
	}
}

// misspells allows one slip for every eight letters, so that Clone is not taken for Close.
func misspells(name, of string) bool {
	return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(of)) <= len(of)/8
}

// enabledBy says what a schema needs for each method to be called.
var enabledBy = map[string]string{
	"ProcessElement":          "`kind: process`",
	"ProcessBroadcastElement": "`broadcast`",
	"OnBroadcastChange":       "`broadcast` or `lookups`",
	"OnTimer":                 "`timers: true`",
	"OnEnd":                   "`on_end: true`",
}

// checkUncalledMethods reports callbacks that the schema does not turn on.
func (c *checker) checkUncalledMethods(want *plan.Contract) {
	called := slices.Concat(want.Required, want.Optional)
	for _, d := range c.user.methods[want.Name] {
		name := d.name.Name
		setting, isCallback := enabledBy[name]
		if !isCallback || slices.ContainsFunc(called, func(f plan.Func) bool { return f.Name == name }) {
			continue
		}
		if isHelper := c.isSelected(name) && !strings.Contains(header(d), want.Name+"Collector"); !isHelper {
			c.errorf(d.name.Pos(), "%s.%s would never be called: the %s (%s) does not have %s; add that, or remove the method",
				want.Name, name, role(want.Node), want.Node.Pos, setting)
		}
	}
}

// isSelected reports whether the user's code, apart from tests, has x.name anywhere.
func (c *checker) isSelected(name string) bool {
	for _, f := range c.user.files {
		if f.isTest() {
			continue
		}
		for n := range ast.Preorder(f.ast) {
			if sel, ok := n.(*ast.SelectorExpr); ok && sel.Sel.Name == name {
				return true
			}
		}
	}
	return c.mayBeInBrokenFile(name)
}

// checkClashes reports the user's declarations whose names generated code needs.
func (c *checker) checkClashes() {
	for name, decls := range c.generated.names {
		for _, d := range c.user.names[name] {
			c.errorf(d.name.Pos(), "%s is also generated, in %s; rename it here, or rename what it comes from in %s", name, decls[0].file.name, c.in.SchemaFile)
		}
	}
	for typ, methods := range c.generated.methods {
		for _, m := range methods {
			for _, d := range c.user.methods[typ] {
				if d.name.Name == m.name.Name {
					c.errorf(d.name.Pos(), "%s.%s is also generated, in %s; rename it here", typ, d.name.Name, m.file.name)
				}
			}
		}
	}
	for _, f := range c.generated.files {
		for path, name := range f.imports() {
			for _, d := range c.user.names[name] {
				c.errorf(d.name.Pos(), "%s is the name under which generated code imports %s; rename it here", name, path)
			}
		}
	}
}
