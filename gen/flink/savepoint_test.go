//go:build flink

package flink_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen/internal/flinktest"
)

func TestClusterResumesAStoredSavepoint(t *testing.T) {
	const job, stored = "../../testdata/checkpoints/format1", "../../testdata/checkpoints/format1-savepoint"
	s := newApp(t, job).at(t, t.TempDir())
	for _, input := range []string{job + "/shops.csv", job + "/sales.csv", stored + "/rules.csv.gz"} {
		s.write(filepath.Base(input), readFile(t, input))
	}
	flags := []string{"-source=rules=rules.csv.gz", "-rejects=out/rejects.jsonl", "-parallelism=3"}
	unbroken := s.local(flags...).Succeed()
	archive, rejects := gunzip(t, s.path("out/sales.csv.gz")), withoutReasons(t, s.path("out/rejects.jsonl"))
	require.NoError(t, os.RemoveAll(s.path("out")))

	for _, folder := range []string{"out", "savepoint"} {
		require.NoError(t, os.CopyFS(s.path(folder), os.DirFS(filepath.Join(stored, folder))))
	}
	resumed := s.submit(append([]string{"--from-savepoint", s.path("savepoint"), "--"}, flags...)...).Succeed()
	flinktest.JoinParts(t, s.path("out"))
	for _, name := range []string{"notes.csv", "sums.jsonl"} {
		require.Equal(t, readFile(t, job+"/want/"+name), readFile(t, s.path("out/"+name)))
	}
	require.Equal(t, archive, gunzip(t, s.path("out/sales.csv.gz")))
	require.Equal(t, rejects, withoutReasons(t, s.path("out/rejects.jsonl")))
	require.Equal(t, timing.ReplaceAllString(unbroken.Stderr, ""), timing.ReplaceAllString(afterAddress(resumed), ""))
}

func gunzip(t *testing.T, path string) string {
	r, err := gzip.NewReader(strings.NewReader(readFile(t, path)))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	return string(text)
}

// withoutReasons reads rejects. Those from before a savepoint keep the wording of their release.
func withoutReasons(t *testing.T, path string) string {
	return regexp.MustCompile(`"reason":".*","raw"`).ReplaceAllString(readFile(t, path), `"raw"`)
}
