package checkpoint

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/spelling"
)

// fixture is a store whose snapshots are told apart by their pipeline's name.
type fixture struct {
	*Store
	t      *testing.T
	logged bytes.Buffer
}

func newFixture(t *testing.T, saves ...string) *fixture {
	f := &fixture{t: t}
	f.open(filepath.Join(t.TempDir(), "state", "job"))
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	for _, name := range saves {
		f.save(name)
	}
	return f
}

func (f *fixture) open(dir string) {
	var err error
	f.Store, err = Open(disk.OS, dir, slog.New(slog.NewTextHandler(&f.logged, nil)), spelling.Flags)
	require.NoError(f.t, err)
}

func (f *fixture) restart() {
	require.NoError(f.t, f.Close())
	f.open(f.dir.name)
}

func (f *fixture) save(name string) { require.NoError(f.t, f.Save(&Snapshot{Pipeline: name})) }

func (f *fixture) latest() string {
	s, err := f.Latest()
	require.NoError(f.t, err)
	if s == nil {
		return "none"
	}
	return s.Pipeline
}

func (f *fixture) put(name string, data []byte) {
	require.NoError(f.t, os.WriteFile(filepath.Join(f.dir.name, name), data, 0o600))
}

func (f *fixture) tear(n uint64) { require.NoError(f.t, os.Truncate(f.dir.path(n), 22)) }

func (f *fixture) assertFiles(want ...string) {
	f.t.Helper()
	entries, err := os.ReadDir(f.dir.name)
	require.NoError(f.t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	assert.ElementsMatch(f.t, append(want, lockName), names)
}

func TestResumesFromTheNewestAndKeepsTwo(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.restart()
	assert.Equal(t, "c", f.latest())
	require.NoError(t, f.Save(sample()))
	f.restart()
	got, err := f.Latest()
	require.NoError(t, err)
	assert.Equal(t, sample(), got)
	f.assertFiles("checkpoint-0000000003.ckpt", "checkpoint-0000000004.ckpt")
	assert.Empty(t, f.logged.String())
}

func TestNumbersOutgrowTheirPadding(t *testing.T) {
	f := newFixture(t)
	f.put(checkpointFiles.name(9_999_999_999), encoded(t, sample()))
	f.restart()
	f.save("next")
	assert.Equal(t, "next", f.latest())
}

func TestAnUnfinishedSaveIsNoCheckpoint(t *testing.T) {
	f := newFixture(t)
	f.put(partialName, encoded(t, sample()))
	f.restart()
	assert.Equal(t, "none", f.latest())
	f.assertFiles()
}

func TestTornNewestFallsBackAndSaysSo(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.tear(2)
	f.restart()
	assert.Equal(t, "a", f.latest())
	assert.Regexp(t, `WARN.*falling back.*0001\.ckpt.*0002\.ckpt is damaged`, f.logged.String())
}

func TestATornCheckpointIsNotOneOfTheTwoKept(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.tear(2)
	f.restart()
	f.save("c")
	f.assertFiles(checkpointFiles.name(1), checkpointFiles.name(3))
}

func TestNothingReadableIsNeverAFreshStart(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.put(checkpointFiles.name(1), nil)
	f.tear(2)
	f.restart()
	_, err := f.Latest()
	require.ErrorContains(t, err, "move it away to start afresh")
	require.Error(t, f.Save(sample()))
	f.assertFiles(checkpointFiles.name(1), checkpointFiles.name(2))
}

func TestANewerFormatIsNotPassedOver(t *testing.T) {
	f := newFixture(t, "a")
	f.put(checkpointFiles.name(2), sealed(formatVersion+1, nil))
	f.restart()
	_, err := f.Latest()
	assert.ErrorContains(t, err, "newer streamgen: it has format 3 and this program reads up to format 2; run the build that wrote it")
}

func TestAReadErrorIsNotPassedOver(t *testing.T) {
	f := newFixture(t, "a")
	require.NoError(t, os.Mkdir(f.dir.path(2), 0o700))
	_, err := f.Latest()
	assert.ErrorContains(t, err, "cannot read a checkpoint")
}

func TestAFailedSaveLosesNothing(t *testing.T) {
	f := newFixture(t, "a", "b")
	require.NoError(t, os.Mkdir(f.dir.path(3), 0o700)) // makes the rename fail
	require.ErrorContains(t, f.Save(sample()), "cannot save a checkpoint")
	require.NoError(t, os.Remove(f.dir.path(3)))
	f.assertFiles(checkpointFiles.name(1), checkpointFiles.name(2))
	f.save("c")
	f.assertFiles(checkpointFiles.name(2), checkpointFiles.name(4))
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	f := newFixture(t)
	others := []string{"notes.txt", "7", "checkpoint-7.ckpt", checkpointFiles.name(1) + ".bak"}
	for _, name := range others {
		f.put(name, nil)
	}
	f.restart()
	f.save("a")
	f.save("b")
	require.NoError(t, f.Clear())
	f.assertFiles(others...)
	assert.Equal(t, "none", f.latest())
}

func TestASecondOpenIsRefusedAndTouchesNothing(t *testing.T) {
	f := newFixture(t)
	f.put(partialName, nil)
	_, err := Open(disk.OS, f.dir.name, slog.Default(), spelling.Flags)
	require.ErrorContains(t, err, "is in use by another run")
	f.assertFiles(partialName)
}

func TestCheckpointsArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	f := newFixture(t, "a")
	for _, path := range []string{f.dir.name, f.dir.path(1)} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
	}
}
