package modeltest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen/internal/modeltest/behavior"
)

func header(nested bool) string {
	if nested {
		return "ids,who,values,when"
	}
	return "a,b,v,at"
}

// An input holds the files of each source.
type input map[*node][]inputFile

type inputFile struct {
	name  string
	lines []inputLine
}

type inputLine struct {
	row               behavior.Row
	malformed, nested bool
}

func (l inputLine) String() string {
	if l.malformed {
		return "x" + formatRow(l.row, l.nested)
	}
	return formatRow(l.row, l.nested)
}

func formatRow(r behavior.Row, nested bool) string {
	if nested {
		return fmt.Sprintf(`[%d],"{""b"":""%s"",""a"":%[1]d}","{""%[2]s"":[null,%d]}","{""at"":""%s""}"`, r.A, cmp.Or(r.B, "-"), r.V, r.At.Format(time.RFC3339Nano))
	}
	return fmt.Sprintf("%d,%s,%d,%s", r.A, r.B, r.V, r.At.Format(time.RFC3339Nano))
}

// randomInput gives each source up to three files of up to rows lines. Times are whole seconds and
// close together, so that records, timers, window ends and expiries often tie.
func randomInput(d dice, g *graph, rows int) input {
	start := time.Unix(pick[int64](d, -20, 1_772_323_200), 0).UTC()
	keys := pick(d, 2, 6, 40)
	span := max(rows/pick(d, 1, 2, 20), 1) * pick(d, 1, 1, 4)
	in := input{}
	for _, source := range g.Sources {
		most := pick(d, rows, rows, rows, 1+rows/20)
		for i := range 1 + d.IntN(3) {
			file := inputFile{name: fmt.Sprintf("%s-%d.csv", source.Name, i)}
			count, offset := d.IntN(most+1), pick(d, 0, 0, d.IntN(span))
			for j := range count {
				at := start.Add(time.Duration(offset+j*span/count) * time.Second)
				if d.oneIn(4) {
					at = at.Add(-d.seconds(0, int(source.MaxDelay.Seconds())+2))
				}
				if source.MaxAhead > 0 && d.oneIn(25) {
					at = at.Add(source.MaxAhead + d.seconds(0, 30))
				}
				row := behavior.Row{A: int64(d.IntN(keys) - keys/2), B: behavior.Word(d.IntN(keys)), V: d.Int64N(1e6), At: at}
				file.lines = append(file.lines, inputLine{row, d.oneIn(40), g.Nested})
			}
			in[source] = append(in[source], file)
		}
	}
	return in
}

func (in input) write(t *testing.T, dir string, nested bool) {
	for _, files := range in {
		for _, file := range files {
			var b strings.Builder
			fmt.Fprintln(&b, header(nested))
			for _, line := range file.lines {
				fmt.Fprintln(&b, line)
			}
			require.NoError(t, os.WriteFile(filepath.Join(dir, file.name), []byte(b.String()), 0o666))
		}
	}
}
