//go:build unix

package follow

import (
	"fmt"
	"io/fs"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

const repeatWarning = `level=WARN msg="the file does not begin with what had been read of it`

// long reaches well past a fingerprint's opening, and so does its first half.
var long, halfOfLong = numbered("a") + numbered("b") + numbered("c") + numbered("d") + numbered("e"), numbered("a") + numbered("b") + numbered("c")

func havingRead(t *testing.T, text string) *rig {
	r := following(t, lines.Options{}, "app.log")
	r.Append("app.log", text)
	r.age("app.log", time.Minute)
	r.Start()
	r.Await(text)
	return r
}

func TestFollowWarnsThatAnEditRepeatsRows(t *testing.T) {
	t.Parallel()
	for name, edited := range map[string]string{
		"first line":   "x" + long,
		"changed line": strings.Replace(long, "e390", "x390", 1),
		"deleted line": strings.Replace(long, "d200\n", "", 1),
	} {
		t.Run(name, func(t *testing.T) {
			r := havingRead(t, long)
			r.replace("app.log", edited)
			r.Await(long + edited)
			r.AwaitLog(repeatWarning)
		})
	}
}

func TestFollowWaitsForAShorterCopyToGrowBack(t *testing.T) {
	t.Parallel()
	for name, shorten := range map[string]func(r *rig){
		"renamed over": func(r *rig) { r.replace("app.log", halfOfLong) },
		"in place":     func(r *rig) { r.WriteFile("app.log", halfOfLong) },
		"stopped":      func(r *rig) { r.Stop(); r.replace("app.log", halfOfLong); r.Start() },
	} {
		t.Run(name, func(t *testing.T) {
			r := havingRead(t, long)
			shorten(r)
			r.AwaitCondition(health.Waiting, "until it has grown back")
			outlast()
			r.Append("app.log", long[len(halfOfLong):]+"z\n")
			r.Await(long + "z")
			r.AwaitHealth()
			assert.NotContains(t, r.Logged(), repeatWarning)
		})
	}
}

func TestFollowReadsAShorterCopyThatGetsOtherLines(t *testing.T) {
	t.Parallel()
	for name, then := range map[string]func(r *rig){
		"once it is rotated": func(r *rig) { r.Rename("app.log", "app.log.1"); r.WriteFile("app.log", "") },
		"when told to":       func(r *rig) { r.Stop(); r.AcceptLoss = true; r.Start() },
	} {
		t.Run(name, func(t *testing.T) {
			r := havingRead(t, long)
			r.WriteFile("app.log", halfOfLong+"z\n")
			r.AwaitCondition(health.Waiting, "-drop-state lines.lost")
			then(r)
			r.Await(long + halfOfLong + "z")
			r.AwaitLog(repeatWarning)
		})
	}
	t.Run("at once if the earlier file is still open", func(t *testing.T) {
		r := havingRead(t, long)
		r.replace("app.log", halfOfLong)
		r.AwaitCondition(health.Waiting, "until it has grown back")
		outlast()
		r.Append("app.log", "z\n")
		r.Await(long + halfOfLong + "z")
	})
}

// A hookedDisk calls a function before it opens a file.
type hookedDisk struct {
	disk.FS
	beforeOpen func()
}

func (d hookedDisk) OpenFile(name string, flag int, perm fs.FileMode) (disk.File, error) {
	d.beforeOpen()
	return d.FS.OpenFile(name, flag, perm)
}

func TestFollowLetsAShorterCopyGrowBackAtAnyStepOfAScan(t *testing.T) {
	t.Parallel()
	for step := range int64(3) {
		t.Run(fmt.Sprint(step), func(t *testing.T) {
			r := havingRead(t, long)
			r.Stop()
			r.replace("app.log", halfOfLong)
			var opens atomic.Int64
			opens.Store(math.MinInt64)
			r.Disk = hookedDisk{disk.OS, func() {
				if opens.Add(1) == step+1 {
					r.Append("app.log", long[len(halfOfLong):]+"z\n")
				}
			}}
			r.Start()
			r.AwaitCondition(health.Waiting, "until it has grown back")
			outlast()
			opens.Store(0)
			r.Await(long + "z")
		})
	}
}
