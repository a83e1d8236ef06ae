//go:build unix

package follow

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/sourcetest"
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func init() {
	pollInterval = 20 * time.Millisecond
	rotationGrace = 400 * time.Millisecond
}

type rig struct{ *sourcetest.Rig }

// newRig is following for a test that is not parallel.
func newRig(t *testing.T, options lines.Options, paths ...string) *rig {
	r := sourcetest.New(t, options, paths...)
	r.Source = func() connector.Source[string] { return Source[string]{Paths: r.Paths, Formats: r.Formats} }
	return &rig{r}
}

func following(t *testing.T, options lines.Options, paths ...string) *rig {
	t.Parallel()
	return newRig(t, options, paths...)
}

// numbered returns lines that are together longer than a fingerprint.
func numbered(prefix string) (text string) {
	for i := range 400 {
		text += fmt.Sprintln(prefix + fmt.Sprint(i))
	}
	return text
}

// eachPath tests with a path that rotated files do not match, and with one that they do.
func eachPath(t *testing.T, test func(r *rig)) {
	t.Parallel()
	for _, path := range []string{"app.log", "app*"} {
		t.Run(path, func(t *testing.T) { test(following(t, lines.Options{}, path)) })
	}
}

func (r *rig) age(name string, by time.Duration) {
	require.NoError(r, os.Chtimes(r.Path(name), time.Time{}, time.Now().Add(-by)))
}

func (r *rig) awaitPartitions(n int) {
	r.Helper()
	r.Until("partitions", func() bool { return r.Open == n && len(r.Positions) == n })
}

func TestFollowWaitsForWhatIsHalfWritten(t *testing.T) {
	r := following(t, lines.Options{SkipRows: 1, Encoding: simplifiedchinese.GBK}, "logs/app.log")
	r.Start()
	require.NoError(t, os.Mkdir(r.Path("logs"), 0o777))
	for _, piece := range []string{"", "t", "itle\n", "a\n"} {
		r.Append("logs/app.log", piece)
		time.Sleep(2 * pollInterval)
	}
	r.Await("a")
	r.Append("logs/app.log", "\xd6")
	time.Sleep(2 * pollInterval)
	r.Append("logs/app.log", "\xd0\nb")
	r.Await("a 中")
	r.AwaitCondition(health.Waiting, "not read until it has a line ending")
	r.Stop()
	r.Append("logs/app.log", "c\n")
	r.Start()
	r.Await("a 中 bc")
}

func TestFollowFinishesARenamedFile(t *testing.T) {
	eachPath(t, func(r *rig) {
		r.Append("app.log", "a\n")
		r.Start()
		r.Await("a")
		r.Rename("app.log", "app.log.1")
		r.Append("app.log", "")
		time.Sleep(rotationGrace + 3*pollInterval) // a writer may take its time to reopen
		r.Append("app.log.1", "b\n")
		r.Append("app.log", "c\n")
		r.Await("a b c")
		r.Stop()
		r.Start()
		r.Append("app.log", "d\n")
		r.Await("a b c d")
	})
}

func TestFollowReleasesDeletedFiles(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	d := r.watchDisk()
	r.Append("1.log", numbered("a"))
	r.Append("2.log", "b\nunended")
	r.Append(".hidden.log", "no\n")
	r.Start()
	r.Await(numbered("a") + "b")
	r.Remove("1.log")
	r.Remove("2.log")
	r.Await(numbered("a") + "b unended")
	r.Until("closed files", func() bool { return d.open.Load() == 0 })
	r.Append("3.log", "c\n")
	r.Await(numbered("a") + "b unended c")
	r.Stop()
	r.Remove("3.log")
	r.Start()
	r.Append("4.log", "d\n")
	r.Await(numbered("a") + "b unended c d")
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
				r.Append("app.log", numbered("a"))
				r.age("app.log", time.Hour)
				r.Start()
				r.Await(numbered("a"))
				r.Stop()
				for i, text := range []string{"b\n", "c\n"} {
					r.Append("app.log", text)
					if compression.Is(rotated[i]) {
						plain, err := os.ReadFile(r.Path("app.log"))
						require.NoError(r, err)
						r.WriteFile(rotated[i], string(compression.Append(rotated[i], nil, plain)))
						r.Remove("app.log")
					} else {
						r.Rename("app.log", rotated[i])
					}
					r.age(rotated[i], time.Duration(2-i)*time.Minute)
				}
				r.Append("app.log", "d\n")
				r.Start()
				r.Await(numbered("a") + "b c d")
				r.Stop()
				r.Start()
				r.Append("app.log", "e\n")
				r.Await(numbered("a") + "b c d e")
			})
		})
	}
}

func TestFollowFileThatCameAndWentWhileDown(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.Append("app.log.2", "older\n")
	r.age("app.log.2", time.Hour)
	r.Start()
	r.Stop()
	time.Sleep(pollInterval)
	r.Append("app.log.1", "a\n")
	r.Append("app.log", "b\n")
	r.Start()
	r.Await("a b")
}

