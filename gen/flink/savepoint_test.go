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

const storedJob, stored = "../../testdata/checkpoints/format1", "../../testdata/checkpoints/format1-savepoint"

func TestClusterResumesAStoredSavepoint(t *testing.T) {
	unbroken, resumed := resumeStored(t, newApp(t, storedJob))
	require.Equal(t, unbroken, resumed)
}

// Keys and the event time are renamed, and the lookup gains the field that the output now shows.
func TestClusterUpgradesAStoredSavepoint(t *testing.T) {
	upgrade := strings.NewReplacer(
		"Shop: {id: int32, city: string}", "Shop: {id: int32, city: string}\n  Place: {number: {type: int32, column: id}, city: string, town: string}",
		"operators:", "operators:\n  places: {kind: map, from: shops, emits: Place}", "from: shops, key: id", "from: places, key: number",
		"type Watch", "func Places(shop Shop) (Place, error) { return Place{Number: shop.ID, Town: shop.City}, nil }\n\ntype Watch",
		"{shop: int32", "{store: {type: int32, column: shop}", "key_by: shop", "key_by: store", "[shop, gift]", "[store, gift]",
		"date, at: timestamp", "date, made: {type: timestamp, column: at}", "field: at, max_delay", "field: made, max_delay",
		"sale.Shop", "sale.Store", "sale.At", "sale.Made", "shop.City", "shop.Town")
	dir := t.TempDir()
	for _, name := range []string{"pipeline.yaml", "main.go"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(upgrade.Replace(readFile(t, storedJob+"/"+name))), 0o666))
	}
	resumeStored(t, newApp(t, dir))
}

// resumeStored checks the output, and returns the summaries of an unbroken run and of the resumed job.
func resumeStored(t *testing.T, a app) (string, string) {
	s := a.at(t, t.TempDir())
	for _, input := range []string{storedJob + "/shops.csv", storedJob + "/sales.csv", stored + "/rules.csv.gz"} {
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
		require.Equal(t, readFile(t, storedJob+"/want/"+name), readFile(t, s.path("out/"+name)))
	}
	require.Equal(t, archive, gunzip(t, s.path("out/sales.csv.gz")))
	require.Equal(t, rejects, withoutReasons(t, s.path("out/rejects.jsonl")))
	return timing.ReplaceAllString(unbroken.Stderr, ""), timing.ReplaceAllString(afterAddress(resumed), "")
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
