package schema

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected errors")

// archives reads the schema that each archive starts with.
func archives(t testing.TB, pattern string) map[string]*txtar.Archive {
	t.Helper()
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	found := map[string]*txtar.Archive{}
	for _, file := range files {
		found[file], err = txtar.ParseFile(file)
		require.NoError(t, err)
	}
	return found
}

func TestMistakes(t *testing.T) {
	for file, archive := range archives(t, "testdata/mistakes/*.txtar") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			_, err := Parse("pipeline.yaml", archive.Files[0].Data)
			require.ErrorAs(t, err, new(Errors))
			if *update {
				archive.Files[1].Data = []byte(err.Error() + "\n")
				require.NoError(t, os.WriteFile(file, txtar.Format(archive), 0o644))
			}
			assert.Equal(t, string(archive.Files[1].Data), err.Error()+"\n")
		})
	}
}

func TestOneSlipGivesOneMessage(t *testing.T) {
	src := everything(t)
	keys := 0
	for _, key := range allKeys() {
		for from := 0; ; keys++ {
			i := strings.Index(src[from:], key+":")
			if i < 0 {
				break
			}
			from += i + len(key)
			if start := from - len(key); start > 0 && !strings.ContainsAny(src[start-1:start], " {\n") || strings.HasPrefix(src[from:], ": string") {
				continue // part of another word, or a field
			}
			_, err := Parse("p.yaml", []byte(src[:from]+"x"+src[from:]))
			var errs Errors
			if assert.ErrorAs(t, err, &errs, key) {
				assert.Len(t, errs, 1, "%v", err)
				assert.Contains(t, errs[0].Message, fmt.Sprintf("did you mean %q?", key))
			}
		}
	}
	assert.Greater(t, keys, 100)
}

func TestSyntaxHints(t *testing.T) {
	for src, want := range map[string]string{
		"records:\n\tA: {id: int64}\n":          "p.yaml:2:1: .*indent with spaces",
		"records:\n  A:\n  \tid: int64\n":       "p.yaml:3:.*indent with spaces",
		"a:\n  b: 1\n\u00a0\u00a0c: 2\n":        "p.yaml:3:.*plain spaces",
		"state: {users: map[int64]User}\n":      "p.yaml:1:.*must be quoted",
		"state: {\n  seen: list[int64]\n}\n":    "p.yaml:2:.*must be quoted",
		"name: p\npackage:\u00a0jobs\n":         "p.yaml:2:.*plain spaces",
		"```yaml\nname: p\n```\n":               "Markdown fence",
		"brokers: [${BROKERS}]\n":               "variable must be quoted",
		"a:\n  path: -\n":                       "p.yaml:2:.*quote the dash",
		"a:\r\n  path: *.csv\r\n":               "p.yaml:2:.*quote a glob",
		"delimiter: ,\n":                        "put the character in quotes",
		`path: "C:\data\in.csv"`:                "backslash",
		"name: p\n# caf\xe9 au lait\n":          "p.yaml:2:1: .*save the schema as UTF-8",
		"# nothing yet\n":                       "p.yaml:1:1: the schema is empty",
		"name: a\n---\nname: b\n":               "p.yaml:2:1: a second YAML document",
		"id,name\n":                             "must be a mapping",
		"name: p\nrecords:\n  A:\n    id:int64": "p.yaml:4:.*space after the colon",
	} {
		_, err := Parse("p.yaml", []byte(src))
		require.Error(t, err, src)
		assert.Regexp(t, want, err.Error(), src)
	}
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for name, c := range map[string]struct{ src, want string }{
		"bytes":         {strings.Repeat("#", maxBytes+1), "limit of 1 MiB"},
		"aliases":       {laughs, "limit of 100000 values"},
		"aliased text":  {"a: &a " + strings.Repeat("x", 1<<19) + "\nb: [*a, *a]", "or 1 MiB"},
		"alias in self": {"a: &a {<<: *a}", "limit of 100000 values"},
		"depth":         {strings.Repeat("[", 500_000), "depth"},
		"nodes":         {longChain(maxNodes + 1), "limit of 1000 nodes"},
		"name":          {"records: {" + strings.Repeat("A", maxNameLength+1) + ": {id: bool}}", "limit of 128 bytes"},
	} {
		_, err := Parse("p.yaml", []byte(c.src))
		require.ErrorContains(t, err, c.want, name)
	}
	_, err := Parse("p.yaml", []byte(longChain(maxNodes)))
	require.NoError(t, err)
}

// longChain declares its operators last first, which is the most work to sort.
func longChain(nodes int) string {
	src := "name: p\nrecords: {R: {id: bool}}\nsources: {n1: {record: R, path: a}}\noperators:\n"
	for i := nodes - 1; i > 1; i-- {
		src += fmt.Sprintf("  n%d: {kind: filter, from: n%d}\n", i, i-1)
	}
	return src + fmt.Sprintf("sinks: {out: {from: n%d, path: b}}\n", nodes-1)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everything(f)))
	for _, pattern := range []string{"testdata/mistakes/*.txtar", "../testdata/chains/*.txtar"} {
		for _, archive := range archives(f, pattern) {
			f.Add(archive.Files[0].Data)
		}
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		p, err := Parse("p.yaml", src)
		if err == nil {
			requireResolved(t, p)
			return
		}
		var errs Errors
		require.ErrorAs(t, err, &errs)
		for _, e := range errs {
			require.Positive(t, min(e.Pos.Line, e.Pos.Col), e.Message)
			require.NotContains(t, e.Message, "\n")
		}
	})
}

// requireResolved checks what a generator relies on.
func requireResolved(t *testing.T, p *Pipeline) {
	t.Helper()
	require.NotEmpty(t, p.Name)
	for _, r := range p.Records {
		for _, f := range r.Fields {
			require.False(t, f.Type.Contains(isUnknown))
		}
	}
	placed := map[*Node]bool{}
	for _, n := range p.Nodes {
		require.NotEmpty(t, n.GoName)
		require.NotEmpty(t, n.Kind)
		require.Equal(t, n.Source == nil, len(Streams(n.InputsOf(RoleMain))) > 0)
		require.True(t, n.Key() == nil || n.Key().IsStruct || len(n.Key().Paths) == 1)
		if n.Source != nil {
			require.Contains(t, p.ReadOrder, n)
			require.True(t, !n.Timed || n.Source.EventTime.Paths != nil)
		}
		for _, s := range Streams(n.Inputs) {
			require.True(t, placed[s.Node])
			require.NotNil(t, s.Record)
		}
		for _, l := range n.InputsOf(RoleLookup) {
			require.NotEmpty(t, l.Key.Paths)
		}
		for _, s := range n.States {
			require.False(t, s.Type.Contains(isUnknown))
		}
		placed[n] = true
	}
}