func TestFollowDoesNotRereadAnArchive(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.Append("app.log", "a\n")
	r.Start()
	r.Rename("app.log", "app.log.1")
	r.Await("a")
	r.Append("app.log.1", "late\n")
	r.WriteFile("app.log.1.gz", string(compression.Append(".gz", nil, []byte("a\nlate\n"))))
	r.Remove("app.log.1")
	r.Await("a late")
	r.Stop()
	r.Append("app.log", "b\n")
	r.Start()
	r.Await("a late b")
}

func TestFollowRotationsBetweenScans(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.Append("app.log", "a\n")
	r.age("app.log", time.Hour)
	r.Start()
	r.Await("a")
	r.Append("app.log.1", "b\n")
	r.Rename("app.log", "app.log.2")
	r.Append("app.log", "c\n")
	r.Await("a b c")
}

func TestFollowReadsRotatedFilesOldestFirst(t *testing.T) {
	r := following(t, lines.Options{}, "app.log*")
	for i, name := range []string{"app.log", "app.log.1", "app.log.2", "app.log.3.gz"} {
		r.Append(name, numbered(name))
		r.age(name, time.Duration(i)*time.Hour)
	}
	r.Start()
	r.Await(numbered("app.log.2") + numbered("app.log.1") + numbered("app.log"))
}

func TestFollowTruncation(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.Append("app.log", "a\nb\nhal")
	r.Start()
	r.Await("a b")
	r.WriteFile("app.log", "c\n")
	r.Await("a b c")
	r.AwaitLog("in the middle of a line")
	r.WriteFile("app.log", numbered("d")) // longer than before, so its size gives nothing away
	r.Await("a b c " + numbered("d"))
	r.Stop()
	r.WriteFile("app.log", numbered("ee"))
	r.Start()
	r.Await("a b c " + numbered("d") + numbered("ee"))
	r.awaitPartitions(1)
}

func TestFollowCopyTruncate(t *testing.T) {
	t.Run("the copy has more", func(t *testing.T) {
		eachPath(t, func(r *rig) {
			r.Append("app.log", numbered("a"))
			r.Start()
			r.Await(numbered("a"))
			r.Stop()
			r.Append("app.log.1", numbered("a")+"b\n")
			r.WriteFile("app.log", "c\n")
			r.Start()
			r.Await(numbered("a") + "b c")
		})
	})
	t.Run("the copy has less", func(t *testing.T) {
		eachPath(t, func(r *rig) {
			r.Append("app.log", numbered("a"))
			r.Start()
			r.Append("app.log.1", numbered("a"))
			r.Append("app.log", "b\n")
			r.Await(numbered("a") + "b")
			r.WriteFile("app.log", "c\n")
			r.Await(numbered("a") + "b c")
			r.Stop()
			r.Start()
			time.Sleep(rotationGrace + 3*pollInterval)
			r.Append("app.log", "d\n")
			r.Await(numbered("a") + "b c d")
		})
	})
}

func TestFollowCountsEqualFilesEach(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	r.Append("a.log", "same\n")
	r.Start()
	r.Append("b.log", "same\n")
	r.Append("a-1.log", "same\n")
	r.Await("same same same")
	r.Stop()
	r.Start()
	r.Append("b.log", "more\n")
	r.Await("same same same more")
}

func TestFollowALinkThatMoves(t *testing.T) {
	r := following(t, lines.Options{}, "current")
	r.Append("monday", "a\n")
	require.NoError(t, os.Symlink("monday", r.Path("current")))
	r.Start()
	r.Await("a")
	r.Stop()
	r.Append("monday", "b\n")
	r.Append("tuesday", "c\n")
	require.NoError(t, os.Symlink("tuesday", r.Path("next")))
	r.Rename("next", "current")
	r.Start()
	r.Await("a b c")
}

func TestFollowRefusals(t *testing.T) {
	t.Run("a table that is missing", func(t *testing.T) {
		r := following(t, lines.Options{}, "rules")
		r.Broadcasts = true
		assert.ErrorContains(t, r.TryStart(), "rules: no such file")
	})
	t.Run("a folder", func(t *testing.T) {
		assert.ErrorContains(t, following(t, lines.Options{}, ".").TryStart(), "cannot be followed")
	})
}

func TestFollowReadsAnEditedFileFromItsStart(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.Append("app.log", numbered("a"))
	r.age("app.log", time.Minute)
	r.Start()
	r.Await(numbered("a"))
	r.Stop()
	edited := strings.Replace(numbered("a"), "a300", "b300", 1)
	r.WriteFile("app.log", edited)
	r.Start()
	r.Await(numbered("a") + edited)
}

func TestFollowSkipsTheHoleOfAWriterThatDoesNotAppend(t *testing.T) {
	eachPath(t, func(r *rig) {
		writer, err := os.Create(r.Path("app.log"))
		require.NoError(r, err)
		defer writer.Close()
		want := ""
		write := func(text string) {
			_, err := writer.WriteString(text)
			require.NoError(r, err)
			want += text
			r.Await(want)
		}
		r.Start()
		for _, prefix := range []string{"a", "b", "c"} {
			write(numbered(prefix))
			require.NoError(r, writer.Truncate(0))
		}
		write("d\n")
		r.Stop()
		r.Start()
		write("e\n")
	})
}
