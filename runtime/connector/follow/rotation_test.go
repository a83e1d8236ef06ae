//go:build unix

package follow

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

	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func (r *rig) read(name string) string {
	text, err := os.ReadFile(r.Path(name))
	require.NoError(r, err)
	return string(text)
}

func (r *rig) mkdir(name string) { require.NoError(r, os.MkdirAll(r.Path(name), 0o777)) }

// replace gives a name a new inode, as rsync and sed -i do.
func (r *rig) replace(name, text string) {
	temporary := filepath.Join(filepath.Dir(name), ".next")
	r.WriteFile(temporary, text)
	r.Rename(temporary, name)
}

// pack compresses a file by the extension of its new name, and keeps its time, as gzip does.
func (r *rig) pack(from, to string) {
	info, err := os.Stat(r.Path(from))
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
	r.WriteFile(to, packed.String())
	require.NoError(r, os.Chtimes(r.Path(to), time.Time{}, info.ModTime()))
	r.Remove(from)
}

// outlast waits until no change is taken for half of a rotation any more.
func outlast() { time.Sleep(rotationGrace + 5*pollInterval) }

// rotations are what may befall in/app.log. None adds a line, and each leaves the path free to append to.
var rotations = map[string]func(r *rig){
	"rsync": func(r *rig) { r.replace("in/app.log", r.read("in/app.log")) },
	"sed -i.bak": func(r *rig) {
		r.WriteFile("in/sedAb12Cd", r.read("in/app.log"))
		r.Rename("in/app.log", "in/app.log.bak")
		r.Rename("in/sedAb12Cd", "in/app.log")
	},
	"written again in place": func(r *rig) {
		text := r.read("in/app.log")
		r.WriteFile("in/app.log", text[:100])
		time.Sleep(2 * pollInterval)
		r.Append("in/app.log", text[100:])
	},
	"deleted and put back": func(r *rig) {
		text := r.read("in/app.log")
		r.Remove("in/app.log")
		r.WriteFile("in/app.log", text)
	},
	"folder away": func(r *rig) {
		r.Rename("in", "away")
		outlast()
		r.Rename("away", "in")
	},
	"create": func(r *rig) { r.Rename("in/app.log", "in/app.log.1") },
	"copy":   func(r *rig) { r.WriteFile("in/app.log.1", r.read("in/app.log")) },
	"copytruncate": func(r *rig) {
		r.WriteFile("in/app.log.1", r.read("in/app.log"))
		r.WriteFile("in/app.log", "")
	},
	"olddir": func(r *rig) {
		r.mkdir("in/old/2026")
		r.Rename("in/app.log", "in/old/2026/app.log.1")
	},
	"olddir and copytruncate": func(r *rig) {
		r.mkdir("in/old")
		r.WriteFile("in/old/app.log.1", r.read("in/app.log"))
		r.WriteFile("in/app.log", "")
	},
	"addextension": func(r *rig) { r.Rename("in/app.log", "in/app.log.1.old") },
	"extension and copytruncate": func(r *rig) {
		r.WriteFile("in/app.1.log", r.read("in/app.log"))
		r.WriteFile("in/app.log", "")
	},
	// The next app.log tends to get the inode that compressing frees.
	"compress": func(r *rig) {
		r.Rename("in/app.log", "in/app.log.1")
		r.pack("in/app.log.1", "in/app.log.1.gz")
	},
	"compress with xz": func(r *rig) {
		r.Rename("in/app.log", "in/app.log.1")
		r.pack("in/app.log.1", "in/app.log.1.xz")
	},
	"compress with zstd into olddir": func(r *rig) {
		r.mkdir("in/old")
		r.Rename("in/app.log", "in/old/app.log-20260101")
		r.pack("in/old/app.log-20260101", "in/old/app.log-20260101.zst")
	},
}

