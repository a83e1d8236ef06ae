package file

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/csv"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

func TestThePathGivesTheDelimiterThatASinkLacks(t *testing.T) {
	t.Setenv("TABS", "x.tsv")
	t.Setenv("COMMAS", "x.csv")
	for _, test := range []struct {
		schema, flag string
		own, want    rune
	}{
		{"a.tsv", "", 0, '\t'},
		{"${TABS}", "", 0, '\t'},
		{"${COMMAS}", "", 0, ','},
		{"a.csv", "x.TSV.gz", 0, '\t'},
		{"a.csv", "${TABS}", 0, '\t'},
		{"a.tsv", "x.csv", 0, ','},
		{"a.tsv", "${COMMAS}", 0, ','},
		{"a.tsv", "-", 0, '\t'},
		{"a.csv", "-", 0, ','},
		{"a.csv", "x.tsv", ',', ','},
		{"a.tsv", "x.csv", '\t', '\t'},
	} {
		output := csv.NewOutput([]string{"a", "b"}, func(w *csv.Writer, dst []byte, rows []string) []byte {
			return w.EndRow(w.String(w.String(dst, rows[0]), rows[1]))
		}, csv.OutputOptions{Delimiter: test.own})
		sink, err := Sink[string]{Path: test.schema, Formats: []format.Output[string]{output}}, error(nil)
		if test.flag != "" {
			sink, err = sink.At(test.flag)
			require.NoError(t, err)
		}
		sink, err = sink.Expanded()
		require.NoError(t, err)
		text, _, err := sink.Formats[0].Append(sink.Formats[0].Header(), []string{"c", "d"})
		require.NoError(t, err)
		assert.Equal(t, "a"+string(test.want)+"b\nc"+string(test.want)+"d\n", string(text), "%+v", test)
	}
}
