//go:build unix

package livetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s site) checkpoints() []string {
	names, err := filepath.Glob(s.path(s.pipeline + ".checkpoints/*.ckpt"))
	require.NoError(s, err)
	return names
}

// Each folder is what a killed run of an earlier build left, with a window open and rows since its checkpoint.
func TestStoredLiveRunsResume(t *testing.T) {
	for _, stored := range []string{"format1-live", "format2-live"} {
		t.Run(stored, func(t *testing.T) {
			s := newSite(t, "minutes")
			require.NoError(t, os.CopyFS(s.dir, os.DirFS("../../../testdata/checkpoints/"+stored)))
			s.add("events.csv", "190\n240\n")
			app := s.start()
			s.await("out.csv", "60,2,false\n120,2,false\n180,2,false\n")
			app.stop()
			assert.Contains(t, s.read("stderr"), "resuming from a checkpoint")
		})
	}
}

func TestDamagedCheckpoints(t *testing.T) {
	s := newTally(t)
	s.add("app.log", "a 1\n")
	app := s.start()
	s.await("out.csv", "1,Ann,1\n")
	app.stop()

	require.NoError(t, os.Truncate(s.checkpoints()[1], 40))
	s.add("app.log", "a 2\n")
	app = s.start()
	s.awaitLog("the newest checkpoint is damaged")
	s.await("out.csv", "1,Ann,1\n2,Ann,2\n")
	app.stop()

	for _, name := range s.checkpoints() {
		require.NoError(t, os.Truncate(name, 0))
	}
	s.start().exits(1)
	assert.Contains(t, s.read("stderr"), "no checkpoint can be read")
	assert.Equal(t, "1,Ann,1\n2,Ann,2\n", s.read("out.csv"))
}

func TestCheckpointThatCannotBeWritten(t *testing.T) {
	s := newTally(t)
	s.add("app.log", "a 1\n")
	app := s.start("-checkpoint-interval", "1h")
	s.await("out.csv", "1,Ann,1\n")
	require.NoError(t, os.Mkdir(s.path("tally.checkpoints/checkpoint.partial"), 0o777))
	require.NoError(t, app.cmd.Process.Signal(os.Interrupt))
	app.exits(1)
	assert.Contains(t, s.read("stderr"), "cannot save a checkpoint")

	s.add("app.log", "a 2\n")
	app = s.start()
	s.await("out.csv", "1,Ann,1\n2,Ann,2\n")
	app.stop()
}

func TestDropStateOfAnUnknownName(t *testing.T) {
	s := newTally(t)
	s.add("app.log", "a 1\n")
	app := s.start()
	s.await("out.csv", "1,Ann,1\n")
	app.stop()
	s.add("app.log", "a 2\n")
	app = s.start("-drop-state", "conter")
	s.await("out.csv", "1,Ann,1\n2,Ann,2\n")
	app.stop()
	assert.Regexp(t, "drops nothing.*conter", s.read("stderr"))
}

func TestMalformedMetricsAddress(t *testing.T) {
	s := newTally(t)
	for _, address := range []string{"9464", "localhost", "localhost:", "localhost:70000", "http://localhost:9464", "localhost:9464/metrics"} {
		s.start("-metrics-addr", address).exits(2)
		assert.Contains(t, s.read("stderr"), `"`+address+`", but must be HOST:PORT`)
	}
	assert.NoFileExists(t, s.path("out.csv"))
}

func TestATableIsDroppedAfterTheJournalIsReplayed(t *testing.T) {
	s := newTally(t)
	s.add("app.log", "a 1\n")
	args := []string{"-checkpoint-interval", "1h"}
	app := s.start(args...)
	s.await("out.csv", "1,Ann,1\n")
	app.stop()
	s.add("app.log", "a 2\n")
	app = s.start(args...)
	s.await("out.csv", "1,Ann,1\n2,Ann,2\n")
	app.kill()

	// Standard output gets the journal's rows again, and so shows the table that they meet.
	s.add("app.log", "b 3\n")
	app = s.start("-drop-state", "names", "-drop-state", "out", "-sink", "out=-")
	s.await("stdout", "2,Ann,2\n3,Bob,1\n")
	app.stop()
}
