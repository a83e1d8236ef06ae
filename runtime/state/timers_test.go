package state

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

func TestTimersAreASortedSet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var timers Timers
	want := map[order.Instant]bool{}
	for round, span := range []int{3, 3, 20, 20, 10 * maxChunk, 10 * maxChunk, 10 * maxChunk, 10 * maxChunk} {
		for range 3000 {
			when := order.UnixEpoch + order.Instant(random.IntN(span)-span/2)
			switch choice := random.IntN(10) + 4*(round%2); {
			case choice < 8:
				timers.Add(when)
				want[when] = true
			case choice < 13:
				timers.Delete(when.Time())
				delete(want, when)
			case len(want) > 0:
				first := slices.Min(slices.Collect(maps.Keys(want)))
				require.Equal(t, first, timers.Pop())
				delete(want, first)
			}
			require.Equal(t, len(want) == 0, timers.Empty())
		}
		require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Collect(timers.All()))
	}
}

func TestQueueWakesKeysByTimeThenKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	q := TimerQueue[int, Timers]{Table: new(Table[int, Timers])}
	want := map[order.Instant][]int{}
	popAll := func() {
		due := slices.Min(slices.Collect(maps.Keys(want)))
		require.Equal(t, due, q.Due())
		require.Equal(t, slices.Sorted(slices.Values(want[due])), takeAll(&q))
		delete(want, due)
	}
	for key := range 20_000 {
		due := order.Instant(1 + random.IntN(300))
		q.insert(wakeUp[int]{due, -key})
		want[due] = append(want[due], -key)
		if random.IntN(50) == 0 {
			popAll()
		}
	}
	for len(want) > 0 {
		popAll()
	}
	require.Equal(t, order.Never, q.Due())
	require.LessOrEqual(t, max(cap(q.heap), cap(q.line)), 4096)
}

func TestQueueStaysSmallWhenTimersKeepMovingEarlier(t *testing.T) {
	var table Table[int64, Timers]
	q := TimerQueue[int64, Timers]{Table: &table, Timers: func(t *Timers) *Timers { return t }}
	arm := func(key int64, due order.Instant) {
		timers := &table.Find(HashInt(key), key).Value
		timers.First = due
		q.Arm(key, timers, 0)
	}
	table.Insert(HashInt(1), 1)
	table.Insert(HashInt(2), 2)
	arm(1, 5)
	for due := order.Instant(100_000); due >= 10; due-- {
		arm(2, due)
	}
	require.Less(t, q.len(), 2000)
	require.Equal(t, []int64{1}, takeAll(&q))
	require.Equal(t, order.Instant(10), q.Due())
}

// takeAll removes the keys that are due first.
func takeAll[K cmp.Ordered](q *TimerQueue[K, Timers]) (keys []K) {
	for due := q.Due(); q.Due() == due; q.Take() {
		keys = append(keys, q.Peek(nil, cmp.Compare[K]))
	}
	return keys
}
