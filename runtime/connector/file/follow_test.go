//go:build unix

package file

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func following(t *testing.T, options lines.Options, paths ...string) *rig {
	t.Parallel()
	r := newRig(t, options, paths...)
	r.source.Follow = true
	return r
}

// followingNow is following for a test that is not parallel.
func followingNow(t *testing.T, paths ...string) *rig {
	r := newRig(t, lines.Options{}, paths...)
	r.source.Follow = true
	return r
}

// eachPath tests with a path that rotated files do not match, and with one that they do.
func eachPath(t *testing.T, test func(r *rig)) {
	t.Parallel()
	for _, path := range []string{"app.log", "app*"} {
		t.Run(path, func(t *testing.T) { test(following(t, lines.Options{}, path)) })
	}
}

func (r *rig) age(name string, by time.Duration) {
	require.NoError(r, os.Chtimes(r.path(name), time.Time{}, time.Now().Add(-by)))
}

func (r *rig) awaitPartitions(n int) {
	r.Helper()
	r.until("partitions", func() bool { return r.open == n && len(r.positions) == n })
}

func TestFollowWaitsForWhatIsHalfWritten(t *testing.T) {
	r := following(t, lines.Options{SkipRows: 1, Encoding: simplifiedchinese.GBK}, "logs/app.log")
	r.start()
	require.NoError(t, os.Mkdir(r.path("logs"), 0o777))
	for _, piece := range []string{"", "t", "itle\n", "a\n"} {
		r.add("logs/app.log", piece)
		time.Sleep(2 * pollInterval)
	}
	r.await("a")
	r.add("logs/app.log", "\xd6")
	time.Sleep(2 * pollInterval)
	r.add("logs/app.log", "\xd0\nb")
	r.await("a 中")
	r.awaitCondition(health.Waiting, "not read until it has a line ending")
	r.stop()
	r.add("logs/app.log", "c\n")
	r.start()
	r.await("a 中 bc")
}

func TestFollowFinishesARenamedFile(t *testing.T) {
	eachPath(t, func(r *rig) {
		r.add("app.log", "a\n")
		r.start()
		r.await("a")
		r.rename("app.log", "app.log.1")
		r.add("app.log", "")
		time.Sleep(linger + 3*pollInterval) // a writer may take its time to reopen
		r.add("app.log.1", "b\n")
		r.add("app.log", "c\n")
		r.await("a b c")
		r.stop()
		r.start()
		r.add("app.log", "d\n")
		r.await("a b c d")
	})
}

func TestFollowReleasesDeletedFiles(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	d := r.watchDisk()
	r.add("1.log", numbered("a"))
	r.add("2.log", "b\nunended")
	r.add(".hidden.log", "no\n")
	r.start()
	r.await(numbered("a") + "b")
	r.remove("1.log")
	r.remove("2.log")
	r.await(numbered("a") + "b unended")
	r.until("closed files", func() bool { return d.open.Load() == 0 })
	r.add("3.log", "c\n")
	r.await(numbered("a") + "b unended c")
	r.stop()
	r.remove("3.log")
	r.start()
	r.add("4.log", "d\n")
	r.await(numbered("a") + "b unended c d")
}

func TestFollowRotationsWhileDown(t *testing.T) {
	for name, rotated := range map[string][2]string{
		"numbers":    {"app.log.2", "app.log.1"},
		"dates":      {"app.log-20260101", "app.log-20260102"},
		"within":     {"app-2026-01-01.log", "app-2026-01-02.log"},
		"compressed": {"app.log.2.gz", "app.log.1.gz"},
	} {
		t.Run(name, func(t *testing.T) {
			eachPath(t, func(r *rig) {
				r.add("app.log", numbered("a"))
				r.age("app.log", time.Hour)
				r.start()
				r.await(numbered("a"))
				r.stop()
				for i, text := range []string{"b\n", "c\n"} {
					r.add("app.log", text)
					if compression.Is(rotated[i]) {
						plain, err := os.ReadFile(r.path("app.log"))
						require.NoError(r, err)
						r.write(rotated[i], string(compression.Append(rotated[i], nil, plain)))
						r.remove("app.log")
					} else {
						r.rename("app.log", rotated[i])
					}
					r.age(rotated[i], time.Duration(2-i)*time.Minute)
				}
				r.add("app.log", "d\n")
				r.start()
				r.await(numbered("a") + "b c d")
				r.stop()
				r.start()
				r.add("app.log", "e\n")
				r.await(numbered("a") + "b c d e")
			})
		})
	}
}

func TestFollowFileThatCameAndWentWhileDown(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.add("app.log.2", "older\n")
	r.age("app.log.2", time.Hour)
	r.start()
	r.stop()
	time.Sleep(pollInterval)
	r.add("app.log.1", "a\n")
	r.add("app.log", "b\n")
	r.start()
	r.await("a b")
}

