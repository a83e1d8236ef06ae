package engine

import (
	"cmp"
	"errors"
	"math"
	"sort"
	"time"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
	"github.com/streamgen-dev/streamgen/runtime/state"
)

// A Pane is one key's accumulator for one open window, or for a run of sliding windows that have
// all had the same records.
type Pane[A any] struct {
	Acc A
	windowRun
}

type bounds struct{ start, end order.Instant }

func (b bounds) compare(other bounds) int {
	return cmp.Or(cmp.Compare(b.end, other.end), cmp.Compare(b.start, other.start))
}

// A windowRun is a window and those that follow it, each one slide later than the one before.
type windowRun struct {
	bounds     // of the first
	more   int // how many follow
}

// skip returns r without its first n windows.
func (r windowRun) skip(n int, slide time.Duration) windowRun {
	shift := order.Instant(n) * order.Instant(slide)
	return windowRun{bounds{r.start + shift, r.end + shift}, r.more - n}
}

// countBefore returns how many of r's windows come before b.
func (r windowRun) countBefore(b bounds, slide time.Duration) int {
	return sort.Search(r.more+1, func(n int) bool { return r.skip(n, slide).compare(b) >= 0 })
}

// Windows says how an aggregate cuts event time: by Size and Slide, or into sessions by Gap.
type Windows struct {
	Size, Slide, Gap time.Duration
	Offset           time.Duration
	Zone             *time.Location // nil for UTC

	// The windows of one record nearly always serve the next.
	current     []windowRun
	from, until order.Instant
}

var errNoEventTime = errors.New("a record that an untimed broadcast element gave rise to has no event time, so it belongs in no window")

// OpenPanes returns the current key's panes for the current record, opening those that it lacks.
// Panes are kept in the order of their ends. One whose end has passed closes with the current instant.
func OpenPanes[K comparable, S, A any](k *Keys[K, S], w *Windows, panes *state.List[Pane[A]], timers *state.Timers) []Pane[A] {
	at := k.position().Own
	if at == order.BeforeTime {
		at = k.now
	}
	if at == order.BeforeTime {
		k.Fail(headOperator, errNoEventTime)
		return nil
	}
	var open []Pane[A]
	if w.Gap > 0 {
		open = openSession(panes, at, w.Gap)
	} else {
		if at < w.from || at >= w.until {
			w.locate(at)
		}
		open = openWindows(panes, w)
	}
	timers.First = panes.Edit()[0].end - 1
	k.arm(&k.timers.event, timers, k.now)
	return open
}

// openWindows returns panes that hold the current windows and no others.
func openWindows[A any](panes *state.List[Pane[A]], w *Windows) []Pane[A] {
	all, first := panes.Edit(), 0
	if len(all) > 0 && all[0].windowRun == w.current[0] && len(w.current) == 1 {
		return all[:1] // the usual case for tumbling windows
	}
	if b := w.current[0].bounds; len(all) > 0 && all[0].bounds != b {
		first = paneIndex(all, b)
		if first > 0 { // the pane before may run on into the current windows
			splitPane(panes, first-1, all[first-1].countBefore(b, w.Slide), w.Slide)
		}
	}
	end := first
	for _, r := range w.current {
		end = openRun(panes, end, r, w.Slide)
	}
	return panes.Edit()[first:end]
}

// openRun makes the panes from i on hold the windows of r, and returns the index after those panes.
func openRun[A any](panes *state.List[Pane[A]], i int, r windowRun, slide time.Duration) int {
	for all := panes.Edit(); r.more >= 0; i++ {
		if i == len(all) || all[i].bounds != r.bounds || all[i].more > r.more {
			fitPane(panes, i, r, slide)
			all = panes.Edit()
		}
		r = r.skip(all[i].more+1, slide)
	}
	return i
}

// fitPane puts a pane at i that starts with r's first window and holds none but r's.
func fitPane[A any](panes *state.List[Pane[A]], i int, r windowRun, slide time.Duration) {
	switch all := panes.Edit(); {
	case i == len(all):
		panes.Append(Pane[A]{windowRun: r})
	case all[i].bounds == r.bounds:
		splitPane(panes, i, r.more+1, slide)
	default:
		missing := max(1, r.countBefore(all[i].bounds, slide)) // 0 only if the zone's rules changed since a checkpoint
		insertPane(panes, i, Pane[A]{windowRun: windowRun{r.bounds, missing - 1}})
	}
}

// splitPane leaves pane i its first n windows. Any others get a pane with a copy of the accumulator.
func splitPane[A any](panes *state.List[Pane[A]], i, n int, slide time.Duration) {
	if pane := &panes.Edit()[i]; n <= pane.more {
		rest := Pane[A]{pane.Acc, pane.skip(n, slide)}
		pane.more = n - 1
		insertPane(panes, i+1, rest)
	}
}

// openSession extends the last session that covers at, or else starts one. Sessions never merge.
func openSession[A any](panes *state.List[Pane[A]], at order.Instant, gap time.Duration) []Pane[A] {
	all := panes.Edit()
	for i := len(all) - 1; i >= 0 && at < all[i].end; i-- {
		if all[i].start > at {
			continue
		}
		all[i].end = max(all[i].end, at.Plus(gap))
		for ; i+1 < len(all) && all[i].compare(all[i+1].bounds) > 0; i++ {
			all[i], all[i+1] = all[i+1], all[i]
		}
		return all[i : i+1]
	}
	b := bounds{at, at.Plus(gap)}
	i := paneIndex(all, b)
	insertPane(panes, i, Pane[A]{windowRun: windowRun{bounds: b}})
	return panes.Edit()[i : i+1]
}

