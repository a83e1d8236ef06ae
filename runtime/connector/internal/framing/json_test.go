package framing

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
)

var jsonIDs = json.Input(json.Record(json.Column{Name: "id"}), func(o json.Values, _ *struct{}, id *int64) { *id = o.Int64(0) }, json.Options{Comment: "//"})

// A jsonRow is a record, or a bad one if it has a reason.
type jsonRow struct {
	line, id    int64
	raw, reason string
}

func jsonRows(block connector.Block[int64]) (all []jsonRow) {
	var rows format.Rows[int64]
	block.Decode(block.Text, &rows)
	good := 0
	takeGood := func(before int32) {
		for ; good < len(rows.Spans) && rows.Spans[good].Start < before; good++ {
			span := rows.Spans[good]
			all = append(all, jsonRow{line: block.Line + int64(span.Line), id: rows.Records[good], raw: block.Text[span.Start:span.End]})
		}
	}
	for _, bad := range rows.Bad {
		takeGood(bad.Start)
		raw := block.Text[bad.Start:bad.End]
		if block.Raw != nil {
			raw = block.Raw(bad.Span)
		}
		all = append(all, jsonRow{line: block.Line + int64(bad.Line), raw: raw, reason: bad.Reason})
	}
	takeGood(int32(len(block.Text)))
	return all
}

// cutJSON reads text in blocks of size bytes. Small blocks also arrive a byte at a time, and each
// is the first after a resume.
func cutJSON(t *testing.T, text string, size int, live bool) (all []jsonRow) {
	var c *Cutter[int64]
	var position []byte
	for {
		if c == nil || size == 2 {
			c = &Cutter[int64]{Input: jsonIDs, Text: strings.NewReader(text), Fills: size > 1, Saves: true, Live: live}
			if !c.Fills {
				c.Text = iotest.OneByteReader(c.Text)
			}
			if position != nil {
				same, err := c.SkipTo(position)
				require.NoError(t, err)
				require.True(t, same)
			}
		}
		block, err := c.Cut(size)
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err)
		rows := jsonRows(block)
		if n := len(all); n > 0 && len(rows) > 0 && all[n-1].reason == "" && rows[0].reason == "" {
			require.Less(t, all[n-1].line, rows[0].line, "records of two blocks share a place in %q", text)
		}
		all, position = append(all, rows...), block.Position
	}
}

// readJSON makes sure that how text is cut does not matter.
func readJSON(t *testing.T, text string, live bool) []jsonRow {
	want := cutJSON(t, text, 1<<20, live)
	for _, size := range []int{1, 2, 23} {
		require.Equal(t, want, cutJSON(t, text, size, live), "%q in blocks of %d", text, size)
	}
	return want
}

// outline gives "line:id" for each record, and "line!" for each bad one.
func outline(rows []jsonRow) string {
	var words []string
	for _, row := range rows {
		if row.reason == "" {
			words = append(words, fmt.Sprintf("%d:%d", row.line, row.id))
		} else {
			words = append(words, fmt.Sprintf("%d!", row.line))
		}
	}
	return strings.Join(words, " ")
}