func TestFollowDoesNotRereadAnArchive(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.add("app.log", "a\n")
	r.start()
	r.rename("app.log", "app.log.1")
	r.await("a")
	r.add("app.log.1", "late\n")
	r.write("app.log.1.gz", string(compression.Append(".gz", nil, []byte("a\nlate\n"))))
	r.remove("app.log.1")
	r.await("a late")
	r.stop()
	r.add("app.log", "b\n")
	r.start()
	r.await("a late b")
}

func TestFollowRotationsBetweenScans(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.add("app.log", "a\n")
	r.age("app.log", time.Hour)
	r.start()
	r.await("a")
	r.add("app.log.1", "b\n")
	r.rename("app.log", "app.log.2")
	r.add("app.log", "c\n")
	r.await("a b c")
}

func TestFollowReadsRotatedFilesOldestFirst(t *testing.T) {
	r := following(t, lines.Options{}, "app.log*")
	for i, name := range []string{"app.log", "app.log.1", "app.log.2", "app.log.3.gz"} {
		r.add(name, numbered(name))
		r.age(name, time.Duration(i)*time.Hour)
	}
	r.start()
	r.await(numbered("app.log.2") + numbered("app.log.1") + numbered("app.log"))
}

func TestFollowTruncation(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.add("app.log", "a\nb\nhal")
	r.start()
	r.await("a b")
	r.write("app.log", "c\n")
	r.await("a b c")
	r.awaitLog("in the middle of a line")
	r.write("app.log", numbered("d")) // longer than before, so its size gives nothing away
	r.await("a b c " + numbered("d"))
	r.stop()
	r.write("app.log", numbered("ee"))
	r.start()
	r.await("a b c " + numbered("d") + numbered("ee"))
	r.awaitPartitions(1)
}

func TestFollowCopyTruncate(t *testing.T) {
	t.Run("the copy has more", func(t *testing.T) {
		eachPath(t, func(r *rig) {
			r.add("app.log", numbered("a"))
			r.start()
			r.await(numbered("a"))
			r.stop()
			r.add("app.log.1", numbered("a")+"b\n")
			r.write("app.log", "c\n")
			r.start()
			r.await(numbered("a") + "b c")
		})
	})
	t.Run("the copy has less", func(t *testing.T) {
		eachPath(t, func(r *rig) {
			r.add("app.log", numbered("a"))
			r.start()
			r.add("app.log.1", numbered("a"))
			r.add("app.log", "b\n")
			r.await(numbered("a") + "b")
			r.write("app.log", "c\n")
			r.await(numbered("a") + "b c")
			r.stop()
			r.start()
			time.Sleep(linger + 3*pollInterval)
			r.add("app.log", "d\n")
			r.await(numbered("a") + "b c d")
		})
	})
}

func TestFollowCountsEqualFilesEach(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	r.add("a.log", "same\n")
	r.start()
	r.add("b.log", "same\n")
	r.add("a-1.log", "same\n")
	r.await("same same same")
	r.stop()
	r.start()
	r.add("b.log", "more\n")
	r.await("same same same more")
}

func TestFollowALinkThatMoves(t *testing.T) {
	r := following(t, lines.Options{}, "current")
	r.add("monday", "a\n")
	require.NoError(t, os.Symlink("monday", r.path("current")))
	r.start()
	r.await("a")
	r.stop()
	r.add("monday", "b\n")
	r.add("tuesday", "c\n")
	require.NoError(t, os.Symlink("tuesday", r.path("next")))
	r.rename("next", "current")
	r.start()
	r.await("a b c")
}

func TestFollowRefusals(t *testing.T) {
	t.Run("a table that is missing", func(t *testing.T) {
		r := following(t, lines.Options{}, "rules")
		r.broadcasts = true
		assert.ErrorContains(t, r.tryStart(), "rules: no such file")
	})
	t.Run("a folder", func(t *testing.T) {
		assert.ErrorContains(t, following(t, lines.Options{}, ".").tryStart(), "cannot be followed")
	})
}

func TestFollowReadsAnEditedFileFromItsStart(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.add("app.log", numbered("a"))
	r.age("app.log", time.Minute)
	r.start()
	r.await(numbered("a"))
	r.stop()
	edited := strings.Replace(numbered("a"), "a300", "b300", 1)
	r.write("app.log", edited)
	r.start()
	r.await(numbered("a") + edited)
}

func TestFollowSkipsTheHoleOfAWriterThatDoesNotAppend(t *testing.T) {
	eachPath(t, func(r *rig) {
		writer, err := os.Create(r.path("app.log"))
		require.NoError(r, err)
		defer writer.Close()
		want := ""
		write := func(text string) {
			_, err := writer.WriteString(text)
			require.NoError(r, err)
			want += text
			r.await(want)
		}
		r.start()
		for _, prefix := range []string{"a", "b", "c"} {
			write(numbered(prefix))
			require.NoError(r, writer.Truncate(0))
		}
		write("d\n")
		r.stop()
		r.start()
		write("e\n")
	})
}
