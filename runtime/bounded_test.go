package runtime_test

import (
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/example/batch"
)

const sales = 300

// salesFromFiles sets up a folder, and returns what batch writes when files take the place of its custom sources.
func salesFromFiles(t *testing.T) string {
	var shop, web strings.Builder
	web.WriteString("id,at\n")
	for i := 1; i <= sales; i++ {
		fmt.Fprintf(&shop, `{"id":%d,"at":%[1]d}`+"\n", i)
		fmt.Fprintf(&web, "%d,%d\n", 1000+i, i)
	}
	inNewFolder(t, "web.csv", web.String(), "shop.jsonl", shop.String(), "rates.jsonl", `{"id":1,"factor":10}`)
	require.NoError(t, batch.NewPipeline().Run(t.Context(), runtime.WithSource("shop", "shop.jsonl"), runtime.WithSource("rates", "rates.jsonl"), runtime.WithSink("sales", "want.csv")))
	want := read(t, "want.csv")
	require.True(t, strings.HasPrefix(want, "id,at\n10,1\n10010,1\n2,2\n1002,2\n"), want)
	return want
}

func TestBoundedCustomSourceHasThePlaceOfAFile(t *testing.T) {
	want := salesFromFiles(t)
	for _, parallelism := range []int{1, 2, 7} {
		var log strings.Builder
		unevenly := func(id int64) error {
			for range id % 7 * int64(parallelism-1) {
				goruntime.Gosched()
			}
			return nil
		}
		require.NoError(t, batch.NewPipeline().Run(batch.With(t.Context(), batch.Script{Sales: sales, Before: unevenly}), runtime.WithParallelism(parallelism), logTo(&log)))
		assert.Equal(t, want, read(t, "sales.csv"))
		assert.Empty(t, log.String(), "the run is not live")
	}
}

func TestBoundedCustomSourceThatFailsOrIsStoppedPublishesNothing(t *testing.T) {
	salesFromFiles(t)
	ctx, stop := context.WithCancel(t.Context())
	err := batch.NewPipeline().Run(batch.With(ctx, batch.Script{Sales: 1 << 40, Before: func(id int64) error {
		if id == 100 {
			stop()
		}
		return nil
	}}))
	require.ErrorIs(t, err, context.Canceled)

	lost := errors.New("lost")
	require.ErrorIs(t, batch.NewPipeline().Run(batch.With(t.Context(), batch.Script{Sales: 1, Before: func(int64) error { return lost }})), lost)
	assert.NoFileExists(t, "sales.csv")
}

// stopAmidSales leaves a checkpoint that covers some of the shop's sales, but not all.
func stopAmidSales(t *testing.T, page int64, opts ...runtime.Option) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	// Emit waits while the pipeline is busy, so with blocks of one record it has taken nearly all by then.
	err := batch.NewPipeline().Run(batch.With(ctx, batch.Script{Sales: sales, Page: page, Before: func(id int64) error {
		if id == 150 {
			stop()
		}
		return nil
	}}), append(opts, runtime.WithBlockSize(1))...)
	require.ErrorContains(t, err, "run again to resume")
}

func TestBoundedCustomSourceResumesExactlyWithPositionsOrWithout(t *testing.T) {
	want := salesFromFiles(t)
	saved := runtime.WithCheckpointDir("saved")
	for _, page := range []int64{0, 1, 100} {
		stopAmidSales(t, page, saved, silent)
		var summary runtime.Summary
		require.NoError(t, batch.NewPipeline().Run(batch.With(t.Context(), batch.Script{Sales: sales, Page: page}), saved, silent, runtime.WithSummary(&summary)))
		assert.Equal(t, want, read(t, "sales.csv"), "a position every %d", page)
		assert.Less(t, summary.Node("shop").In, int64(sales))
	}

	stopAmidSales(t, 0, saved, silent)
	err := batch.NewPipeline().Run(batch.With(t.Context(), batch.Script{Sales: 10}), saved, silent)
	require.ErrorContains(t, err, "records short of where the checkpoint was taken")
}
