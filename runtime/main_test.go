package runtime

import (
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/internal/config"
)

func TestFlagsOverrideTheProgramsOptions(t *testing.T) {
	opts := []Option{
		WithReader("in", strings.NewReader("")), WithWriter("out", io.Discard), WithWriter("other", io.Discard), WithoutCheckpoints(),
		WithSource("table", "default.csv"), WithSource("kept", "kept.csv"),
	}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	defineFlags(flags, &opts)
	require.NoError(t, flags.Parse([]string{"-source", "in=a.csv", "-sink", "out=b.csv", "-checkpoint-dir", "saved", "-source", "table=c.csv", "-source", "table=d.csv"}))
	o, err := config.New(1, []config.Option{func(o *config.Options) {
		for _, opt := range opts {
			opt(o)
		}
	}})
	require.NoError(t, err)
	assert.Empty(t, o.Readers)
	assert.Equal(t, map[string][]string{"in": {"a.csv"}, "table": {"c.csv", "d.csv"}, "kept": {"kept.csv"}}, o.Sources)
	assert.Equal(t, []string{"other"}, o.Writers.Nodes())
	assert.Equal(t, "b.csv", o.Sinks["out"])
	assert.Equal(t, "saved", o.CheckpointDir)
}
