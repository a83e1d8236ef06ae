//go:build unix

package file

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
)

func followingAs(t *testing.T, input format.Input[string]) *rig {
	r := following(t, lines.Options{}, "app.log")
	r.source.Formats[0] = input
	return r
}

func TestFollowRefusesAWholeHeaderThatDoesNotFit(t *testing.T) {
	r := followingAs(t, cutNotes(csv.InputOptions{}))
	r.add("app.log", "id,shop\n")
	r.start()
	r.until("an error", func() bool { return r.err != nil })
	r.stop()
	require.ErrorContains(t, r.err, "app.log")
	assert.ErrorContains(t, r.err, `"note"`)
}

func TestFollowPassesOneBadLine(t *testing.T) {
	for name, line := range map[string]string{
		"a stray quote": "9,\"oops\n",
		"too long":      "9," + strings.Repeat("x", format.MaxRecord+1) + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := followingAs(t, cutNotes(csv.InputOptions{}))
			r.add("app.log", "id,note\n1,a\n"+line+"2,b\n3,c\n4,d\n")
			r.start()
			r.await("a b c d")
			r.stop()
			r.add("app.log", "5,e\n")
			r.start()
			r.await("a b c d e")
			r.stop()
			assert.Len(t, r.bad, 1)
		})
	}
}

// Each text is written in pieces, with or without a restart after each, and again after a rotation.
func TestFollowFormats(t *testing.T) {
	notes := json.Input([]string{"note"}, func(o *json.Object, note *string) { *note = o.String(0) }, json.Options{Comment: "//"})
	for name, c := range map[string]struct {
		input  format.Input[string]
		pieces string
	}{
		"header":            {cutNotes(csv.InputOptions{}), "id,|no|te\n|1,a\n2|,b\n"},
		"comment":           {cutNotes(csv.InputOptions{Comment: "#"}), "# ti|tle\n|id,note\n|#| x\n1,a\n# y\n|2,b\n# z\n"},
		"skip_after_header": {cutNotes(csv.InputOptions{SkipAfterHeader: 1}), "id,note\n|n,te|xt\n|1,a\n|2,b\n"},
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
						r.add("app.log", piece)
						time.Sleep(2 * pollInterval)
						if restarts {
							r.stop()
							r.start()
						}
					}
				}
				r.start()
				write(c.pieces)
				r.await("a b")
				r.rename("app.log", "app.log.1")
				write(strings.NewReplacer("a\n", "c\n", "b\n", "d\n", `"a"`, `"c"`, `"b"`, `"d"`).Replace(c.pieces))
				r.await("a b c d")
				outlast()
				r.await("a b c d")
				r.stop()
				assert.Empty(t, r.bad)
				assert.NotContains(t, r.log.String(), "WARN")
			})
		}
	}
}
