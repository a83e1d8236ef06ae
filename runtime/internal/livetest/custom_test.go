//go:build unix

package livetest

import (
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCustomSourceThatEnds(t *testing.T) {
	s := newSite(t, "own")
	s.start("-quiet").exits(0)
	assert.Equal(t, "10\n20\n30\n", s.read("stdout"))
	assert.Regexp(t, "^source opened\nsource closed\nsink closed: written=3 ", s.read("stderr"))
}

func TestCustomSourceResumes(t *testing.T) {
	s := newSite(t, "own")
	app := s.start("-then", "wait", "-checkpoint-interval", "1h")
	s.await("stdout", "10\n20\n30\n") // only a Flush for idleness can have shown these
	app.stop()
	assert.Contains(t, s.read("stderr"), "source closed")

	app = s.start("-then", "wait", "-last", "4")
	s.await("stdout", "10\n20\n30\n40\n")
	app.stop()

	s.start("-last", "9", "-sink-panics-at", "70").exits(1)
	assert.Contains(t, s.read("stderr"), "numbers:7: sink printer: panic: cannot take it\n\tapp/own.(*Printer).Write")
}

func TestCustomSourceThatFails(t *testing.T) {
	for then, message := range map[string]string{
		"fail":  "source numbers: Run: connection lost: EOF",
		"panic": "source numbers: Run: panic: out of numbers\n\tapp/own.(*Numbers).Run",
	} {
		t.Run(then, func(t *testing.T) {
			s := newSite(t, "own")
			s.start("-then", then, "-last", "5000").exits(1)
			assert.Contains(t, s.read("stderr"), message)
			assert.Contains(t, s.read("stderr"), "source closed")
			assert.Contains(t, s.read("stderr"), "written=5000 ")
		})
	}
}

func TestCustomSinkIsFlushedBeforeEachCheckpoint(t *testing.T) {
	s := newSite(t, "own")
	args := []string{"-last", "100000000", "-checkpoint-interval", "1ms", "-block-size", "64"}
	for range 3 {
		seen := len(s.read("stdout"))
		app := s.start(args...)
		s.eventually(func(c *assert.CollectT) { assert.Greater(c, len(s.read("stdout")), seen) })
		app.stop()
	}
	for i, value := range regexp.MustCompile(`\d+`).FindAllString(s.read("stdout"), -1) {
		require.Equal(t, strconv.Itoa((i+1)*10), value)
	}
}

func TestSlowSinkSlowsTheSource(t *testing.T) {
	s := newSite(t, "own")
	s.start("-last", "300000", "-sink-delay", "1ms", "-parallelism", "2").exits(0)
	match := regexp.MustCompile(`written=300000 backlog=(\d+)`).FindStringSubmatch(s.read("stderr"))
	require.NotNil(t, match, s.read("stderr"))
	backlog, err := strconv.Atoi(match[1])
	require.NoError(t, err)
	assert.Less(t, backlog, 30000, "a batch for each worker, and three on their way")
}

func TestStopWhileStarting(t *testing.T) {
	s := newSite(t, "own")
	app := s.start("-open-hangs")
	s.awaitLog("source opened")
	app.stop()
}

func TestOnlyALaterSignalKills(t *testing.T) {
	s := newSite(t, "own")
	app := s.start("-then", "wait", "-close-waits")
	s.await("stdout", "10\n20\n30\n")
	exited := make(chan error)
	go func() { exited <- app.cmd.Wait() }()
	for first := time.Now(); ; {
		_ = app.cmd.Process.Signal(syscall.SIGTERM) // it may have gone just now
		select {
		case err := <-exited:
			require.EqualError(t, err, "signal: terminated")
			assert.GreaterOrEqual(t, time.Since(first), 500*time.Millisecond)
			return
		case <-time.After(time.Millisecond):
		}
	}
}

func TestAnErrorDuringAStopIsReported(t *testing.T) {
	s := newSite(t, "own")
	app := s.start("-then", "wait", "-sink-fails-on-stop")
	s.awaitLog("sink waits")
	require.NoError(t, app.cmd.Process.Signal(syscall.SIGTERM))
	app.exits(1)
	assert.Contains(t, s.read("stderr"), "sink printer: the ledger does not balance")
}
