package memdisk_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk/memdisk"
)

// exercise does random operations in a folder, and returns what came of each.
func exercise(d disk.FS, folder string, seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 1))
	name := func() string { return filepath.Join(folder, []string{"a", "b", "c", "sub/a"}[random.IntN(4)]) }
	flags := []int{
		os.O_RDONLY, os.O_RDWR, os.O_RDWR | os.O_CREATE, os.O_WRONLY | os.O_CREATE | os.O_EXCL,
		os.O_RDWR | os.O_CREATE | os.O_APPEND, os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	}
	var outcomes []string
	note := func(op string, result any, err error) {
		outcomes = append(outcomes, fmt.Sprint(op, result, err == nil, errors.Is(err, io.EOF), errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrExist)))
	}
	var open []disk.File
	for step := range 200 {
		op := random.IntN(10)
		if len(open) == 0 {
			op = 0
		}
		buffer := make([]byte, 1+random.IntN(8))
		file := func() disk.File { return open[random.IntN(len(open))] }
		switch op {
		case 0:
			f, err := d.OpenFile(name(), flags[random.IntN(len(flags))], 0o666)
			if note("open", nil, err); err == nil {
				open = append(open, f)
			}
		case 1, 2:
			n, err := fmt.Fprint(file(), "step ", step)
			note("write", n, err)
		case 3:
			n, err := file().Read(buffer)
			note("read", buffer[:n], err)
		case 4:
			n, err := file().ReadAt(buffer, random.Int64N(20))
			note("read at", buffer[:n], err)
		case 5:
			note("truncate", nil, file().Truncate(random.Int64N(20)))
		case 6:
			note("rename", nil, d.Rename(name(), name()))
		case 7:
			note("remove", nil, d.Remove(name()))
		case 8:
			held, _ := file().Stat()
			named, err := d.Stat(name())
			note("stat", fmt.Sprint(held.Size(), err == nil && d.SameFile(held, named)), err)
		case 9:
			entries, err := d.ReadDir(folder)
			note("list", fmt.Sprint(entries), errors.Join(err, d.MkdirAll(filepath.Join(folder, "sub"), 0o777)))
		}
	}
	for _, f := range open {
		note("close", nil, f.Close())
	}
	return outcomes
}

func TestAgreesWithTheRealFileSystem(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it is a twin of Unix")
	}
	for seed := range uint64(30) {
		folder, d := t.TempDir(), memdisk.New(seed)
		require.NoError(t, d.MkdirAll(folder, 0o777))
		require.Equal(t, exercise(disk.OS, folder, seed), exercise(d.Start(), folder, seed), "seed %d", seed)
	}
}

func create(t *testing.T, p *memdisk.Process, name, text string) disk.File {
	t.Helper()
	f, err := p.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666)
	require.NoError(t, err)
	_, err = io.WriteString(f, text)
	require.NoError(t, err)
	return f
}

func content(d *memdisk.Disk, name string) string {
	data, err := d.ReadFile(name)
	if err != nil {
		return "gone"
	}
	return string(data)
}

// outcomes returns all that a scenario comes to over many seeds, in order.
func outcomes(scenario func(*memdisk.Disk, *memdisk.Process) string) []string {
	seen := map[string]bool{}
	for seed := range uint64(300) {
		d := memdisk.New(seed)
		seen[scenario(d, d.Start())] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func TestAnInodeIsUsedAgainOnceItIsClosed(t *testing.T) {
	d := memdisk.New(0)
	p := d.Start()
	old, _ := create(t, p, "a", "x").Stat()
	reused := func(name string) bool {
		require.NoError(t, d.WriteFile(name, nil))
		info, _ := d.Stat(name)
		return d.SameFile(old, info)
	}
	require.NoError(t, d.Remove("a"))
	assert.False(t, reused("b"))
	p.Kill()
	assert.True(t, reused("c"))
}

func TestAKillTearsAWriteAndFreesLocks(t *testing.T) {
	assert.Equal(t, []string{"a", "ab", "abc"}, outcomes(func(d *memdisk.Disk, p *memdisk.Process) string {
		_, err := p.Lock("lock")
		require.NoError(t, err)
		_, err = d.Start().Lock("lock")
		require.ErrorIs(t, err, disk.ErrLocked)

		p.KillAt(3)
		_, err = io.WriteString(create(t, p, "a", "a"), "bc")
		require.ErrorIs(t, err, memdisk.ErrKilled)
		<-p.Dead()
		require.ErrorIs(t, p.Remove("a"), memdisk.ErrKilled)
		_, err = d.Start().Lock("lock")
		require.NoError(t, err)
		return content(d, "a")
	}))
}

func TestAPowerCutLosesOnlyWhatWasNotSynced(t *testing.T) {
	assert.Equal(t, []string{"a", "ab", "ab\x00", "abc"}, outcomes(func(d *memdisk.Disk, p *memdisk.Process) string {
		f := create(t, p, "a", "a")
		require.NoError(t, errors.Join(f.Sync(), p.SyncDir(".")))
		_, _ = io.WriteString(f, "bc")
		p.Kill()
		d.CutPower()
		return content(d, "a")
	}), "data")
	assert.Equal(t, []string{"gone new", "gone old", "new old"}, outcomes(func(d *memdisk.Disk, p *memdisk.Process) string {
		require.NoError(t, d.WriteFile("a", []byte("old")))
		require.NoError(t, errors.Join(create(t, p, "draft", "new").Sync(), p.Rename("draft", "a")))
		d.CutPower()
		return content(d, "draft") + " " + content(d, "a")
	}), "names")
	assert.Equal(t, []string{"gone a"}, outcomes(func(d *memdisk.Disk, p *memdisk.Process) string {
		require.NoError(t, errors.Join(create(t, p, "a", "a").Sync(), d.Rename("a", "a.1")))
		d.CutPower()
		return content(d, "a") + " " + content(d, "a.1")
	}), "a rename by another")
}

func TestAProcessCanBeHeldUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := memdisk.New(0)
		p := d.Start()
		f := create(t, p, "a", "")
		p.Stick("a")
		paused := p.PauseAt(2)
		go func() {
			_, _ = io.WriteString(f, "1")
			_, _ = io.WriteString(f, "2")
		}()
		synctest.Wait()
		assert.Empty(t, content(d, "a"))
		p.Unstick()
		<-paused
		assert.Equal(t, "1", content(d, "a"))
		p.Resume()
		synctest.Wait()
		assert.Equal(t, "12", content(d, "a"))
	})
}

func TestStaleReadsPass(t *testing.T) {
	d := memdisk.New(0)
	p := d.Start()
	require.NoError(t, d.Append("a", []byte("x")))
	f, err := p.OpenFile("a", os.O_RDONLY, 0)
	require.NoError(t, err)
	p.FailReads(1)
	_, err = io.ReadAll(f)
	require.ErrorIs(t, err, syscall.ESTALE)
	text, err := io.ReadAll(f)
	require.NoError(t, err)
	assert.Equal(t, "x", string(text))
}
