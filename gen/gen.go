// Package gen turns a pipeline's schema into the Go package around it.
//
// Generation has four steps: load the schema, check it against the user's code, render every file
// to memory, and write. Only the last touches the disk, so a generation that fails changes nothing.
//
// Files named *_gen.go and *_gen_test.go that start with streamgen's header belong to streamgen,
// which replaces and removes them. All others are the user's, and only ever gain stubs.
package gen

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/gen/internal/emit"
	"github.com/streamgen-dev/streamgen/gen/internal/gomod"
	"github.com/streamgen-dev/streamgen/gen/internal/stubs"
	"github.com/streamgen-dev/streamgen/gen/plan"
)

// Options adjust Generate.
type Options struct {
	// Check writes nothing, and fails with a *StaleError if Generate would change a file.
	Check bool
	// LeaveModule keeps go.mod and go.sum as they are, even if new code imports what they lack.
	LeaveModule bool
}

// A Result says what Generate did.
type Result struct {
	Changes       []Change
	ModuleUpdated bool // go.mod or go.sum gained what a new import needs
	Warnings      []string
}

// An Action is what happens to a file.
type Action string

// The actions.
const (
	Created  Action = "created"
	Updated  Action = "updated"
	Extended Action = "added stubs to"
	Removed  Action = "removed"
	Emptied  Action = "emptied" // in place of Removed, where go generate would fail without the file
)

// A Change is one file that differs from what is on disk.
type Change struct {
	Path     string
	Action   Action
	content  []byte
	optional bool // the package is up to date without it
}

// A StaleError lists the files that do not agree with their schema.
type StaleError struct {
	Schema  string
	Changes []Change
}

func (e *StaleError) Error() string {
	faults := map[Action]string{
		Created: "is missing", Updated: "is out of date", Extended: "lacks stubs",
		Removed: "is no longer generated", Emptied: "is no longer generated",
	}
	var b strings.Builder
	for _, c := range e.Changes {
		fmt.Fprintf(&b, "%s %s\n", c.Path, faults[c.Action])
	}
	return b.String() + "the package is stale; run: go tool streamgen generate " + e.Schema
}

// Generate brings the package in the folder of schemaPath up to date with that schema, and first
// those of the models that it imports from the same module.
func Generate(schemaPath string, options Options) (*Result, error) {
	p, err := load(schemaPath)
	if err != nil {
		return nil, err
	}
	schemas, err := ownModels(p)
	if err != nil {
		return nil, err
	}
	result := new(Result)
	var updates []*update
	for _, p := range append(schemas, p) {
		u, err := planUpdate(plan.New(p))
		if err != nil {
			return nil, err
		}
		updates = append(updates, u)
		result.Changes, result.Warnings = append(result.Changes, u.changes...), append(result.Warnings, u.warnings...)
	}
	if options.Check {
		result.Changes = required(result.Changes)
		if len(result.Changes) > 0 {
			return nil, &StaleError{Schema: schemaPath, Changes: result.Changes}
		}
	}
	if err := apply(result.Changes); err != nil {
		return nil, err
	}
	// Asking the go command costs more than all the rest, so only a new import does.
	if !options.LeaveModule && slices.ContainsFunc(updates, func(u *update) bool { return u.gainsImport }) {
		// The user's files may import what is misspelt or not yet written, which nobody should fetch.
		pkg := updates[len(updates)-1].pkg
		result.ModuleUpdated, err = gomod.Provide(pkg.dir, slices.Sorted(maps.Keys(pkg.user)))
		if err != nil {
			result.Warnings = append(result.Warnings, err.Error())
		}
	}
	return result, nil
}

// An update is what one package needs.
type update struct {
	pkg         *folder
	changes     []Change
	warnings    []string
	gainsImport bool
}

func planUpdate(p *plan.Plan) (*update, error) {
	schemaPath := p.Pipeline.File
	pkg, err := readFolder(filepath.Dir(schemaPath))
	if err != nil {
		return nil, err
	}
	in := stubs.Input{Dir: pkg.dir, SchemaFile: filepath.Base(schemaPath), Entries: pkg.entries, User: pkg.user, Previous: pkg.generated}
	p.Fit(stubs.Survey(p.Pipeline, in))
	generated, err := emit.Files(p)
	if err != nil {
		return nil, err
	}
	warnings, err := pkg.checkOwner(schemaPath, p.Pipeline)
	// A schema that gives the very code that is there overwrites nothing.
	if err != nil && !maps.EqualFunc(pkg.generated, generated, bytes.Equal) {
		return nil, err
	}
	if err := pkg.checkNamesAreFree(generated); err != nil {
		return nil, err
	}
	in.Generated = generated
	userCode, err := stubs.Reconcile(p, in)
	if err != nil {
		return nil, err
	}
	return &update{pkg, pkg.changes(generated, userCode.Files), append(warnings, userCode.Warnings...), gainsImport(pkg.generated, generated)}, nil
}
