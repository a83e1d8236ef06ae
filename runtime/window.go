package runtime

import (
	"cmp"
	"errors"
	"sort"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/state"
)

// A Window is the event time that a result covers, in UTC. Start is inclusive and End exclusive.
// An aggregate with no window gets the zero Window.
type Window struct {
	Start, End time.Time
	// Late says that the window's time had passed, so the result is for late records alone and
	// adds to any earlier one.
	Late bool
}

// A Pane is one key's accumulator for one open window.
type Pane[A any] struct {
	Acc A
	bounds
}

type bounds struct{ start, end instant }

func (b bounds) compare(other bounds) int {
	return cmp.Or(cmp.Compare(b.end, other.end), cmp.Compare(b.start, other.start))
}

// Windows says how an aggregate cuts event time: by Size and Slide, or into sessions by Gap.
type Windows struct {
	Size, Slide, Gap time.Duration
	Offset           time.Duration
	Zone             *time.Location // nil for UTC

	// The windows of one record nearly always serve the next.
	current     []bounds
	from, until instant
}

var errNoEventTime = errors.New("a record that an untimed broadcast element gave rise to has no event time, so it belongs in no window")

// OpenPanes returns the current key's panes for the current record, opening those that it lacks.
// Panes are kept in the order of their ends. One whose end has passed closes with the current instant.
func OpenPanes[K comparable, S, A any](k *Keys[K, S], w *Windows, panes *state.List[Pane[A]], timers *Timers) []Pane[A] {
	at := k.epoch.positions[k.via[k.Step]].own
	if at == beforeTime {
		at = k.now
	}
	if at == beforeTime {
		k.Fail(0, errNoEventTime)
		return nil
	}
	var open []Pane[A]
	if w.Gap > 0 {
		open = openSession(panes, at, w.Gap)
	} else {
		if at < w.from || at >= w.until {
			w.locate(at)
		}
		open = openWindows(panes, w.current)
	}
	timers.first = panes.Edit()[0].end - 1
	k.arm(&k.event, timers, k.now)
	return open
}

func openWindows[A any](panes *state.List[Pane[A]], windows []bounds) []Pane[A] {
	all, first := panes.Edit(), 0
	if len(all) > 0 && all[0].bounds != windows[0] {
		first = paneIndex(all, windows[0])
	}
	for i, b := range windows {
		if i += first; i == len(all) || all[i].bounds != b {
			insertPane(panes, i, Pane[A]{bounds: b})
			all = panes.Edit()
		}
	}
	return all[first : first+len(windows)]
}

// openSession extends the last session that covers at, or else starts one. Sessions never merge.
func openSession[A any](panes *state.List[Pane[A]], at instant, gap time.Duration) []Pane[A] {
	all := panes.Edit()
	for i := len(all) - 1; i >= 0 && at < all[i].end; i-- {
		if all[i].start > at {
			continue
		}
		all[i].end = max(all[i].end, at.plus(gap))
		for ; i+1 < len(all) && all[i].compare(all[i+1].bounds) > 0; i++ {
			all[i], all[i+1] = all[i+1], all[i]
		}
		return all[i : i+1]
	}
	b := bounds{at, at.plus(gap)}
	i := paneIndex(all, b)
	insertPane(panes, i, Pane[A]{bounds: b})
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

// ClosePane removes the current key's first pane, whose timer has fired.
func ClosePane[K comparable, S, A any](k *Keys[K, S], panes *state.List[Pane[A]], timers *Timers) (Window, A) {
	pane := panes.At(0)
	panes.DropFirst(1)
	if !panes.Empty() {
		timers.first = panes.At(0).end - 1
	}
	window := Window{Start: pane.start.time(), End: pane.end.time(), Late: pane.end <= k.now}
	if window.Late {
		k.epoch.positions[^k.Step].own = pane.end - 1 // so that it counts in the right window downstream
	}
	return window, pane.Acc
}

// locate finds the windows that contain now, earliest first.
func (w *Windows) locate(now instant) {
	t := now.time()
	wall := t
	if w.Zone != nil {
		_, offset := t.In(w.Zone).Zone()
		wall = t.Add(time.Duration(offset) * time.Second)
	}
	last := wall.Add(-floorMod(int64(floorMod(wall.UnixNano(), w.Slide)-w.Offset), w.Slide))
	for w.reached(last.Add(w.Slide)) <= now { // in an hour that a clock change repeats
		last = last.Add(w.Slide)
	}
	first := last
	for w.reached(first.Add(w.Size-w.Slide)) > now {
		first = first.Add(-w.Slide)
	}
	w.current = w.current[:0]
	for start := first; !start.After(last); start = start.Add(w.Slide) {
		b := bounds{w.reached(start), w.reached(start.Add(w.Size))}
		// The bounds that a clock change skips can make two windows the same.
		if n := len(w.current); n == 0 || w.current[n-1] != b {
			w.current = append(w.current, b)
		}
	}
	w.from, w.until = now, min(w.current[0].end, w.reached(last.Add(w.Slide)))
}

// reached returns the first instant at which the clocks of the zone show wall, or a later time.
func (w *Windows) reached(wall time.Time) instant {
	t := wall
	if w.Zone != nil {
		// No zone is a day from UTC, so this starts before the answer.
		for period := wall.Add(-24 * time.Hour).In(w.Zone); ; {
			_, offset := period.Zone()
			_, end := period.ZoneBounds()
			if !end.IsZero() && !end.After(period) {
				// Past a zone's listed changes, ZoneBounds ends even a leap year after 365 days.
				end = end.Add(24 * time.Hour)
			}
			if t = wall.Add(-time.Duration(offset) * time.Second); t.Before(period) {
				t = period
			}
			if end.IsZero() || t.Before(end) {
				break
			}
			period = end
		}
	}
	i, ok := instantOf(t)
	switch {
	case ok:
		return i
	case t.Unix() < 0:
		return beforeTime + 1
	default:
		return never - 1
	}
}

func floorMod(n int64, d time.Duration) time.Duration {
	rest := time.Duration(n) % d
	if rest < 0 {
		rest += d
	}
	return rest
}
