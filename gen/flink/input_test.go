//go:build flink

package flink_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

// rows repeats a pattern, with the row's number for each %[1]d, over several blocks.
func rows(pattern string) string {
	var text strings.Builder
	for i := range 60 {
		fmt.Fprintf(&text, pattern, i)
	}
	return text.String()
}

func TestClusterReadsFilesAsALocalRunDoes(t *testing.T) {
	s := newApp(t, "testdata/dialects").at(t, t.TempDir())
	const header, object = "item,count,note\n", `{"item": "item %[1]d", "count": %[1]d}`
	good, long := rows("item %[1]d,%[1]d,\n"), strings.Repeat("x", format.MaxRecord+100)
	for name, content := range map[string]string{
		"in/plain/a/totals.csv":   header + good + "Total,1770,\n",
		"in/plain/a/b/joined.csv": header + good + "Sum,1770,\n" + header + good,
		"in/plain/empty.csv":      "",
		"in/plain/long.csv":       header + long + ",1,\n" + good,
		"in/plain/quotes.csv":     header + good + "stray,1,\"Heroes\nnext,2,7\"\n" + rows("item %[1]d,%[1]d,\"two\nlines\"\n"),
		"in/plain/utf16.csv":      "\xff\xfe" + strings.Join(strings.Split(header+good, ""), "\x00") + "\x00\x3d\xd8,\x001\x00,\x00\n\x00",
		"report.csv":              "# made today\n" + header + "text,pieces,text\n" + rows("# before %[1]d\nitem,%[1]d,\n") + "All,1770,\n\n60 rows\n",
		"dump.tsv":                rows("a\\\tb\t%[1]d\t\\N\n\"c\t%[1]d\ttwo\\\nlines\n"),
		"array.json":              "[" + rows(object+",") + `,{"item": "last", "count": "many"}]`,
		"broken-first.json":       "[\n  7,,\n" + rows("  "+object+",\n"),
		"pretty.json":             rows("{\n  \"item\": \"pretty\",\n  \"count\": %[1]d\n}\n") + "{\n  \"item\": \"cut\n",
		"stray-first.json":        "[\n  {\"item\": \"first\", \"count\": 1}\n" + rows("  "+object+"\n"),
		"nothing/_SUCCESS":        "",
		"nothing/part-00000.csv":  "",
		"clock.csv":               "at,count\n" + strings.Repeat(rows("2025-10-26 02:%02[1]d:00,%[1]d\n"), 2),
	} {
		s.write(name, content)
	}
	// The cluster is running already, so only submit has these.
	t.Setenv("INPUT", "in")
	t.Setenv("OUTPUT", "out")
	t.Setenv("REJECTS", "out/rejects")
	flags := []string{"-block-size=300", "-parallelism=2", "-rejects=${REJECTS}.jsonl"}

	s.local(flags...).Succeed()
	rejects := readFile(t, s.path("out/rejects.jsonl"))
	for _, reason := range []string{`starts with \"Total\"`, `starts with \"Sum\"`, "longer than 16 MiB", "multiline", "raw_base64", "a comma too many", "many", "not closed"} {
		require.Contains(t, rejects, reason)
	}
	require.Contains(t, readFile(t, s.path("out/readings.csv")), "2025-10-26T00:59:00Z,59\n2025-10-26T01:00:00Z,0\n")
	s.checkSameAsLocal(flags...)
}
