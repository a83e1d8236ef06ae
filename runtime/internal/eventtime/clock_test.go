package eventtime

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

// A rig drives a clock in whole minutes.
type rig struct {
	*Clock
	t          *testing.T
	rules      Rules
	wall       order.Instant
	wakeAt     order.Instant
	partitions uint64
}

func newRig(t *testing.T, rules Rules) *rig {
	rules.MaxAhead = time.Hour
	r := &rig{Clock: NewClock(), t: t, rules: rules, wall: minute(1000)}
	r.Capped = rules.Live
	return r
}

func (r *rig) add(role Role) *Partition {
	r.partitions++
	p := &Partition{Rules: &r.rules, Place: r.partitions << order.LineBits, Waits: r.rules.Live}
	r.become(p, role)
	return p
}

func (r *rig) become(p *Partition, role Role) {
	r.Cast(p, role, false, r.wall)
	r.wait(0)
}

func (r *rig) wait(d time.Duration) {
	r.wall = r.wall.Plus(d)
	r.wakeAt = r.Advance(r.wall, r.rules.Live)
}

// read returns the position of the last record.
func (r *rig) read(p *Partition, minutes ...int) order.Position {
	var positions []order.Position
	for _, n := range minutes {
		positions = append(positions, order.Position{Time: minute(n), Place: p.Place})
	}
	_, _, refusal := r.Stamp(p, positions, r.wall)
	require.Equal(r.t, OnTime, refusal)
	r.become(p, HoldsTime)
	return positions[len(positions)-1]
}

func TestTheSlowestPartitionHoldsTime(t *testing.T) {
	r := newRig(t, Rules{MaxDelay: 2 * time.Minute})
	a, b := r.add(HoldsTime), r.add(HoldsTime)
	r.read(a, 30, 31)
	assert.Equal(t, order.BeforeTime, r.Now())
	r.read(b, 10, 12)
	assert.Equal(t, minute(10), r.Now())
	r.become(b, Ended)
	assert.Equal(t, minute(29), r.Now())
	r.become(a, Ended)
	assert.Equal(t, order.Last, r.Horizon)
	assert.Equal(t, minute(31), r.Now())
}

func TestAnIdlePartitionHoldsNothingBack(t *testing.T) {
	r := newRig(t, Rules{Live: true, MaxDelay: 2 * time.Minute})
	a, b := r.add(HoldsTime), r.add(HoldsTime)
	r.read(a, 30, 31)
	r.read(b, 10, 11)
	r.become(b, Idle)
	assert.Equal(t, minute(29), r.Now())

	behind := r.read(b, 12)
	assert.Equal(t, order.Position{Time: minute(29), Place: b.Place, Own: minute(12)}, behind, "it is passed on, although late records are not")

	r.become(a, Idle)
	r.become(b, Idle)
	assert.Equal(t, minute(31), r.Now(), "all held records are passed on")
	assert.Equal(t, order.Never, r.wakeAt)
}

func TestAdvanceWhenIdleGoesAtThePaceOfTheWallClock(t *testing.T) {
	r := newRig(t, Rules{Live: true})
	r.AdvanceWhenIdle = true
	p := r.add(HoldsTime)
	r.read(p, 10, 11)
	r.become(p, Idle)
	assert.Equal(t, r.wall.Plus(idleTick), r.wakeAt)
	r.wait(5 * time.Minute)
	assert.Equal(t, minute(16), r.Now())
}

func TestABroadcastBacklogStopsTime(t *testing.T) {
	r := newRig(t, Rules{Live: true})
	rules, main := r.add(CatchingUp), r.add(HoldsTime)
	r.read(main, 10, 11)
	assert.Equal(t, order.BeforeTime, r.Now())
	r.become(rules, FollowsTime)
	assert.Equal(t, minute(11), r.Now())
}

func TestARecordAheadOfTheWallClockWaitsForIt(t *testing.T) {
	r := newRig(t, Rules{Live: true})
	r.read(r.add(HoldsTime), 998, 999, 1005)
	assert.Equal(t, minute(999), r.Now())
	assert.Equal(t, minute(1005), r.wakeAt)
	r.wait(5 * time.Minute)
	assert.Equal(t, minute(1005), r.Now())
}

func TestAnInstantWithLateRecordsEndsIfTimeStandsStill(t *testing.T) {
	r := newRig(t, Rules{Live: true, AcceptLate: true})
	r.read(r.add(HoldsTime), 20, 21, 5)
	r.wait(0)
	assert.Equal(t, minute(21), r.Now())
	assert.Equal(t, r.wall.Plus(lateResultsWait), r.wakeAt)
	r.wait(lateResultsWait)
	assert.Equal(t, minute(21)+1, r.Now())
}

func TestStampStopsAtARefusedRecord(t *testing.T) {
	for want, bad := range map[Verdict]order.Instant{Late: minute(5), InTheFuture: minute(2000), OutOfRange: 0} {
		r := newRig(t, Rules{Live: true})
		taken, _, refusal := r.Stamp(r.add(HoldsTime), []order.Position{{Time: minute(20)}, {Time: minute(21)}, {Time: bad}, {Time: minute(22)}}, r.wall)
		assert.Equal(t, 2, taken)
		assert.Equal(t, want, refusal)
	}
}
