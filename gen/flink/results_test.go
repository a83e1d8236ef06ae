//go:build flink

package flink_test

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen/internal/flinktest"
	"github.com/streamgen-dev/streamgen/schema"
)

func TestClusterRunsTheBoundedExamples(t *testing.T) {
	for _, name := range []string{"enrich", "chaining", "patterns", "report", "windows", "fraud", "cdc"} {
		t.Run(name, func(t *testing.T) {
			a := app{filepath.Join(flinktest.Start(t).Root, "examples", name), filepath.Join(t.TempDir(), name)}
			flinktest.Run(t, a.source, "go", "build", "-o", a.program).Succeed()
			s := a.at(t, t.TempDir())
			require.NoError(t, os.CopyFS(s.dir, os.DirFS(a.source)))
			require.NoError(t, os.RemoveAll(s.path("out")))
			pipeline, err := schema.Load(s.path("pipeline.yaml"))
			require.NoError(t, err)
			flags := []string{"-parallelism=2"}
			for _, n := range pipeline.Nodes {
				if n.Kind == schema.KindSink {
					flags = append(flags, "-sink="+n.Name+"=out/"+n.Name+"."+n.Sink.Format)
				}
			}
			s.checkSameAsLocal(flags...)
		})
	}
}

func TestClusterGivesTheLocalBytes(t *testing.T) {
	a := newNotesApp(t)
	t.Run("quoted line breaks across blocks, and the user's flags", func(t *testing.T) {
		s := a.withNotes(t, 3000)
		s.checkSameAsLocal("-block-size=777", "-parallelism=3", "-signature", ` "a b" $HOME 'é' \`, "-pids", s.path("pids"))
		s.checkNoWorkerIsLeft()
	})
	t.Run("default settings, rejects and compressed input", func(t *testing.T) {
		s := a.withNotes(t, 200_000)
		notes := strings.ReplaceAll(readFile(t, s.path("notes.csv")), "000,", "00x,")
		s.write("notes.csv", notes)
		var compressed bytes.Buffer
		w := gzip.NewWriter(&compressed)
		_, err := w.Write([]byte(notes))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		s.write("notes2.csv.gz", compressed.String())
		s.write("notes3.csv", "\ufefftext,topic,id\r\nother order,1,1\r\nno line end,1,2")
		s.write("notes4.csv", "id,topic,text\n")
		s.checkSameAsLocal("-rejects=out/rejects.jsonl")
	})
	t.Run("a short file is spread over the subtasks", func(t *testing.T) {
		s := a.withNotes(t, 2000)
		s.submit().Succeed()
		parts, err := os.ReadDir(s.path("out/signed.csv"))
		require.NoError(t, err)
		require.Greater(t, len(parts), 4)
	})
	t.Run("the plan's names and parallelism show in Flink", func(t *testing.T) {
		s := a.withNotes(t, 0)
		var job struct {
			Name     string
			Vertices []struct {
				Name        string
				Parallelism int
			}
		}
		s.Call(t, http.MethodGet, jobOf(t, s.submit("--", "-parallelism=3").Succeed().Stderr), "", &job)
		require.Equal(t, "notes", job.Name)
		parallelism := map[string]int{}
		for _, v := range job.Vertices {
			parallelism[v.Name] = v.Parallelism
		}
		require.Subset(t, parallelism, map[string]int{"notes -> sign -> signed": 3, "tally": 3, "(commit)": 1})
	})
}

func TestClusterFailsAsALocalRunDoes(t *testing.T) {
	a := newNotesApp(t)
	// fail checks what every failure has in common, and returns its message.
	fail := func(s *site, flags ...string) string {
		t := s.t
		require.NoError(t, os.Mkdir(s.path("out"), 0o777))
		s.write("out/lines.csv", "earlier")
		result := s.submit(append([]string{"--", "-block-size=2000", "-parallelism=2", "-pids", s.path("pids")}, flags...)...).Wait()
		require.Equal(t, 1, result.Status)
		var failures struct{ ExceptionHistory struct{ Entries []struct{} } }
		s.Call(t, http.MethodGet, jobOf(t, result.Stderr)+"/exceptions", "", &failures)
		require.Len(t, failures.ExceptionHistory.Entries, 1, "it was not tried again")
		require.Equal(t, "earlier", readFile(t, s.path("out/lines.csv")))
		require.Len(t, s.takeOutput(), 1)
		s.checkNoWorkerIsLeft()
		return afterAddress(result)
	}
	for name, c := range map[string]struct {
		flags            []string
		replace, with    string
		want, stackAfter string
	}{
		"a bad record":         {replace: "\n1500,", with: "\n15x0,", want: `"15x0"`},
		"a missing column":     {replace: "id,topic,", with: "id,subject,", want: "topic"},
		"the earliest error":   {flags: []string{"-fail-from=1200"}, want: "operator sign: cannot sign\n\tat all"},
		"a panic":              {flags: []string{"-panic-at=700", "-fail-from=701"}, want: "out of beans", stackAfter: "\n"},
		"an error of Open":     {flags: []string{"-fail-open"}, want: "no licence"},
		"an error of Close":    {flags: []string{"-fail-close", "-parallelism=1"}, want: "no flush"},
		"an input that is not": {flags: []string{"-source=notes=nowhere.csv"}, want: "nowhere.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			s := a.withNotes(t, 2000)
			s.write("notes.csv", strings.Replace(readFile(t, s.path("notes.csv")), c.replace, c.with, 1))
			local := s.local(append([]string{"-parallelism=1"}, c.flags...)...).Wait().Stderr
			require.Contains(t, local, c.want)
			require.NoError(t, os.RemoveAll(s.path("out")))
			if remote := fail(s, c.flags...); c.stackAfter == "" {
				require.Equal(t, local, remote)
			} else {
				headline, _, _ := strings.Cut(local, c.stackAfter)
				require.True(t, strings.HasPrefix(remote, headline+c.stackAfter), remote)
				require.Contains(t, remote, "operators.go:")
			}
		})
	}
	t.Run("user code that exits", func(t *testing.T) {
		require.Equal(t, "the worker of notes -> sign -> signed exited with status 7:\ngiving up\n", fail(a.withNotes(t, 2000), "-exit-at=900"))
	})
}
