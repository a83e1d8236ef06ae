package statetest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen/internal/testapp"
)

func TestPipelineInTestdata(t *testing.T) {
	module := testapp.New(t)
	require.NoError(t, os.CopyFS(module.Dir, os.DirFS("testdata")))
	schema, err := os.ReadFile("testdata/pipeline.yaml")
	require.NoError(t, err)
	module.Generate(".", string(schema))
	require.NotContains(t, module.Go("test", "."), "no test")
}
