package gentest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen"
	"github.com/streamgen-dev/streamgen/gen/gentest"
)

type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Errorf(format string, args ...any) { r.failure += fmt.Sprintf(format, args...) }

func TestCheck(t *testing.T) {
	const schema = "name: job\nrecords: {Row: {id: int64}}\nsources: {rows: {record: Row, path: rows.csv}}\nsinks: {out: {from: rows, path: '-'}}\n"
	t.Chdir(t.TempDir())
	check := func(text string) string {
		require.NoError(t, os.WriteFile("pipeline.yaml", []byte(text), 0o600))
		r := &recorder{TB: t}
		gentest.Check(r, "pipeline.yaml")
		return r.failure
	}
	assert.Contains(t, check(schema), "run: go generate")
	assert.NoFileExists(t, "records_gen.go")

	_, err := gen.Generate("pipeline.yaml", gen.Options{LeaveModule: true})
	require.NoError(t, err)
	assert.Empty(t, check(schema))
	assert.Empty(t, check(schema+"# a comment\n"))
	assert.Regexp(t, `out of date with pipeline.yaml; run: go generate\n.*records_gen.go`, check(strings.Replace(schema, "int64", "string", 1)))
	assert.Regexp(t, `would fail:\npipeline.yaml:2:\d+: `, check(strings.Replace(schema, "int64", "int46", 1)))
}
