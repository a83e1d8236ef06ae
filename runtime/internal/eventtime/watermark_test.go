package eventtime

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

func minute(n int) order.Instant {
	return order.UnixEpoch + order.Instant(n)*order.Instant(time.Minute)
}

func TestWatermark(t *testing.T) {
	const clock = 10_000
	bounded := Rules{MaxDelay: 2 * time.Minute, MaxAhead: time.Hour}
	live := Rules{MaxDelay: 2 * time.Minute, MaxAhead: time.Hour, Live: true}
	unchecked := Rules{MaxAhead: Never, Live: true}
	leaps := func(n, to int) []int { return slices.Repeat([]int{to}, n) }
	for name, c := range map[string]struct {
		rules   Rules
		minutes []int
		last    Verdict
		latest  int
	}{
		"within max_delay":               {bounded, []int{10, 20, 18}, OnTime, 20},
		"past max_delay":                 {bounded, []int{10, 20, 17}, Late, 20},
		"exactly max_ahead":              {bounded, []int{10, 11, 71}, OnTime, 71},
		"a leap moves nothing":           {bounded, []int{10, 11, 72, 12}, OnTime, 12},
		"a first record leaps":           {bounded, []int{500, 10}, OnTime, 10},
		"a first record does not leap":   {bounded, []int{70, 10}, Late, 70},
		"too few leaps":                  {bounded, slices.Concat([]int{10}, leaps(15, 500), []int{11}), OnTime, 11},
		"leaps that are not in a row":    {bounded, slices.Concat([]int{10}, leaps(15, 500), []int{11, 500}), OnTime, 11},
		"enough leaps, to the earliest":  {bounded, slices.Concat([]int{10}, leaps(8, 900), []int{500}, leaps(7, 900)), OnTime, 500},
		"bounded input has no clock":     {bounded, []int{clock + 500, clock + 501}, OnTime, clock + 501},
		"a live leap to near the clock":  {live, []int{10, 11, clock - 60, clock - 59}, OnTime, clock - 59},
		"one current row in a backlog":   {live, []int{10, 11, clock, 12}, OnTime, 12},
		"a live leap short of the clock": {live, []int{10, 11, clock - 61, clock - 61}, OnTime, 11},
		"ahead of the clock":             {live, []int{clock, clock, clock + 60}, aheadOfClock, clock},
		"far ahead of the clock":         {live, []int{clock, clock, clock + 61}, InTheFuture, clock},
		"max_ahead: never":               {unchecked, []int{10, clock + 500}, OnTime, clock + 500},
	} {
		t.Run(name, func(t *testing.T) {
			var mark Watermark
			var last Verdict
			for _, n := range c.minutes {
				last = mark.observe(stamped{time: minute(n)}, &c.rules, minute(clock))
			}
			assert.Equal(t, c.last, last)
			assert.Equal(t, minute(c.latest), mark.latest.time)
		})
	}
}

func TestALoneLiveRecordDoesNotWaitForASecond(t *testing.T) {
	rules := Rules{MaxAhead: time.Hour, Live: true}
	var mark Watermark
	mark.observe(stamped{time: minute(500)}, &rules, minute(10_000))
	assert.Equal(t, order.BeforeTime, mark.reached(&rules))
	mark.caughtUp(&rules, minute(10_000))
	assert.Equal(t, minute(500), mark.reached(&rules))
	assert.Equal(t, OnTime, mark.observe(stamped{time: minute(10)}, &rules, minute(10_000)), "it may still turn out to have leapt")
}

func TestALeapToThePresentMovesTimeAtTheEndOfInput(t *testing.T) {
	rules := Rules{MaxAhead: time.Hour, Live: true}
	var mark Watermark
	for _, n := range []int{10, 11, 9990} {
		mark.observe(stamped{time: minute(n)}, &rules, minute(10_000))
	}
	mark.caughtUp(&rules, minute(10_000))
	assert.Equal(t, minute(9990), mark.reached(&rules))
}
