//go:build unix

package file

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	_ "github.com/streamgen-dev/streamgen/runtime/connector/file/xz"

	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func (r *rig) read(name string) string {
	text, err := os.ReadFile(r.path(name))
	require.NoError(r, err)
	return string(text)
}

func (r *rig) mkdir(name string) { require.NoError(r, os.MkdirAll(r.path(name), 0o777)) }

// replace gives a name a new inode, as rsync and sed -i do.
func (r *rig) replace(name, text string) {
	temporary := filepath.Join(filepath.Dir(name), ".next")
	r.write(temporary, text)
	r.rename(temporary, name)
}

// pack compresses a file by the extension of its new name, and keeps its time, as gzip does.
func (r *rig) pack(from, to string) {
	info, err := os.Stat(r.path(from))
	require.NoError(r, err)
	var packed bytes.Buffer
	if filepath.Ext(to) == ".xz" {
		w, err := xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&packed)
		require.NoError(r, err)
		_, err = w.Write([]byte(r.read(from)))
		require.NoError(r, err)
		require.NoError(r, w.Close())
	} else {
		packed.Write(compression.Append(to, nil, []byte(r.read(from))))
	}
	r.write(to, packed.String())
	require.NoError(r, os.Chtimes(r.path(to), time.Time{}, info.ModTime()))
	r.remove(from)
}

// outlast waits until no change is taken for half of a rotation any more.
func outlast() { time.Sleep(linger + 5*pollInterval) }

// rotations are what may befall in/app.log. None adds a line, and each leaves the path free to append to.
var rotations = map[string]func(r *rig){
	"rsync": func(r *rig) { r.replace("in/app.log", r.read("in/app.log")) },
	"sed -i.bak": func(r *rig) {
		r.write("in/sedAb12Cd", r.read("in/app.log"))
		r.rename("in/app.log", "in/app.log.bak")
		r.rename("in/sedAb12Cd", "in/app.log")
	},
	"written again in place": func(r *rig) {
		text := r.read("in/app.log")
		r.write("in/app.log", text[:100])
		time.Sleep(2 * pollInterval)
		r.add("in/app.log", text[100:])
	},
	"deleted and put back": func(r *rig) {
		text := r.read("in/app.log")
		r.remove("in/app.log")
		r.write("in/app.log", text)
	},
	"folder away": func(r *rig) {
		r.rename("in", "away")
		outlast()
		r.rename("away", "in")
	},
	"create": func(r *rig) { r.rename("in/app.log", "in/app.log.1") },
	"copy":   func(r *rig) { r.write("in/app.log.1", r.read("in/app.log")) },
	"copytruncate": func(r *rig) {
		r.write("in/app.log.1", r.read("in/app.log"))
		r.write("in/app.log", "")
	},
	"olddir": func(r *rig) {
		r.mkdir("in/old/2026")
		r.rename("in/app.log", "in/old/2026/app.log.1")
	},
	"olddir and copytruncate": func(r *rig) {
		r.mkdir("in/old")
		r.write("in/old/app.log.1", r.read("in/app.log"))
		r.write("in/app.log", "")
	},
	"addextension": func(r *rig) { r.rename("in/app.log", "in/app.log.1.old") },
	"extension and copytruncate": func(r *rig) {
		r.write("in/app.1.log", r.read("in/app.log"))
		r.write("in/app.log", "")
	},
	// The next app.log tends to get the inode that compressing frees.
	"compress": func(r *rig) {
		r.rename("in/app.log", "in/app.log.1")
		r.pack("in/app.log.1", "in/app.log.1.gz")
	},
	"compress with xz": func(r *rig) {
		r.rename("in/app.log", "in/app.log.1")
		r.pack("in/app.log.1", "in/app.log.1.xz")
	},
	"compress with zstd into olddir": func(r *rig) {
		r.mkdir("in/old")
		r.rename("in/app.log", "in/old/app.log-20260101")
		r.pack("in/old/app.log-20260101", "in/old/app.log-20260101.zst")
	},
}

func TestFollowReadsEachLineOnceThroughAnyRotation(t *testing.T) {
	// Each returns what ends it.
	states := map[string]func(r *rig) func(){
		"running": func(*rig) func() { return func() {} },
		"stopped": func(r *rig) func() { r.stop(); return r.start },
		"stalled": func(r *rig) func() { r.flow.Lock(); return r.flow.Unlock },
	}
	t.Parallel()
	for name, rotate := range rotations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var cases sync.WaitGroup // they mostly sleep, so more run at once than there are cores
			defer cases.Wait()
			for state, enter := range states {
				for _, path := range []string{"app.log", "app*"} {
					test := func(t *testing.T) {
						r := followingNow(t, "in/"+path)
						r.mkdir("in")
						r.add("in/app.log", numbered("a"))
						r.start()
						r.await(numbered("a"))
						leave := enter(r)
						r.add("in/app.log", numbered("b"))
						rotate(r)
						r.add("in/app.log", "c\n")
						leave()
						r.await(numbered("a") + numbered("b") + "c")
						outlast()
						r.stop()
						r.start()
						r.add("in/app.log", "d\n")
						r.await(numbered("a") + numbered("b") + "c d")
						assert.NotContains(t, r.logged(), repeatWarning)
					}
					cases.Go(func() { t.Run(state+" "+path, test) })
				}
			}
		})
	}
}

