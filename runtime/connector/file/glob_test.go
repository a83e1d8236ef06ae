package file

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

func TestFoldersAndMarkersThatAGlobMatches(t *testing.T) {
	inTree(t, "out/_SUCCESS", "out/day=1/part-0.csv", "mixed/a.csv", "mixed/b.csv/part-0.csv")
	require.NoError(t, os.WriteFile("out/day=1/part-1.csv", nil, 0o666))
	require.NoError(t, os.Mkdir("packed", 0o777))
	for name, text := range map[string]string{"a.csv.gz": "", "b.csv.gz": "id", "c.csv.zst": ""} {
		require.NoError(t, os.WriteFile("packed/"+name, compression.Append(name, nil, []byte(text)), 0o666))
	}
	require.NoError(t, os.WriteFile("packed/cut.csv.gz", compression.Append("a.gz", nil, []byte("id"))[:10], 0o666))
	for pattern, want := range map[string]string{
		"out/**":               "(_SUCCESS) part-0.csv (part-1.csv)",
		"out/day=1/part-1.csv": "part-1.csv",
		"packed/*":             "(a.csv.gz) b.csv.gz (c.csv.zst) cut.csv.gz",
		"mixed/*":              "a.csv",
		"mixed/**/*.csv":       "a.csv part-0.csv",
		"out/*":                "day=1 is a folder",
		"mixed/*.csv":          "b.csv is a folder",
		"out":                  "out is a folder",
		"out/*.csv":            "no file matches out/*.csv",
	} {
		matches, err := findFiles(disk.OS, []string{pattern})
		if err != nil {
			require.ErrorContains(t, err, want)
			continue
		}
		var got []string
		for _, m := range matches {
			name := filepath.Base(m.name)
			if m.void {
				name = "(" + name + ")"
			}
			got = append(got, name)
		}
		assert.Equal(t, want, strings.Join(got, " "), pattern)
	}
}

type namedFormat string

func (n namedFormat) Name() string { return string(n) }

func TestAnExtensionNamesAFormat(t *testing.T) {
	t.Setenv("OUT", "x.parquet")
	got, err := formatOf([]namedFormat{"csv", "jsonl"}, []string{"x.JSON.gz"})
	require.NoError(t, err)
	assert.EqualValues(t, "jsonl", got)
	for path, want := range map[string]string{"x.json": "format: jsonl", "${OUT}": "x.parquet is Parquet", "x.csv.bz2": "bzip2"} {
		_, err := formatOf([]namedFormat{"csv"}, []string{path})
		assert.ErrorContains(t, err, want)
	}
}

func TestAGlobDoesNotHideAFilesFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("part-0.csv", []byte("id\n1\n"), 0o666))
	for _, reload := range []time.Duration{0, time.Second} {
		source := Source[int64]{Paths: []string{"part-*"}, Formats: []format.Input[int64]{jsonIDs}, Reload: reload}
		err := source.Open(t.Context(), connector.Reading[int64]{})
		assert.ErrorContains(t, err, "part-0.csv is csv by its extension")
	}
}

// inTree makes a new working directory with the named files, each of which holds its name.
func inTree(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(name), 0o666))
	}
}
