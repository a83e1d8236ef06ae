package state

import (
	"bufio"
	"context"
	"fmt"
	"os"
	goruntime "runtime"
	"strings"
	"testing"
	"time"

	"github.com/govalues/decimal"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
)

// prepare moves to a folder in which every source is empty.
func prepare(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, source := range []string{"rules", "table", "texts", "prices", "numbers", "events"} {
		write(t, source, 0, nil)
	}
	heap = 0
}

func write(t *testing.T, source string, rows int, row func(i int) string) {
	f, err := os.Create(source + ".csv")
	require.NoError(t, err)
	w := bufio.NewWriter(f)
	fmt.Fprintln(w, map[string]string{
		"rules": "id,note", "table": "id,note,padding", "texts": "id,note,padding", "prices": "amount,at,day", "events": "key,action,at",
		"numbers": "count",
	}[source])
	for i := range rows {
		fmt.Fprintln(w, row(i))
	}
	require.NoError(t, w.Flush())
	require.NoError(t, f.Close())
}

func run(t *testing.T) error {
	return NewPipeline().Run(t.Context(), runtime.WithParallelism(2), runtime.WithBlockSize(64<<10))
}

func TestStateDoesNotPinInput(t *testing.T) {
	prepare(t)
	padding := strings.Repeat("x", 30_000)
	for _, source := range []string{"table", "texts"} {
		write(t, source, 600, func(i int) string { return fmt.Sprintf("%d,%s%d,%s", i, padding[:i%2*80], i, padding) })
	}
	require.NoError(t, run(t))
	require.Positive(t, heap)
	require.Less(t, heap, 600*len(padding)/3)
}

func TestKeysThatHoldNothingAreFreed(t *testing.T) {
	// The keys take 35 MB if they stay, and the records in flight up to 8 MB.
	const keys, limit = 100_000, 16 << 20
	heapAfter := func(t *testing.T, actions ...string) int {
		prepare(t)
		last := keys * len(actions)
		write(t, "events", last+1, func(i int) string {
			if i == last {
				return fmt.Sprintf("0,measure,%d", i)
			}
			return fmt.Sprintf("%d,%s,%d", i/len(actions), actions[i%len(actions)], i)
		})
		require.NoError(t, run(t))
		require.Positive(t, heap)
		return heap
	}
	for _, actions := range []string{"nothing", "fill empty", "brief", "soon", "arm disarm", "window"} {
		t.Run(actions, func(t *testing.T) { require.Less(t, heapAfter(t, strings.Fields(actions)...), limit) })
	}
	t.Run("but not with a pending timer", func(t *testing.T) { require.Greater(t, heapAfter(t, "arm"), limit) })
}

func TestARecordAllocatesNothing(t *testing.T) {
	const records = 200_000
	allocations := func(rows int) int {
		prepare(t)
		write(t, "rules", 3, func(i int) string { return []string{"a,", "match,", "z,"}[i] })
		write(t, "events", rows, func(i int) string { return fmt.Sprintf("%d,%s,%d", i%50, []string{"match", "window"}[i/50%2], i) })
		var before, after goruntime.MemStats
		goruntime.ReadMemStats(&before)
		require.NoError(t, run(t))
		goruntime.ReadMemStats(&after)
		return int(after.Mallocs - before.Mallocs)
	}
	require.Less(t, allocations(2*records)-allocations(records), records/50)
}

// The key of a "repeat" event is how often its timer is set again.
func TestEndlessTimersFailTheRun(t *testing.T) {
	for name, c := range map[string]struct{ events, want string }{
		"just short of the limit": {"9999,repeat,0", ""},
		"at the limit":            {"10000,repeat,0", "operator actor: key 10000: a timer was set again 10000 times after input ended"},
		"before the end of input": {"20000,repeat,0\n0,nothing,30000000", ""},
		"many that are due":       {"20000,backlog,0\n0,nothing,1000", ""},
		"with no time passing":    {"7,spin,0\n0,nothing,1000", "operator actor: key 7: OnTimer set a timer that was already due 10000 times"},
	} {
		t.Run(name, func(t *testing.T) {
			prepare(t)
			write(t, "events", 1, func(int) string { return c.events })
			if c.want == "" {
				require.NoError(t, run(t))
			} else {
				require.ErrorContains(t, run(t), c.want)
			}
		})
	}
}

