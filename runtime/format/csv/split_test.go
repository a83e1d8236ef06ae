package csv_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

func TestSplitYieldsRowsOfAnyWidth(t *testing.T) {
	const text = "\uFEFFsep=|\r\ntitle\r\n\r\n# note\r\n\x00\x00a|\"b\r\nc\"\r\n\"d\"e|f\r\ng\\|h|"
	assert.Equal(t, "|", csv.Delimiters(text))
	assert.Equal(t, []csv.Row{
		{Line: 2, Lines: 1, Text: "title", Cells: []string{"title"}},
		{Line: 5, Lines: 2, Text: "a|\"b\r\nc\"", Cells: []string{"a", "b\r\nc"}},
		{Line: 7, Lines: 1, Text: `"d"e|f`},
		{Line: 8, Lines: 1, Text: `g\|h|`, Cells: []string{"g|h", ""}},
	}, slices.Collect(csv.Split(text, csv.InputOptions{Delimiter: '|', Comment: "#", Escape: true})))
}
