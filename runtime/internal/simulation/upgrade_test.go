package simulation

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk/memdisk"
	"github.com/streamgen-dev/streamgen/runtime/internal/simulation/busy"
	"github.com/streamgen-dev/streamgen/runtime/internal/simulation/count"
	"github.com/streamgen-dev/streamgen/runtime/internal/simulation/pace"
)

// The test does what the refusal says, after which the new nodes are accepted.
func TestNewNodesMustWaitForSlowWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rows = 200
		var in, want strings.Builder
		for i := range rows {
			fmt.Fprintf(&in, "%d,7,x\n", i)
			fmt.Fprintf(&want, "%d,7,x,%d\n", i, i+1)
		}
		w := &world{t: t, disk: memdisk.New(0)}
		w.must(w.disk.MkdirAll("in", 0o777))
		w.must(w.disk.WriteFile("in/a.csv", []byte("id,key,note\n"+in.String())))
		w.must(w.disk.WriteFile("table.csv", []byte("part,version\n")))
		runFor := func(d time.Duration, p *runtime.Pipeline) error {
			process := w.disk.Start()
			defer process.Kill()
			ctx, cancel := context.WithTimeout(disk.With(t.Context(), process), d)
			defer cancel()
			return p.Run(ctx, runtime.WithCheckpointDir(w.checkpointDir()), runtime.WithBlockSize(64<<10), runtime.WithLogger(slog.New(slog.DiscardHandler)))
		}
		pace.Set(time.Second)
		defer pace.Set(0)
		require.NoError(t, runFor(5*time.Second, count.NewPipeline()))

		err := runFor(time.Second, busy.NewPipeline())
		require.ErrorContains(t, err, "it was taken in the middle of slow work")
		require.ErrorContains(t, err, "run the earlier build until that work is done and stop it")

		require.NoError(t, runFor(rows*time.Second, count.NewPipeline()))
		require.NoError(t, runFor(time.Second, busy.NewPipeline()))
		require.Equal(t, "id,key,note,nth\n"+want.String(), string(w.read("out/rows.csv")))
	})
}
