package shop

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/runtime"
)

func second(n int64) time.Time { return time.Unix(n, 0).UTC() }

func TestAHarnessShowsKeysStateAndTimers(t *testing.T) {
	h := NewWatchHarness(t, &Watch{Label: "!"})
	ann := h.State("ann")
	assert.Empty(t, h.Keys())
	assert.Zero(t, ann.Ids().Len())

	h.Process(Line{ID: 1, User: "bob", At: second(0)}, Line{ID: 2, User: "ann", At: second(5), Tags: runtime.ListOf("x")})
	h.AdvanceTo(second(1))
	h.Process(Line{ID: 3, User: "ann", At: second(3), Gift: true})
	assert.Equal(t, []string{"ann", "bob"}, h.Keys())
	assert.Equal(t, []int64{2, 3}, slices.Collect(ann.Ids().All()))
	id, found := ann.ByTags().Get(runtime.ListOf("x"))
	assert.True(t, found && id == 2)
	// The side output has taken the short name.
	assert.Empty(t, h.Timers())
	assert.Equal(t, []runtime.Timer{{At: second(4), Domain: runtime.ProcessingTime}, {At: second(5)}, {At: second(7)}}, h.Watch_Inspector.Timers("ann"))

	h.AdvanceTo(second(2))
	assert.Empty(t, h.Watch_Inspector.Timers("bob"))
	last, found := h.State("bob").Last().Get()
	assert.True(t, found && last == 1)
	assert.Empty(t, h.Watch_Inspector.Timers("nobody"))
	assert.Equal(t, []string{"ann", "bob"}, h.Keys(), "looking adds no key")
}

func TestAHarnessShowsNothingThatHasExpiredOrEnded(t *testing.T) {
	h := NewWatchHarness(t, new(Watch))
	h.Process(Line{User: "ann", At: second(0)})
	h.AdvanceTo(second(1))
	h.Process(Line{User: "bob", At: second(1)})
	h.AdvanceTo(second(10))
	assert.Equal(t, []string{"bob"}, h.Keys())
	h.End()
	assert.Empty(t, h.Keys())
}

func TestAHarnessShowsBroadcastState(t *testing.T) {
	h := NewWatchHarness(t, &Watch{Label: "!"})
	h.Broadcast(Rule{User: "ann", Limit: 3})
	h.LoadUsers(Rule{User: "bob", Limit: 4})
	assert.Equal(t, map[string]int64{"ann!": 3}, maps.Collect(h.BroadcastState().Limits().All()))
	assert.True(t, h.BroadcastState().Users().Contains("bob"))
}

func TestAHarnessShowsAccumulators(t *testing.T) {
	a, ab := runtime.ListOf("a"), runtime.ListOf("a", "b")
	totals := NewTotalHarness(t, new(Total))
	totals.Process(Line{Tags: ab}, Line{Tags: a}, Line{Tags: ab})
	assert.Equal(t, "[[a] [a b]]", fmt.Sprint(totals.Keys()))
	sum, found := totals.Accumulator(ab)
	assert.True(t, found && sum.Count == 2)
	_, found = totals.Accumulator(runtime.ListOf("b"))
	assert.False(t, found)

	slides := NewSlideHarness(t, new(Slide))
	slides.Process(Order{User: "ann", At: second(21)}, Order{User: "ann", At: second(22)})
	for range 2 {
		assert.Equal(t, []Slide_Window{{second(15), second(25), Sum{2}}, {second(20), second(30), Sum{2}}}, slides.Windows("ann"))
	}
	slides.Process(Order{User: "ann", At: second(26)})
	assert.Equal(t, []Slide_Window{{second(20), second(30), Sum{3}}, {second(25), second(35), Sum{1}}}, slides.Windows("ann"))
	assert.Equal(t, []Sum{{2}}, slides.Output())
}

func TestTheHarnessOfAFlatMapTakesItsInstance(t *testing.T) {
	h := NewSplitHarness(t, &Split{Copies: 2})
	h.Process(Line{ID: 1})
	assert.Equal(t, []Line{{ID: 1}, {ID: -1}, {ID: -1}}, h.Output())
}

// failures is a test that goes on when it fails.
type failures struct {
	testing.TB
	all []string
}

func (f *failures) Fatalf(format string, args ...any) {
	f.all = append(f.all, fmt.Sprintf(format, args...))
}

func TestAFailedVisitShowsItsKeyAndItsElement(t *testing.T) {
	f := &failures{TB: t}
	h := NewWatchHarness(f, &Watch{Hook: failing("visit", 0, false)})
	h.Process(Line{User: "ann", At: second(0)})
	h.Broadcast(Rule{User: "bob"})
	assert.Equal(t, []string{"input:2: operator watch: key \"ann\": no good\n\trecord: {\"user\":\"bob\",\"limit\":0}"}, f.all)
}