// In these, A, B and C stand for objects on one line with the ids 1, 2 and 3.
var jsonCases = []struct{ text, want, reason string }{
	{"", "", ""},
	{"[]", "", ""},
	{"\uFEFF [\r\n]\r\n", "", ""},
	{"A\nB\n\nC", "1:1 2:2 4:3", ""},
	{"ABC", "1:1 2:2 3:3", ""},
	{"A B\nC\n", "1:1 2:2 3:3", ""},
	{"A\nBC\nx\n", "1:1 2:2 2:3 3!", "expected an object"},
	{"[A,B, C]", "1:1 2:2 3:3", ""},
	{"[A]\n[B][]\n\uFEFF[C]", "1:1 2:2 3:3", ""},
	{"\n[\n A,\n B, C\n]\n", "3:1 4:2 4:3", ""},
	{"[\r A,\r B\r]\r", "2:1 3:2", ""},
	{"[A\n,B\n]", "1:1 2:2", ""},
	{"[{\n \"id\": 1\n}, {\n \"id\": 2\n}]", "1:1 3:2", ""},
	{"{\n\"x\": [\nC\n],\n\"id\": 1\n}\nB", "1:1 7:2", ""},
	{"{\"x\": 0,\n \"id\": 1}\n{\"x\": 0,\n \"id\": 2}\n", "1:1 3:2", ""},
	{"A\n{\n \"id\": 2\n\n}{\n// }\n \"id\": 2\n}\nC\n", "1:1 2:2 5:2 9:3", ""},

	{"// top\nA\n  // \xff\nB\n//", "2:1 4:2", ""},
	{"// top\n[\n // \"\n {\n  // }\n  \"id\": 1\n },\n// [\n B\n]\n// end", "4:1 9:2", ""},
	{"# top\nA", "1! 2:1", `set comment: "#"`},
	{"\x00\x00A\n\x00\x00\x00B\n\x00\x00", "1:1 2:2", ""},
	{"A\x00\x00C\x00\nB\x00:1}", "1:1 1:3 2!", "nothing after"},
	{"AB\x00\x00C\x00", "1:1 2:2 3:3", ""},

	{"{\"id\":1,\nB\nC\n", "1! 2:2 3:3", "the line ends"},
	{"{\"id\":\nB\nC\n", "1! 2:2 3:3", "the line ends"},
	{"{\"id\":\nB\n", "1! 2:2", "the line ends"},
	{"{\"x\":[\nB\nC\n", "1! 2:2 3:3", "the line ends"},
	{"{\"i\nB\n", "1! 2:2", "closing quote"},
	{"{\nB\nC\n", "1! 2:2 3:3", "the line ends"},
	{"[\nB\nC\n", "1! 2:2 3:3", "not closed"},
	{"[1,2]\nB\n", "1! 2:2", "expected an object"},
	{"{\"id\":1,\nnoise\nC\n", "1! 2! 3:3", ""},
	{"d\":1}\nB\n", "1! 2:2", "expected an object"},
	{"A\n{\"x\":{\nC\n", "1:1 2! 3:3", "the line ends"},
	{"A\n{\"id\":2,C\nC", "1:1 2! 3:3", "a key"},
	{"A\nB x\nC", "1:1 2! 3:3", "nothing after"},
	{"AB\n{\"id\":\nB\n[INFO] up\nC", "1:1 2:2 3! 4:2 5! 6:3", "counts objects"},
	{"A{\"id\":2,\"k\":\"viC{\"id\":2,CB", "1:1 2! 3:3 4! 5:3 6:2", ""},
	{"{\"id\":\"1}BC", "1! 2:2 3:3", ""},

	{"[", "1!", "before the array is closed"},
	{"[A,B", "1:1 2! 3:2", "before the array is closed"},
	{"[\nA,\nB,\n", "2:1 3:2 3!", "before the array is closed"},
	{"[A,{\"id\":2,\"x\":[C,C", "1:1 2!", "cut short"},
	{"[A,B] x", "1:1 2:2 3!", "expected an object"},
	{"[A,B]]", "1:1 2:2 3!", "expected an object"},
	{"[A,B,]", "1:1 2:2 3!", "a comma too many"},
	{"[\nA,\nnull,\n\"]\",\n[B],\nC]", "2:1 3! 4! 5! 6:3", "expected an object"},
	{"[A,{\"id\":2,\"q\":\"a \"b\" c\"},C]", "1:1 2! 3:3", "expected"},
	{"[\n {\n  \"id\": 1,\n  \"x\": \"\n },\n {\n  \"id\": 2\n },\n {\n  \"x\": [\n   C\n }\n]\n", "2! 6:2 9!", ""},
	{"{\n \"id\": 1\n{\n \"id\": 2\n}\n{\n \"id\": 3\n{\n \"id\": \"\xff\"\n}", "1! 3:2 6! 8!", ""},
}

var spellOut = strings.NewReplacer("A", `{"id":1}`, "B", `{"id":2,"s":"}{\"],\\"}`, "C", `{"id":3}`).Replace

func TestJSONLayouts(t *testing.T) {
	for _, c := range jsonCases {
		rows := readJSON(t, spellOut(c.text), false)
		assert.Equal(t, c.want, outline(rows), "%q", c.text)
		for _, row := range rows {
			if row.reason != "" {
				assert.Contains(t, row.reason, c.reason, "%q", c.text)
			}
		}
	}
}

