package stubs

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"

	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// Survey returns what the user's code has chosen, which must be known before any is generated.
// What is wrong with it is left to [Reconcile].
func Survey(p *schema.Pipeline, in Input) plan.UserCode {
	c := &checker{pipeline: p, in: in, fset: token.NewFileSet()}
	c.loadUserCode()
	code := plan.UserCode{Declared: map[string]bool{}, Types: map[string]bool{}}
	for name, decls := range c.user.names {
		code.Declared[name] = true
		code.Types[name] = slices.ContainsFunc(decls, decl.isType)
	}
	for receiver := range c.user.methods {
		code.Types[receiver] = code.Types[receiver] || !code.Declared[receiver] // it is about to get a stub
	}
	for _, f := range c.broken {
		for _, match := range plainDeclaration.FindAllSubmatch(f.src, -1) {
			name := string(match[2])
			code.Declared[name] = true
			code.Types[name] = code.Types[name] || string(match[1]) == "type"
		}
	}
	return code
}

// plainDeclaration keeps a file that is half edited from changing what is generated.
var plainDeclaration = regexp.MustCompile(`(?m)^(type|func|var|const)\s+([\pL\pN_]+)`)

func (d decl) isType() bool {
	_, ok := d.node.(*ast.TypeSpec)
	return ok
}