func TestFollowRemembersAFolderThatIsAwayAtAStart(t *testing.T) {
	r := following(t, lines.Options{}, "in/*.log")
	r.mkdir("in")
	r.add("in/a.log", "a\n")
	r.start()
	r.await("a")
	r.stop()
	r.rename("in", "away")
	r.start()
	r.awaitCondition(health.Missing, "the folder "+r.path("in")+" is not there")
	outlast()
	r.stop()
	r.rename("away", "in")
	r.add("in/a.log", "b\n")
	r.start()
	r.await("a b")
	r.awaitHealth()
}

func TestFollowTakesAnInodeWithOtherTextForANewFile(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	r.add("monday.log", numbered("a"))
	r.start()
	r.await(numbered("a"))
	r.stop()
	r.rename("monday.log", "tuesday.log")
	r.write("tuesday.log", numbered("bb"))
	r.start()
	r.await(numbered("a") + numbered("bb"))
}

func TestFollowNeverReadsAnArchiveAsText(t *testing.T) {
	r := following(t, lines.Options{}, "app*")
	r.add("app.log", "a\n")
	r.start()
	r.await("a")
	r.stop()
	r.write("app.log.1.lz4", "\x04\x22\x4d\x18a\n")
	r.write("app.log.2", string(compression.Append(".gz", nil, []byte("a\n"))))
	r.write("app.log", "b\n")
	r.start()
	r.awaitLog("a rotated file cannot be read")
	outlast()
	r.await("a b")
}

// stallWithUnreadLines leaves a checkpoint that has all of app.log as seen, and only some as read.
func stallWithUnreadLines(r *rig) (read string) {
	r.add("app.log", numbered("a"))
	r.flow.Lock()
	r.start()
	r.cancel()
	r.flow.Unlock()
	r.stop()
	require.Less(r, len(r.records), 400)
	for _, record := range r.records {
		read += record + "\n"
	}
	return read
}

func TestFollowRefusesToLoseLines(t *testing.T) {
	const advice = "-drop-state lines.lost"
	t.Run("until the file is put back", func(t *testing.T) {
		r := following(t, lines.Options{}, "app.log")
		stallWithUnreadLines(r)
		r.remove("app.log")
		require.ErrorContains(t, r.tryStart(), advice)
		r.write("app.log.1", numbered("a"))
		r.write("app.log", "b\n")
		r.start()
		r.await(numbered("a") + "b")
	})
	t.Run("until the loss is accepted", func(t *testing.T) {
		r := following(t, lines.Options{}, "app.log")
		read := stallWithUnreadLines(r)
		r.remove("app.log")
		r.acceptLoss = true
		r.start()
		r.awaitLog("going on without the unread lines")
		r.write("app.log", "b\n")
		r.await(read + "b")
		outlast()
		r.stop()
		r.acceptLoss = false
		r.start()
		r.add("app.log", "c\n")
		r.await(read + "b c")
	})
	t.Run("that are truncated away under a stalled run", func(t *testing.T) {
		r := following(t, lines.Options{}, "app.log")
		r.add("app.log", "a\n")
		r.start()
		r.await("a")
		r.flow.Lock()
		for range 100 {
			r.add("app.log", numbered("b"))
		}
		r.until("lag", func() bool { return r.lag() > int64(90*len(numbered("b"))) })
		r.write("app.log", "c\n")
		r.flow.Unlock()
		r.until("an error", func() bool { return r.err != nil })
		r.stop()
		require.ErrorContains(t, r.err, advice)
		assert.NotContains(t, r.records, "c")
	})
}

func TestFollowResumesBookmarksOfTheFirstFormat(t *testing.T) {
	// The release saved these after two lines of "a\nb\nhal". Their paths are relative.
	saved := map[string]string{
		"app.log#1":    "\x06follow\x02\aapp.log\xac\x89\xc6\t\x80\x80\xd0\xe2ƿΗ/\x0e\aa\nb\nhal\aa\nb\nhal\x00\b\b\x04\x96짪\n\x00",
		"absent.log#2": "\x06follow\x04\nabsent.log\x00\xe2\xfd˔\x8e\x92\xb0\xf61\x00\x00\x00\x00\x00",
	}
	for name, files := range map[string]map[string]string{
		"grown":   {"app.log": "a\nb\nhalf\nc\n"},
		"rotated": {"app.log.1": "a\nb\nhalf\n", "app.log": "c\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := followingNow(t)
			t.Chdir(r.dir)
			r.source.Paths = []string{"app.log", "absent.log"}
			for partition, position := range saved {
				r.positions[partition] = []byte(position)
			}
			for name, text := range files {
				r.write(name, text)
			}
			r.start()
			r.await("half c")
			r.add("absent.log", "d\n")
			r.await("half c d")
			r.stop()
			r.add("app.log", "e\n")
			r.start()
			r.await("half c d e")
		})
	}
}
