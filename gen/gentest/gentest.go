// Package gentest lets a pipeline's tests fail when go generate has been forgotten.
package gentest

import (
	"errors"
	"strings"
	"testing"

	"github.com/streamgen-dev/streamgen/gen"
)

// Check fails t wherever `streamgen generate --check` would fail for the schema.
//
// It runs the generator in the test's own process. So go test sees each file that is read, and
// drops a cached result when one of them changes, or when streamgen does.
func Check(t testing.TB, schemaPath string) {
	t.Helper()
	_, err := gen.Generate(schemaPath, gen.Options{Check: true, LeaveModule: true})
	if stale, ok := errors.AsType[*gen.StaleError](err); ok {
		var paths []string
		for _, change := range stale.Changes {
			paths = append(paths, change.Path)
		}
		t.Errorf("the code is out of date with %s; run: go generate\nthat will change %s", schemaPath, strings.Join(paths, ", "))
	} else if err != nil {
		t.Errorf("go generate would fail:\n%v", err)
	}
}
