package gen

import (
	"bytes"
	"os"
	"slices"
)

// placeholder is what is left of a generated file that is no longer needed and cannot go yet.
// go generate does not list a file that no build includes, so the next run can remove it.
const placeholder = header + `

//go:build ignore

// This file is no longer needed. Delete it, or the next go generate will.
package obsolete
`

// removal returns the change that takes an obsolete generated file out of the package.
func (f *folder) removal(name string) Change {
	change := Change{Path: f.path(name), Action: Removed, optional: bytes.Equal(f.generated[name], []byte(placeholder))}
	if !change.optional && f.goGenerateWillOpen(name) {
		change.Action = Emptied
		change.content = []byte(placeholder)
	}
	return change
}

// goGenerateWillOpen reports whether go generate started this process, and may have yet to read the
// file. It lists all files first and reads them in the order of their names, and fails if one has gone.
func (f *folder) goGenerateWillOpen(name string) bool {
	current := os.Getenv("GOFILE")
	return current != "" && (name > current || !sameFile(f.dir, "."))
}

// required returns the changes without which the package is stale.
func required(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.optional })
}
