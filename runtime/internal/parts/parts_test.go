//go:build unix

package parts

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func names(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func joined(t *testing.T, dir string) (text string) {
	for _, name := range names(t, dir) {
		part, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		text += string(part)
	}
	return text
}

var unbroken = []Attempt{{"first", 1, 9}}

// stage writes a header and the parts from 1 on.
func stage(t *testing.T, path, run string, parts ...string) *Folder {
	f := New(path, run)
	require.NoError(t, f.Create([]byte("head\n")))
	for i, text := range parts {
		require.NoError(t, f.Write("first", int64(i+1), []byte(text)))
	}
	require.NoError(t, f.Sync())
	return f
}

func TestAReplayLeavesNothingOfTheFirstAttempt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "out.csv")
	first := stage(t, path, "run", "a\n", "stale\n", "stale\n", "beyond the end\n")

	second := New(path, "run")
	require.NoError(t, second.Resume([]byte("head\n")))
	require.NoError(t, second.Write("second", 2, nil))
	require.NoError(t, second.Write("second", 3, []byte("b\n")))
	require.NoError(t, first.Write("first", 3, []byte("of a worker that was given up\n")))
	require.NoError(t, first.Sync())
	require.NoError(t, second.Sync())
	require.NoDirExists(t, path)
	for range 2 {
		require.NoError(t, second.Publish([]Attempt{{"first", 1, 1}, {"second", 2, 4}}))
		require.Equal(t, []string{"part-0000000000.csv", "part-0000000001.csv", "part-0000000003.csv"}, names(t, path))
		require.Equal(t, "head\na\nb\n", joined(t, path))
		require.Equal(t, []string{"out.csv"}, names(t, filepath.Dir(path)))
	}
	require.ErrorContains(t, second.Resume([]byte("head\n")), "cannot be resumed")
}

func TestEarlierOutputStaysUntilPublish(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	require.NoError(t, os.WriteFile(path, []byte("of a local run"), 0o600))
	require.NoError(t, stage(t, path, "first", "a\n", "b\n").Publish(unbroken))
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode().Perm(), "private output stays private")

	require.NoError(t, stage(t, path, "failed", "x\n").Discard())
	third := stage(t, path, "third", "c\n")
	require.Equal(t, "head\na\nb\n", joined(t, path))
	require.NoError(t, third.Publish(unbroken))
	require.Equal(t, "head\nc\n", joined(t, path))
	require.Equal(t, []string{"out.csv"}, names(t, filepath.Dir(path)))
}

func TestAFolderOfOtherFilesIsNeverReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	f := stage(t, path, "run", "a\n")
	require.NoError(t, os.Mkdir(path, 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(path, "thesis.tex"), nil, 0o666))
	require.ErrorContains(t, New(path, "other").Create(nil), "thesis.tex")
	require.ErrorContains(t, f.Publish(unbroken), "thesis.tex")
	require.Equal(t, []string{"thesis.tex"}, names(t, path))
	require.True(t, f.Holds(filepath.Join(path, "thesis.tex")))
	require.False(t, f.Holds(path))
}

func TestResumeRefusesOtherColumns(t *testing.T) {
	f := stage(t, filepath.Join(t.TempDir(), "out.csv"), "run")
	require.ErrorContains(t, f.Resume([]byte("head,more\n")), "other columns")
}

func TestResumeGoesByTheTextOfACompressedHeader(t *testing.T) {
	f := stage(t, filepath.Join(t.TempDir(), "out.csv.gz"), "run")
	var stored bytes.Buffer
	w, err := gzip.NewWriterLevel(&stored, gzip.NoCompression)
	require.NoError(t, err)
	w.Comment = "of another release"
	_, err = w.Write([]byte("head\n"))
	require.NoError(t, errors.Join(err, w.Close(), os.WriteFile(f.draft("", 0), stored.Bytes(), 0o666)))
	require.NoError(t, f.Resume([]byte("head\n")))
	require.ErrorContains(t, f.Resume([]byte("head,more\n")), "other columns")

	for _, name := range []string{"out.jsonl.gz", "out.jsonl.zst"} {
		headless := New(filepath.Join(t.TempDir(), name), "run")
		require.NoError(t, headless.Create(nil))
		require.NoError(t, headless.Resume(nil), name)
	}
}

func TestCompressedPartsJoinIntoOneStream(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv.gz")
	f := stage(t, path, "run", "a\n", "b\n")
	require.NoError(t, f.Resume([]byte("head\n")))
	require.NoError(t, f.Publish(unbroken))
	require.Contains(t, names(t, path), "part-0000000001.csv.gz")
	r, err := gzip.NewReader(strings.NewReader(joined(t, path)))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	require.Equal(t, "head\na\nb\n", string(text))
}