func TestAFollowedObjectIsReadOnceItIsWhole(t *testing.T) {
	for text, want := range map[string]string{
		"A\n": "1:1", "AB": "1:1 2:2", "[\nA\n": "2:1", "[\nA,\nB,\n": "2:1 3:2", "{\n \"id\": 1\n}": "1:1",
		"A\n{\n \"id\": 2\n}\n": "1:1 2:2", "A\n{\"id\":2,\n": "1:1 2!",
	} {
		waits := errors.New("no more for now")
		c := Cutter[int64]{Input: jsonIDs, Text: io.MultiReader(strings.NewReader(spellOut(text)), iotest.ErrReader(waits)), Live: true}
		var rows []jsonRow
		block, err := c.Cut(64)
		for ; err == nil; block, err = c.Cut(64) {
			rows = append(rows, jsonRows(block)...)
		}
		require.ErrorIs(t, err, waits)
		assert.Equal(t, want, outline(rows), "%q", text)
	}
}

// layOut writes objects with the ids below n in some way that a program might.
func layOut(r *rand.Rand, n int) (text string, array bool) {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	indent, gap, array := pick("none", "none", "", "  ", "\t"), pick("", " ", "\n", "\r\n", "\n\n"), r.IntN(2) == 0
	objects := make([]string, n)
	for i := range objects {
		raw := stdjson.RawMessage(fmt.Sprintf(`{%s"id":%d}`, pick(``, `"a":[{"id":-1},{"id":-2}],`, `"s":"\"}\n{[\\",`, `"o":{"p":{}},`), i))
		if indent != "none" {
			raw, _ = stdjson.MarshalIndent(raw, "", indent)
		}
		objects[i] = string(raw)
	}
	if array {
		return "[" + gap + strings.Join(objects, pick(","+gap, gap+",")) + gap + "]", true
	}
	return strings.Join(objects, gap) + gap, false
}

func TestEveryLayoutGivesTheSameObjects(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n := r.IntN(6)
		text, array := layOut(r, n)
		for _, live := range []bool{false, true} {
			rows := readJSON(t, text, live)
			require.Len(t, rows, n, text)
			for i, row := range rows {
				require.Equal(t, jsonRow{line: row.line, id: int64(i), raw: row.raw}, row, text)
			}
		}
		for end := 1; array && end < len(text); end++ {
			rows := cutJSON(t, text[:end], 64, false)
			good := slices.DeleteFunc(slices.Clone(rows), func(row jsonRow) bool { return row.reason != "" })
			require.Less(t, len(good), len(rows), "%q is cut short", text[:end])
			if !strings.Contains(text, "\n{\n\"") { // with no indentation, nothing shows what is nested
				require.False(t, slices.ContainsFunc(good, func(row jsonRow) bool { return row.id < 0 }), text[:end])
			}
		}
	}
}

func TestOnlyAnObjectCanBeTooLong(t *testing.T) {
	long := `{"s":"` + strings.Repeat(`}\"`, format.MaxRecord/3) + `"}`
	for text, want := range map[string]string{"[A,B," + long + ",C]": "1:1 2:2 3! 4:3", long + "\nC\n": "1! 2:3"} {
		assert.Equal(t, want, outline(cutJSON(t, spellOut(text), 1<<20, false)))
	}
	many := "[" + strings.Repeat(`{"id":1,"s":"`+strings.Repeat("x", 1<<20)+`"},`, 20) + `{"id":2}]`
	assert.True(t, strings.HasSuffix(outline(cutJSON(t, many, 1<<20, false)), " 20:1 21:2"))
}

// FuzzJSONLayouts checks that blocks do not matter, that valid arrays read whole, and that text
// with no bad record has nothing in it but objects and punctuation.
func FuzzJSONLayouts(f *testing.F) {
	for _, c := range jsonCases {
		f.Add(spellOut(c.text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		readJSON(t, text, true)
		rows := readJSON(t, text, false)
		var elements []stdjson.RawMessage
		if stdjson.Unmarshal([]byte(text), &elements) == nil && len(elements) > 0 && elements[0][0] == '{' {
			require.Len(t, rows, len(elements))
		}
		if strings.Contains(text, "//") || slices.ContainsFunc(rows, func(row jsonRow) bool { return row.reason != "" }) {
			return
		}
		for _, row := range rows {
			text = strings.Replace(text, row.raw, "", 1)
		}
		require.Empty(t, strings.Trim(text, "[], \t\r\n\x00\uFEFF"))
		require.LessOrEqual(t, strings.Count(text, "["), strings.Count(text, "]"))
	})
}
