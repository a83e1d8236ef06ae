//go:build unix

package follow

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/sourcetest"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
)

func followingAs(t *testing.T, input format.Input[string]) *rig {
	r := following(t, lines.Options{}, "app.log")
	r.Formats[0] = input
	return r
}

func TestFollowRefusesAWholeHeaderThatDoesNotFit(t *testing.T) {
	r := followingAs(t, sourcetest.Notes(csv.InputOptions{}))
	r.Append("app.log", "id,shop\n")
	r.Start()
	r.Until("an error", func() bool { return r.Err != nil })
	r.Stop()
	require.ErrorContains(t, r.Err, "app.log")
	assert.ErrorContains(t, r.Err, `"note"`)
}

func TestFollowPassesOneBadLine(t *testing.T) {
	for name, line := range map[string]string{
		"a stray quote": "9,\"oops\n",
		"too long":      "9," + strings.Repeat("x", format.MaxRecord+1) + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := followingAs(t, sourcetest.Notes(csv.InputOptions{}))
			r.Append("app.log", "id,note\n1,a\n"+line+"2,b\n3,c\n4,d\n")
			r.Start()
			r.Await("a b c d")
			r.Stop()
			r.Append("app.log", "5,e\n")
			r.Start()
			r.Await("a b c d e")
			r.Stop()
			assert.Len(t, r.Bad, 1)
		})
	}
}

// Each text is written in pieces, with or without a restart after each, and again after a rotation.
func TestFollowFormats(t *testing.T) {
	notes := json.Input(json.Record(json.Column{Name: "note"}), func(o json.Values, _ *struct{}, note *string) { *note = o.String(0) }, json.Options{Comment: "//"})
	for name, c := range map[string]struct {
		input  format.Input[string]
		pieces string
	}{
		"header":            {sourcetest.Notes(csv.InputOptions{}), "id,|no|te\n|1,a\n2|,b\n"},
		"comment":           {sourcetest.Notes(csv.InputOptions{Comment: "#"}), "# ti|tle\n|id,note\n|#| x\n1,a\n# y\n|2,b\n# z\n"},
		"skip_after_header": {sourcetest.Notes(csv.InputOptions{SkipAfterHeader: 1}), "id,note\n|n,te|xt\n|1,a\n|2,b\n"},
		"JSON Lines":        {notes, "// x\n|{\"note\":|\"a\"}\n|// y\n{\"note\":\"b\"}\n"},
		"JSON array":        {notes, "[\n|  {\"note\": \"a\"}|,\n  {\"no|te\": \"b\"}\n"},
		"JSON on one line":  {notes, "[{\"note\":\"a\"}|,{\"note\":|\"b\"}"},
		"pretty JSON":       {notes, "{\n|  \"note\": \"a\"\n|}\n{\n|  \"note\": \"b\"\n}\n"},
		"JSON back to back": {notes, "{\"note\":\"a\"}|{\"note\"|:\"b\"}"},
	} {
		for mode, restarts := range map[string]bool{"running": false, "restarted": true} {
			t.Run(name+" "+mode, func(t *testing.T) {
				r := followingAs(t, c.input)
				write := func(pieces string) {
					for piece := range strings.SplitSeq(pieces, "|") {
						r.Append("app.log", piece)
						time.Sleep(2 * pollInterval)
						if restarts {
							r.Stop()
							r.Start()
						}
					}
				}
				r.Start()
				write(c.pieces)
				r.Await("a b")
				r.Rename("app.log", "app.log.1")
				write(strings.NewReplacer("a\n", "c\n", "b\n", "d\n", `"a"`, `"c"`, `"b"`, `"d"`).Replace(c.pieces))
				r.Await("a b c d")
				outlast()
				r.Await("a b c d")
				r.Stop()
				assert.Empty(t, r.Bad)
				assert.NotContains(t, r.Logs.String(), "WARN")
			})
		}
	}
}
