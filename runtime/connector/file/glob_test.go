package file

import (
	"io/fs"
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

// inTree makes a new working directory with the named files, each of which holds its name.
func inTree(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(name), 0o666))
	}
}

func TestGlob(t *testing.T) {
	files := []string{
		"d/a.csv", "d/_b.csv", "d/.c.csv", "d/eu/b.csv", "d/eu/eu/c.csv", "d/eu/n.txt", "d/eu.csv",
		"d/.git/x.csv", "d/_temporary/0/x.csv", "d/[1].csv",
	}
	inTree(t, files...)
	require.NoError(t, os.Symlink("..", "d/eu/loop"))
	for pattern, want := range map[string]string{
		"d/**/*.csv":          "d/[1].csv d/_b.csv d/a.csv d/eu.csv d/eu/b.csv d/eu/eu/c.csv",
		"./**/eu/**/?.csv":    "d/eu/b.csv d/eu/eu/c.csv",
		"d/**/**/c.csv":       "d/eu/eu/c.csv",
		"d/*/*.csv":           "d/eu/b.csv",
		"d/.*/x.csv":          "d/.git/x.csv",
		"d/.*.csv":            "d/.c.csv",
		"d/_temporary/**/x.*": "d/_temporary/0/x.csv",
		"d/a**":               "d/a.csv",
		"none/**":             "",
	} {
		names, err := glob(disk.OS, pattern)
		require.NoError(t, err)
		assert.Equal(t, want, filepath.ToSlash(strings.Join(names, " ")), pattern)
		for _, name := range files {
			assert.Equal(t, strings.Contains(want, name), globMatches(pattern, name), "%s, %s", pattern, name)
		}
	}
	names, err := glob(disk.OS, "d/[1].csv")
	require.NoError(t, err)
	assert.Equal(t, []string{"d/[1].csv"}, names)
	_, err = glob(disk.OS, "d/[*.csv")
	assert.ErrorIs(t, err, filepath.ErrBadPattern)
}

type lockedFolder struct {
	disk.FS
	reads map[string]int
}

func (d lockedFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	d.reads[name]++
	if name == "locked" {
		return nil, fs.ErrPermission
	}
	return d.FS.ReadDir(name)
}

func TestGlobReadsEachFolderOnceAndReportsThoseItCannot(t *testing.T) {
	inTree(t, "a/x", "locked/x")
	d := lockedFolder{disk.OS, map[string]int{}}
	names, err := glob(d, "**/**/x*")
	require.ErrorIs(t, err, fs.ErrPermission)
	assert.Equal(t, []string{filepath.Join("a", "x")}, names)
	assert.Equal(t, map[string]int{".": 1, "a": 1, "locked": 1}, d.reads)
}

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

func TestAVariableInAPathIsText(t *testing.T) {
	inTree(t, "run[1]/a.csv", "run1/b.csv", "${DIR}/c.csv")
	for value, want := range map[string]string{"run[1]": "a.csv", "run1": "b.csv", "${DIR}": "c.csv"} {
		t.Setenv("DIR", value)
		pattern, err := expandPattern(disk.OS, "${DIR}/*.csv")
		require.NoError(t, err)
		names, err := glob(disk.OS, pattern)
		require.NoError(t, err)
		assert.Equal(t, []string{filepath.Join(value, want)}, names)
	}
}

func TestClashesSeeThroughVariablesAndDepth(t *testing.T) {
	inTree(t, "in/a.csv")
	t.Setenv("DIR", "in")
	t.Setenv("EMPTY", "")
	for _, c := range []struct{ read, write, want string }{
		{"${DIR}/**/*.csv", "in/new/deep/out.csv", "which source reads"},
		{"in/a.csv", "${DIR}/a.csv", "which source reads"},
		{"in/new.csv", "./in/new.csv", "which source reads"},
		{"${EMPTY}/*.csv", "-", "source: the path ${EMPTY}/*.csv needs the environment variable EMPTY"},
		{"-", "${EMPTY}/out.csv", "sink: the path ${EMPTY}/out.csv needs"},
		{"in/**/*.csv", "in/.done/out.csv", ""},
		{"in/**", "out.csv", ""},
	} {
		err := CheckClashes([]Use{{"source", c.read}}, []Use{{"sink", c.write}})
		if c.want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.want)
		}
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