func paneIndex[A any](panes []Pane[A], b bounds) int {
	return sort.Search(len(panes), func(i int) bool { return panes[i].compare(b) >= 0 })
}

func insertPane[A any](panes *state.List[Pane[A]], i int, pane Pane[A]) {
	panes.Append(pane)
	all := panes.Edit()
	copy(all[i+1:], all[i:])
	all[i] = pane
}

// ClosePane removes the current key's first window, whose timer has fired.
func ClosePane[K comparable, S, A any](k *Keys[K, S], w *Windows, panes *state.List[Pane[A]], timers *state.Timers) (runtime.Window, A) {
	pane := panes.At(0)
	dropWindow(panes, w.Slide)
	if !panes.Empty() {
		timers.First = panes.At(0).end - 1
	}
	window := runtime.Window{Start: pane.start.Time(), End: pane.end.Time(), Late: pane.end <= k.now}
	if window.Late {
		k.lane.current.at.Own = pane.end - 1 // so that it counts in the right window downstream
	}
	return window, pane.Acc
}

func dropWindow[A any](panes *state.List[Pane[A]], slide time.Duration) {
	if first := &panes.Edit()[0]; first.more > 0 {
		first.windowRun = first.skip(1, slide)
	} else {
		panes.DropFirst(1)
	}
}

// locate finds the windows that contain now, earliest first.
func (w *Windows) locate(now order.Instant) {
	t := now.Time()
	wall := t
	if w.Zone != nil {
		_, offset := t.In(w.Zone).Zone()
		wall = t.Add(time.Duration(offset) * time.Second)
	}
	last := wall.Add(-floorMod(int64(floorMod(wall.UnixNano(), w.Slide)-w.Offset), w.Slide))
	for w.reached(last.Add(w.Slide)) <= now { // in an hour that a clock change repeats
		last = last.Add(w.Slide)
	}
	first := last.Add(-(w.Size - w.Slide).Truncate(w.Slide)) // the earliest, or the one after
	for w.reached(first.Add(w.Size-w.Slide)) > now {
		first = first.Add(-w.Slide)
	}
	w.current = w.current[:0]
	var previous bounds
	for start := first; !start.After(last); {
		r := w.runFrom(start, last)
		// The bounds that a clock change skips can make two windows the same.
		if r.bounds != previous {
			w.current = append(w.current, r)
		} else if r.more > 0 {
			w.current = append(w.current, r.skip(1, w.Slide))
		}
		previous = r.skip(r.more, w.Slide).bounds
		start = start.Add(time.Duration(r.more) * w.Slide).Add(w.Slide)
	}
	w.from, w.until = now, min(w.current[0].end, w.reached(last.Add(w.Slide)))
}

// runFrom returns the windows that start from first to last on the zone's clocks, as far as no
// clock change breaks the run.
func (w *Windows) runFrom(first, last time.Time) windowRun {
	start, startSteady := w.steadyFrom(first)
	end, endSteady := w.steadyFrom(first.Add(w.Size))
	return windowRun{bounds{start, end}, int(min(last.Sub(first), startSteady, endSteady) / w.Slide)}
}

// reached returns the first instant at which the clocks of the zone show wall, or a later time.
func (w *Windows) reached(wall time.Time) order.Instant {
	i, _ := w.steadyFrom(wall)
	return i
}

// steadyFrom is reached, and also returns for how long after wall the result keeps step with it.
func (w *Windows) steadyFrom(wall time.Time) (order.Instant, time.Duration) {
	t, steady := wall, time.Duration(math.MaxInt64)
	if w.Zone != nil {
		t, steady = fromWall(wall, w.Zone)
	}
	i, ok := order.InstantOf(t)
	switch {
	case ok:
		return i, min(steady, time.Unix(order.LastSecond, -1).Sub(t))
	case t.Unix() < 0:
		return order.BeforeTime + 1, 0
	default:
		return order.Never - 1, 0
	}
}

// fromWall returns when the clocks of zone first show wall or later, and for how long they then run unchanged.
func fromWall(wall time.Time, zone *time.Location) (time.Time, time.Duration) {
	// No zone is a day from UTC, so this starts before the answer.
	for period := wall.Add(-24 * time.Hour).In(zone); ; {
		_, offset := period.Zone()
		_, end := period.ZoneBounds()
		if !end.IsZero() && !end.After(period) {
			// Past a zone's listed changes, ZoneBounds ends even a leap year after 365 days.
			end = end.Add(24 * time.Hour)
		}
		switch t := wall.Add(-time.Duration(offset) * time.Second); {
		case t.Before(period): // the clocks skipped wall
			return period, 0
		case end.IsZero():
			return t, math.MaxInt64
		case t.Before(end):
			return t, end.Sub(t) - time.Nanosecond
		}
		period = end
	}
}

func floorMod(n int64, d time.Duration) time.Duration {
	rest := time.Duration(n) % d
	if rest < 0 {
		rest += d
	}
	return rest
}