func TestTimersInAGapDoNotPileUpTheirOutput(t *testing.T) {
	const keys, ticks = 5, 200_000
	prepare(t)
	write(t, "events", 2*keys, func(i int) string {
		return fmt.Sprintf([]string{"%d,tick,0", "%d,untick,200001"}[i/keys], i%keys)
	})
	onTick = func(tick Event, out *ActorCollector) {
		out.Collect(tick)
		if out.Windowed(tick); tick.Key == 0 && tick.At.UnixMilli() == ticks {
			measure()
		}
	}
	require.NoError(t, run(t))
	require.Positive(t, heap)
	require.Less(t, heap, 25<<20)

	var want strings.Builder
	want.WriteString("key,action,at\n")
	for i := range keys * ticks {
		fmt.Fprintf(&want, "%d,,%d\n", i%keys, 1+i/keys)
	}
	for key := range keys {
		fmt.Fprintf(&want, "%d,,%d\n", key, ticks+1000) // its one session
	}
	got, err := os.ReadFile("acted.csv")
	require.NoError(t, err)
	require.True(t, want.String() == string(got), "the ticks are not all there, in order")
}

func TestCancellingStopsTimersInAGap(t *testing.T) {
	prepare(t)
	write(t, "events", 2, func(i int) string { return []string{"1,tick,0", "1,untick,9000000000000"}[i] })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	onTick = func(Event, *ActorCollector) { cancel() }
	require.ErrorIs(t, NewPipeline().Run(ctx), context.Canceled)
	require.NoFileExists(t, "acted.csv")
}

// A key that re-arms often after the end of input is run ahead of the others, which must not show.
func TestLongLinesOfFinalTimersStayInOrder(t *testing.T) {
	prepare(t)
	write(t, "events", 60, func(i int) string { return fmt.Sprintf("%d,repeat,0", 60-i) })
	require.NoError(t, run(t))
	want := "key,action,at\n"
	for second := 1; second <= 60; second++ {
		for key := second; key <= 60; key++ {
			want += fmt.Sprintf("%d,,%d\n", key, second*1000)
		}
	}
	got, err := os.ReadFile("acted.csv")
	require.NoError(t, err)
	require.Equal(t, want, string(got))
}

func TestEqualValuesAreOneKey(t *testing.T) {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	tokyo := noon.In(time.FixedZone("", 9*3600))
	now := time.Now() // has a monotonic reading
	price := func(amount string, at time.Time) Price {
		return Price{decimal.MustParse(amount), runtime.Some(at), at}
	}
	for name, c := range map[string]struct {
		a, b Price
		same bool
	}{
		"scales":           {price("1.0", noon), price("1.00", noon), true},
		"zeros":            {price("0", noon), price("-0.000", noon), true},
		"zones":            {price("1", noon), price("1", tokyo), true},
		"clock readings":   {price("1", now), price("1", now.Round(0)), true},
		"nulls":            {Price{}, Price{At: runtime.Null[time.Time]{V: noon}}, true},
		"null is not zero": {Price{}, Price{At: runtime.Some(time.Time{})}, false},
		"tens":             {price("1.0", noon), price("10", noon), false},
		"signs":            {price("1", noon), price("-1", noon), false},
		"nanoseconds":      {price("1", noon), price("1", noon.Add(1)), false},
	} {
		t.Run(name, func(t *testing.T) {
			h := NewDistinctHarness(t, &Distinct{})
			h.Process(c.a, c.b, c.a)
			require.Equal(t, []Count{{0}, {map[bool]int64{true: 2}[c.same]}, {2}}, h.Output())
		})
	}
}
