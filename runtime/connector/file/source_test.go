package file

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
)

func TestAGlobDoesNotHideAFilesFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("part-0.csv", []byte("id\n1\n"), 0o666))
	for _, reload := range []time.Duration{0, time.Second} {
		source := Source[int64]{Paths: []string{"part-*"}, Formats: []format.Input[int64]{json.Input[int64, struct{}](json.Record(json.Column{Name: "id"}), nil, json.Options{})}, Reload: reload}
		err := source.Open(t.Context(), connector.Reading[int64]{})
		assert.ErrorContains(t, err, "part-0.csv is csv by its extension")
	}
}
