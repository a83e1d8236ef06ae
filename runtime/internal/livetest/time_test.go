//go:build unix

package livetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimersAndExpiryWhileInputIsQuiet(t *testing.T) {
	s := newSite(t, "alarm")
	app := s.start("-metrics-addr", "127.0.0.1:0")
	s.awaitLog("events.csv is not there, and is waited for")
	s.add("events.csv", "key,after_ms\nk,300\nforgotten,0\n")
	s.await("stdout", "k,set\nforgotten,set\nk,expired\n")
	s.eventually(func(c *assert.CollectT) { assert.Regexp(c, `streamgen_state_keys\{.*\} 0\n`, s.metrics()) })

	s.add("events.csv", "tomorrow,86400000\n")
	s.await("stdout", "k,set\nforgotten,set\nk,expired\ntomorrow,set\n")
	app.stop()
	assert.NotContains(t, s.read("stdout"), "tomorrow,expired", "stopping fires no timers")
}

func TestEventTime(t *testing.T) {
	for name, args := range map[string][]string{"missing file": nil, "silent pipe": {"-source", "sparse=-"}} {
		t.Run("idle_after passes over a "+name, func(t *testing.T) {
			s := newSite(t, "timed")
			s.add("rules.csv", "10,old\n25,new\n")
			s.add("steady.csv", "10\n20\n30\n")
			app := s.start(args...)
			want := "10,rule\n10,old\n20,old\n25,rule\n30,new\n"
			s.await("stdout", want)

			// A rule whose time has passed takes effect at once.
			s.add("rules.csv", "26,newer\n")
			want += "26,rule\n"
			s.await("stdout", want)

			// The rotated file still matches the glob, but no longer holds time back.
			s.add("steady.csv", "40\n")
			s.rename("steady.csv", "steady.csv.1")
			s.add("steady.csv", "50\n")
			want += "40,newer\n50,newer\n"
			s.await("stdout", want)
			app.stop()

			s.add("steady.csv", "60\n")
			app = s.start(args...)
			s.await("stdout", want+"60,newer\n")
			app.stop()
		})
	}
}

func TestHeldBackRecordsOutliveARestart(t *testing.T) {
	s := newSite(t, "timed")
	s.add("rules.csv", "1,r\n")
	s.add("steady.csv", "10\n")
	s.add("sparse.csv", "5\n20\n")
	app := s.start()
	s.await("stdout", "1,rule\n5,r\n10,r\n")
	app.stop()
	s.add("steady.csv", "15\n30\n")
	app = s.start()
	s.await("stdout", "1,rule\n5,r\n10,r\n15,r\n20,r\n30,r\n")
	app.stop()
}

func TestExpiryOnStandardInput(t *testing.T) {
	s := newSite(t, "piped")
	app := s.start("-metrics-addr", "127.0.0.1:0")
	app.send("a\na\nb\n")
	s.await("stdout", "a\nb\n")
	s.eventually(func(c *assert.CollectT) { assert.Regexp(c, `streamgen_state_keys\{.*\} 0\n`, s.metrics()) })
	app.send("a\n")
	s.await("stdout", "a\nb\na\n")
	require.NoError(t, app.stdin.Close())
	app.exits(0)
}

func TestRejectsThatAreReadDoNotWaitForEventTime(t *testing.T) {
	s := newSite(t, "timed")
	s.add("rules.csv", "1,r\n")
	s.add("steady.csv", "10\n20\nx\n")
	app := s.start()
	s.eventually(func(c *assert.CollectT) { assert.Contains(c, s.read("bad.jsonl"), `"raw":"x"`) })
	assert.NotContains(t, s.read("stdout"), "20", "the rules hold time back")
	app.stop()
}
