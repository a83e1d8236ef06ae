//go:build unix

package follow

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/runtime/format/lines"
)

// stoppedAfterReading leaves in/app.log with its a lines read, and a line b that was written since.
func stoppedAfterReading(t *testing.T, path string) *rig {
	r := following(t, lines.Options{}, path)
	r.mkdir("in")
	r.Append("in/old.log", "history\n")
	r.age("in/old.log", time.Minute)
	r.pack("in/old.log", "in/old.log.gz")
	r.Append("in/app.log", numbered("a"))
	r.age("in/app.log", time.Hour)
	r.Start()
	r.Await(numbered("a"))
	r.Stop()
	r.Append("in/app.log", "b\n")
	r.age("in/app.log", 30*time.Minute)
	return r
}

func TestFollowFindsWhatWasPutAwayWhileDown(t *testing.T) {
	t.Parallel()
	for name, putAway := range map[string]func(r *rig){
		"olddir beside the folder": func(r *rig) {
			r.mkdir("archive")
			r.Rename("in/app.log", "archive/app.log.2")
			r.pack("archive/app.log.2", "archive/app.log.2.gz")
			r.Append("archive/app.log.1", "c\n")
		},
		"folder swapped": func(r *rig) {
			r.Rename("in/app.log", "in/app.log.1")
			r.Append("in/app.log", "c\n")
			r.Rename("in", "in.old")
			r.mkdir("in")
		},
		"a new match compressed": func(r *rig) {
			r.pack("in/app.log", "in/app.log.gz")
			r.Append("in/next.log", "c\n")
			r.age("in/next.log", 0) // a write may be dated a tick early, and so before the first run
			r.pack("in/next.log", "in/next.log.gz")
		},
		"a new match rotated": func(r *rig) {
			r.Append("in/next.log-20260301", "c\n")
			r.age("in/next.log-20260301", 0)
		},
		"renamed, then rotated": func(r *rig) {
			r.Append("in/app.log", "c\n")
			r.age("in/app.log", 0)
			r.Rename("in/app.log", "in/done.log.1")
		},
		"renamed, then compressed": func(r *rig) {
			r.Append("in/app.log", "c\n")
			r.age("in/app.log", 0)
			r.pack("in/app.log", "in/done.log.gz")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := stoppedAfterReading(t, "in/*.log")
			putAway(r)
			r.Append("in/today.log", "d\n")
			r.Start()
			r.Await(numbered("a") + "b c d")
			outlast()
			r.Stop()
			r.Append("in/today.log", "e\n")
			r.Start()
			r.Await(numbered("a") + "b c d e")
			assert.NotContains(t, r.Logged(), "WARN")
		})
	}
}

func TestFollowWarnsOfAFileThatItCannotFind(t *testing.T) {
	r := stoppedAfterReading(t, "in/app.log")
	r.mkdir("other")
	r.Append("other/app.log", "another log\n")
	r.Append("other/app.log.1", numbered("a")+"of another log\n")
	r.mkdir("far/away")
	r.Rename("in/app.log", "far/away/app.log.1")
	r.Append("in/app.log", "c\n")
	r.Start()
	r.Await(numbered("a") + "c")
	r.AwaitLog(`level=WARN msg="the file that the last run was reading was not found`)
}
