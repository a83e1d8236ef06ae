//go:build unix

package livetest

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// age makes a file look as if it was last written long ago.
func (s site) age(name string) {
	require.NoError(s, os.Chtimes(s.path(name), time.Time{}, time.Now().Add(-48*time.Hour)))
}

func TestARowFromTheFutureCostsOnlyItself(t *testing.T) {
	s := newSite(t, "minutes")
	s.add("events.csv", "60\n70\n7000000000\n80\n120\n")
	app := s.start("-rejects", "rejects.jsonl")
	s.await("out.csv", "60,3,false\n")
	app.stop()
	assert.Regexp(t, `^\{.*"line":3,.*is in the future.*max_ahead.*\}\n$`, s.read("rejects.jsonl"))
}

func TestBadRowsAreNotHeldBack(t *testing.T) {
	s := newSite(t, "minutes")
	s.add("events-quiet.csv", "")
	s.add("events.csv", "60\n70\nsoon\n65\n")
	app := s.start("-rejects", "rejects.jsonl")
	s.eventually(func(c *assert.CollectT) {
		assert.Regexp(c, `"line":3,.*\n.*"line":4,.*is late.*events.csv:2`, s.read("rejects.jsonl"))
	})
	app.stop()
	assert.Empty(t, s.read("out.csv"))
}

func TestARowOfAnIdleFileCountsInItsOwnWindow(t *testing.T) {
	s := newSite(t, "minutes")
	s.add("events-old.csv", "60\n")
	s.age("events-old.csv")
	s.add("events.csv", "70\n130\n190\n")
	app := s.start("-metrics-addr", "127.0.0.1:0")
	s.await("out.csv", "60,2,false\n120,1,false\n")

	s.add("events-old.csv", "80\n90\n200\n")
	s.eventually(func(c *assert.CollectT) { assert.Regexp(c, `streamgen_records_late_total\{.*\} 2\n`, s.metrics()) })
	s.add("events.csv", "200\n")
	s.await("out.csv", "60,2,false\n120,1,false\n60,2,true\n")
	app.stop()
}

func TestWindowsCloseWhileIdle(t *testing.T) {
	s := newSite(t, "ticking")
	s.add("events.csv", "60\n60\n")
	app := s.start()
	s.await("out.csv", "60,2,false\n")
	app.stop()
}

func TestAChangedWindowIsDropped(t *testing.T) {
	s := newSite(t, "sliding")
	s.add("events.csv", "60\n61\n")
	app := s.start()
	s.await("out.csv", "1,1,false\n")
	app.stop()

	s.pipeline = "minutes"
	s.start().exits(1)
	_, advice, _ := strings.Cut(s.read("stderr"), `(-drop-state "`)
	state, _, _ := strings.Cut(advice, `"`)
	s.add("events.csv", "70\n120\n")
	app = s.start("-drop-state", state)
	s.await("out.csv", "1,1,false\n60,1,false\n")
	app.stop()
}

// With so small a block, timers pause after every instant, and a kill comes in the middle of an epoch.
func TestKilledWhileTimersEmit(t *testing.T) {
	s := newSite(t, "sliding")
	var want strings.Builder
	for at := 100; at <= 100_000; at += 100 {
		s.add("events.csv", fmt.Sprintln(at))
		for start := at - 59; start <= at && at < 100_000; start++ {
			fmt.Fprintf(&want, "%d,1,false\n", start)
		}
	}
	for range 10 {
		written := len(s.read("out.csv"))
		app := s.start("-block-size", "2", "-checkpoint-interval", "50ms")
		s.eventually(func(c *assert.CollectT) { assert.GreaterOrEqual(c, len(s.read("out.csv")), min(written+1, want.Len())) })
		app.kill()
	}
	app := s.start()
	s.await("out.csv", want.String())
	app.stop()
}

func TestABacklogBehindEventTimeIsNotHeld(t *testing.T) {
	s := newSite(t, "minutes")
	s.add("events.csv", "6000\n6060\n")
	app := s.start("-metrics-addr", "127.0.0.1:0")
	s.await("out.csv", "6000,1,false\n")
	s.add("events2.csv", strings.Repeat("60\n", 1000))
	s.eventually(func(c *assert.CollectT) {
		assert.Regexp(c, `streamgen_records_in_total\{.*"count".*\} 1002\n`, s.metrics())
	})
	app.stop()
}

func TestRecordsAheadOfTheClockMoveTimeAfterARestart(t *testing.T) {
	s := newSite(t, "timed")
	s.add("rules.csv", "1,r\n")
	soon := time.Now().Unix() + 3
	s.add("steady.csv", fmt.Sprintf("10\n11\n%d\n", soon))
	app := s.start()
	s.awaitLog("starting")
	s.eventually(func(c *assert.CollectT) { assert.Contains(c, s.read("stdout"), "11,r\n") })
	app.stop()

	// A writer that keeps going, with its clock ahead, never lets the file be idle.
	app = s.start()
	s.eventually(func(c *assert.CollectT) {
		s.add("steady.csv", fmt.Sprintln(soon+1800))
		assert.Contains(c, s.read("stdout"), fmt.Sprintf("%d,r\n", soon))
	})
	app.stop()
}

func TestLateResultsComeOutWhileTimeStandsStill(t *testing.T) {
	s := newSite(t, "minutes")
	s.add("events.csv", "6000\n6060\n")
	app := s.start()
	s.await("out.csv", "6000,1,false\n")
	s.add("events2.csv", "60\n")
	s.eventually(func(c *assert.CollectT) {
		s.add("events2.csv", "130\n") // so that it is never idle
		assert.Contains(c, s.read("out.csv"), "\n60,1,true\n")
	})
	app.stop()
}

func TestAChangedWindowIsRefusedAfterACrash(t *testing.T) {
	s := newSite(t, "sliding")
	s.add("events.csv", "60\n61\n")
	app := s.start("-checkpoint-interval", "1h")
	s.await("out.csv", "1,1,false\n")
	app.kill()
	s.pipeline = "minutes"
	s.start().exits(1)
	assert.Contains(t, s.read("stderr"), "which the schema no longer declares")
}
