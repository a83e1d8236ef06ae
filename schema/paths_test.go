package schema

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSurelyMatches(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"in/**/*.csv", "in/out.csv", true},
		{"in/**/*.csv", "in/a/b/out.csv", true},
		{"in/**", "in/a/out.csv", true},
		{"/in/**/x/**/*.csv", "/in/a/x/out.csv", true},
		{"../*.csv", "../out.csv", true},
		{"${DIR}/**/*.csv", "${DIR}/a/out.csv", true},
		{"a[.csv", "a[.csv", true},
		{"in/*.csv", "in/a/out.csv", false},
		{"in/**/*.csv", "out/a.csv", false},
		{"**/*.csv", "/tmp/out.csv", false},
		{"**/*.csv", "../out.csv", false},
		{"**/*.csv", ".out/a.csv", false},
		{"**/*.csv", "${OUT}/a.csv", false},
		{"${IN}/*.csv", "${OUT}/a.csv", false},
	} {
		assert.Equal(t, c.want, surelyMatches(c.pattern, c.name), "%s and %s", c.pattern, c.name)
	}
}

func TestExtensionAndFormat(t *testing.T) {
	for _, c := range []struct {
		source, sink, read, written string
		array                       bool
	}{
		{"path: in.json", "path: out.JSON.gz", "jsonl", "jsonl", true},
		{"path: in.json, follow: true", "path: out.json, format: jsonl", "jsonl", "jsonl", false},
		{"path: export.xls, format: csv", "path: out.txt, format: jsonl", "csv", "jsonl", false},
		{"path: log.xml, format: custom", `path: "${OUT}"`, "custom", "csv", false},
	} {
		p := parse(t, `
name: p
records: {R: {id: int64}}
sources: {in: {record: R, `+c.source+`}}
sinks: {out: {from: in, `+c.sink+`}}`)
		assert.Equal(t, c.read, p.Nodes[0].Source.Format, c.source)
		assert.Equal(t, c.written, p.Nodes[1].Sink.Format, c.sink)
		assert.Equal(t, c.array, p.Nodes[1].Sink.Array, c.sink)
	}
}
