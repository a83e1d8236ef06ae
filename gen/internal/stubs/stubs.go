// Package stubs compares a package's hand-written code with what its pipeline calls.
//
// It works from syntax alone, so the package need not compile. What is missing is added; what
// differs is reported. No declaration of the user's is ever changed or removed.
package stubs

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"slices"

	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// Input is a package's folder, as it is and as it is about to be. Files go by their base names.
type Input struct {
	Dir        string
	SchemaFile string
	Entries    []string          // every name in Dir
	User       map[string][]byte // the Go files that streamgen does not regenerate
	Previous   map[string][]byte // the generated files in Dir
	Generated  map[string][]byte // the files that replace them
}

// Result is what the user's code needs.
type Result struct {
	Files    map[string][]byte // new files, and the whole text of files that gain stubs
	Warnings []string
}

// Reconcile finds, checks and completes the code that p calls.
// Its error lists every declaration that disagrees with p, as file:line:col.
func Reconcile(p *plan.Plan, in Input) (*Result, error) {
	c := &checker{pipeline: p.Pipeline, contracts: p.Contracts(), in: in, fset: token.NewFileSet()}
	c.loadUserCode()
	if err := c.loadGeneratedCode(); err != nil {
		return nil, err
	}
	c.checkClashes()

	edits := newEditor(c)
	for _, want := range c.contracts {
		edits.add(want, c.missing(want))
	}
	edits.addEntryPoint()
	if len(c.errors) > 0 {
		return nil, errors.Join(sorted(c.errors, errors.New)...)
	}
	c.reportOrphans()

	files, err := edits.render()
	if err != nil {
		return nil, err
	}
	return &Result{Files: files, Warnings: sorted(c.warnings, func(s string) string { return s })}, nil
}

type checker struct {
	pipeline         *schema.Pipeline
	contracts        []*plan.Contract
	in               Input
	fset             *token.FileSet
	user, generated  index
	broken           []*file // the user's files that do not parse
	errors, warnings []finding
}

type finding struct {
	pos     token.Position
	message string
}

func (c *checker) errorf(pos token.Pos, format string, args ...any) {
	c.errors = append(c.errors, finding{c.fset.Position(pos), fmt.Sprintf(format, args...)})
}

func (c *checker) warnf(pos token.Pos, format string, args ...any) {
	c.warnings = append(c.warnings, finding{c.fset.Position(pos), fmt.Sprintf(format, args...)})
}

func sorted[T any](findings []finding, as func(string) T) []T {
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.pos.Filename, b.pos.Filename), cmp.Compare(a.pos.Offset, b.pos.Offset), cmp.Compare(a.message, b.message))
	})
	var out []T
	for _, f := range slices.Compact(findings) {
		out = append(out, as(fmt.Sprintf("%s: %s", f.pos, f.message)))
	}
	return out
}
