package main

import (
	"fmt"

	"github.com/streamgen-dev/streamgen/runtime"
)

// Describe turns a record that could not be read into a problem to look at.
func Describe(reject runtime.Reject) (Problem, error) {
	return Problem{Place: fmt.Sprint(reject.Source, ":", reject.Line), Reason: reject.Reason}, nil
}
