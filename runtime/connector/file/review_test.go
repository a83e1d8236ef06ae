package file

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
)

// warningsOn reads two files of the same text, and decodes the blocks of each from last to first.
func warningsOn(t *testing.T, text string, size int) string {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a", []byte(text), 0o666))
	require.NoError(t, os.WriteFile("b", []byte(text), 0o666))
	input := json.Input(json.Record(json.Column{Name: "id"}, json.Column{Name: "user.name", Expected: "who"}), func(json.Values, *struct{}, *int64) {}, json.Options{})
	var log strings.Builder
	var partitions []connector.Partition[int64]
	require.NoError(t, Source[int64]{Paths: []string{"*"}, Formats: []format.Input[int64]{input}}.Open(t.Context(), connector.Reading[int64]{
		Log: slog.New(slog.NewTextHandler(&log, nil)), Add: func(p connector.Partition[int64]) { partitions = append(partitions, p) },
	}))
	for _, p := range partitions {
		var blocks []connector.Block[int64]
		for {
			block, err := p.Next(t.Context(), size)
			if errors.Is(err, io.EOF) {
				break
			}
			require.NoError(t, err)
			blocks = append(blocks, block)
		}
		for _, block := range slices.Backward(blocks) {
			block.Decode(block.Text, new(format.Rows[int64]))
		}
	}
	return log.String()
}

func TestAKeyThatNoObjectHasIsALikelyRename(t *testing.T) {
	const renamed, lacking = `{"id":1,"user":{"nm":"a"},"amount":2}`, `{"id":1}`
	many := func(object string) string { return strings.Repeat(object+"\n", 300) }
	for name, test := range map[string]struct {
		text  string
		warns bool
	}{
		"renamed":             {many(renamed), true},
		"in the last object":  {many(lacking) + renamed, true},
		"in an array":         {"[" + renamed + "," + lacking + "]", true},
		"every key is read":   {many(lacking), false},
		"the first has it":    {`{"user.name":"a"}` + "\n" + many(renamed), false},
		"the last has a null": {many(renamed) + `{"User":{"Name":null}}`, false},
		"no objects":          {"\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			for _, size := range []int{1, 100, 1 << 20} {
				log := warningsOn(t, test.text, size)
				if test.warns {
					assert.Regexp(t, `^.*WARN.*user\.name.*amount.*nm.*column.*optional: true.* file=a field=who\n$`, log)
				} else {
					assert.Empty(t, log)
				}
			}
		})
	}
}
