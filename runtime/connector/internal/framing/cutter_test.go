package framing

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/sourcetest"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

// cutRest returns each record or reason after its line, and the position after each block.
func cutRest(c *Cutter[string], size int) (got []string, positions map[int][]byte, err error) {
	for positions = map[int][]byte{}; ; {
		block, err := c.Cut(size)
		if errors.Is(err, io.EOF) {
			return got, positions, nil
		} else if err != nil {
			return got, positions, err
		}
		var rows format.Rows[string]
		block.Decode(block.Text, &rows)
		byLine := map[int32]string{}
		for i, span := range rows.Spans {
			byLine[span.Line] = rows.Records[i]
		}
		for _, bad := range rows.Bad {
			byLine[bad.Line] = "bad: " + bad.Reason[:20]
		}
		for line := int32(0); len(byLine) > 0; line++ {
			if text, ok := byLine[line]; ok {
				got = append(got, fmt.Sprint(block.Line+int64(line), " ", text))
				delete(byLine, line)
			}
		}
		positions[len(got)] = block.Position
	}
}

func TestLongRecordIsOneBadRecord(t *testing.T) {
	const refused = "bad: the record is longer"
	long := strings.Repeat("x", format.MaxRecord+1<<20)
	for name, test := range map[string]struct {
		options csv.InputOptions
		text    string
		want    []string
	}{
		"between rows": {text: "id,note\n1,a\n2," + long + "\r\n3,c\n", want: []string{"2 a", "3 " + refused, "4 c"}},
		"first":        {text: "id,note\n2," + long + "\n3,c", want: []string{"2 " + refused, "3 c"}},
		"last":         {text: "id,note\n1,a\n2," + long, want: []string{"2 a", "3 " + refused}},
	} {
		t.Run(name, func(t *testing.T) {
			open := func() *Cutter[string] {
				return &Cutter[string]{Input: sourcetest.Notes(test.options), Text: strings.NewReader(test.text), Saves: true}
			}
			c := open()
			got, positions, err := cutRest(c, 1<<16)
			require.NoError(t, err)
			require.Equal(t, test.want, got)
			assert.Less(t, cap(c.buffer), format.MaxRecord)

			for done, position := range positions {
				c = open()
				same, err := c.SkipTo(position)
				require.NoError(t, err)
				require.True(t, same)
				got, _, err = cutRest(c, 1<<20)
				require.NoError(t, err)
				assert.Equal(t, strings.Join(test.want[done:], "\n"), strings.Join(got, "\n"))
			}
		})
	}
}

func TestLongRecordIsShownCutShort(t *testing.T) {
	text := "id,note\n22," + strings.Repeat("é", format.MaxRecord/2+1)
	c := &Cutter[string]{Input: sourcetest.Notes(csv.InputOptions{}), Text: strings.NewReader(text), Fills: true}
	block, err := c.Cut(1 << 16)
	require.NoError(t, err)
	assert.Equal(t, "22,"+strings.Repeat("é", 510), block.Raw(format.Span{}))
}

func TestCompressedTextIsNamed(t *testing.T) {
	c := &Cutter[string]{Input: sourcetest.Notes(csv.InputOptions{}), Text: strings.NewReader("\x1f\x8b\x08\x00\x00\n")}
	_, err := c.Cut(100)
	require.ErrorIs(t, err, errCompressed)
}

func TestOtherTitlesStopTheRun(t *testing.T) {
	c := &Cutter[string]{Input: sourcetest.Notes(csv.InputOptions{}), Text: strings.NewReader("Jan\nid,note\nFeb\nid,note\n1,a\n")}
	block, err := c.Cut(100)
	require.NoError(t, err)
	var rows format.Rows[string]
	block.Decode(block.Text, &rows)
	require.Len(t, rows.Bad, 1)
	require.True(t, rows.Bad[0].Fatal)
}