func TestFollowReadsEachLineOnceThroughAnyRotation(t *testing.T) {
	// Each returns what ends it.
	states := map[string]func(r *rig) func(){
		"running": func(*rig) func() { return func() {} },
		"stopped": func(r *rig) func() { r.Stop(); return r.Start },
		"stalled": func(r *rig) func() { r.Flow.Lock(); return r.Flow.Unlock },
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
						r := newRig(t, lines.Options{}, "in/"+path)
						r.mkdir("in")
						r.Append("in/app.log", numbered("a"))
						r.Start()
						r.Await(numbered("a"))
						leave := enter(r)
						r.Append("in/app.log", numbered("b"))
						rotate(r)
						r.Append("in/app.log", "c\n")
						leave()
						r.Await(numbered("a") + numbered("b") + "c")
						outlast()
						r.Stop()
						r.Start()
						r.Append("in/app.log", "d\n")
						r.Await(numbered("a") + numbered("b") + "c d")
						assert.NotContains(t, r.Logged(), repeatWarning)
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
	r.Append("in/a.log", "a\n")
	r.Start()
	r.Await("a")
	r.Stop()
	r.Rename("in", "away")
	r.Start()
	r.AwaitCondition(health.Missing, "the folder "+r.Path("in")+" is not there")
	outlast()
	r.Stop()
	r.Rename("away", "in")
	r.Append("in/a.log", "b\n")
	r.Start()
	r.Await("a b")
	r.AwaitHealth()
}

func TestFollowTakesAnInodeWithOtherTextForANewFile(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	r.Append("monday.log", numbered("a"))
	r.Start()
	r.Await(numbered("a"))
	r.Stop()
	r.Rename("monday.log", "tuesday.log")
	r.WriteFile("tuesday.log", numbered("bb"))
	r.Start()
	r.Await(numbered("a") + numbered("bb"))
}

func TestFollowNeverReadsAnArchiveAsText(t *testing.T) {
	r := following(t, lines.Options{}, "app*")
	r.Append("app.log", "a\n")
	r.Start()
	r.Await("a")
	r.Stop()
	r.WriteFile("app.log.1.lz4", "\x04\x22\x4d\x18a\n")
	r.WriteFile("app.log.2", string(compression.Append(".gz", nil, []byte("a\n"))))
	r.WriteFile("app.log", "b\n")
	r.Start()
	r.AwaitLog("a rotated file cannot be read")
	outlast()
	r.Await("a b")
}

// stallWithUnreadLines leaves a checkpoint that has all of app.log as seen, and only some as read.
func stallWithUnreadLines(r *rig) (read string) {
	r.Append("app.log", numbered("a"))
	r.Flow.Lock()
	r.Start()
	r.Cancel()
	r.Flow.Unlock()
	r.Stop()
	require.Less(r, len(r.Records), 400)
	for _, record := range r.Records {
		read += record + "\n"
	}
	return read
}

func TestFollowRefusesToLoseLines(t *testing.T) {
	const advice = "-drop-state lines.lost"
	t.Run("until the file is put back", func(t *testing.T) {
		r := following(t, lines.Options{}, "app.log")
		stallWithUnreadLines(r)
		r.Remove("app.log")
		require.ErrorContains(t, r.TryStart(), advice)
		r.WriteFile("app.log.1", numbered("a"))
		r.WriteFile("app.log", "b\n")
		r.Start()
		r.Await(numbered("a") + "b")
	})
	t.Run("until the loss is accepted", func(t *testing.T) {
		r := following(t, lines.Options{}, "app.log")
		read := stallWithUnreadLines(r)
		r.Remove("app.log")
		r.AcceptLoss = true
		r.Start()
		r.AwaitLog("going on without the unread lines")
		r.WriteFile("app.log", "b\n")
		r.Await(read + "b")
		outlast()
		r.Stop()
		r.AcceptLoss = false
		r.Start()
		r.Append("app.log", "c\n")
		r.Await(read + "b c")
	})
	t.Run("that are truncated away under a stalled run", func(t *testing.T) {
		r := following(t, lines.Options{}, "app.log")
		r.Append("app.log", "a\n")
		r.Start()
		r.Await("a")
		r.Flow.Lock()
		for range 100 {
			r.Append("app.log", numbered("b"))
		}
		r.Until("lag", func() bool { return r.lag() > int64(90*len(numbered("b"))) })
		r.WriteFile("app.log", "c\n")
		r.Flow.Unlock()
		r.Until("an error", func() bool { return r.Err != nil })
		r.Stop()
		require.ErrorContains(t, r.Err, advice)
		assert.NotContains(t, r.Records, "c")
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
			r := newRig(t, lines.Options{})
			t.Chdir(r.Dir)
			r.Paths = []string{"app.log", "absent.log"}
			for partition, position := range saved {
				r.Positions[partition] = []byte(position)
			}
			for name, text := range files {
				r.WriteFile(name, text)
			}
			r.Start()
			r.Await("half c")
			r.Append("absent.log", "d\n")
			r.Await("half c d")
			r.Stop()
			r.Append("app.log", "e\n")
			r.Start()
			r.Await("half c d e")
		})
	}
}
