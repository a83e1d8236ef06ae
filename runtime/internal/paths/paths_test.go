package paths

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		names, err := Glob(disk.OS, pattern)
		require.NoError(t, err)
		assert.Equal(t, want, filepath.ToSlash(strings.Join(names, " ")), pattern)
		for _, name := range files {
			assert.Equal(t, strings.Contains(want, name), Matches(pattern, name), "%s, %s", pattern, name)
		}
	}
	names, err := Glob(disk.OS, "d/[1].csv")
	require.NoError(t, err)
	assert.Equal(t, []string{"d/[1].csv"}, names)
	_, err = Glob(disk.OS, "d/[*.csv")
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
	names, err := Glob(d, "**/**/x*")
	require.ErrorIs(t, err, fs.ErrPermission)
	assert.Equal(t, []string{filepath.Join("a", "x")}, names)
	assert.Equal(t, map[string]int{".": 1, "a": 1, "locked": 1}, d.reads)
}

func TestAVariableInAPathIsText(t *testing.T) {
	inTree(t, "run[1]/a.csv", "run1/b.csv", "${DIR}/c.csv")
	for value, want := range map[string]string{"run[1]": "a.csv", "run1": "b.csv", "${DIR}": "c.csv"} {
		t.Setenv("DIR", value)
		pattern, err := ExpandPattern(disk.OS, "${DIR}/*.csv")
		require.NoError(t, err)
		names, err := Glob(disk.OS, pattern)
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
