package engine

import (
	"errors"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/engine/window"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
	"github.com/streamgen-dev/streamgen/runtime/state"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// An aggregate with windows keeps a list of panes for each key, and a timer for the first.

var errNoEventTime = errors.New("a record that an untimed broadcast element gave rise to has no event time, so it belongs in no window")

// KeyedPanes describes the open windows that field finds.
func KeyedPanes[S, A any](name string, field func(*S) *state.List[window.Pane[A]], acc wire.Codec[A]) KeyedState[S] {
	s := KeyedList(name, field, window.Codec(acc))
	s.due = func(slot *S) order.Instant { return field(slot).At(0).Last() }
	return s
}

// OpenPanes returns the current key's panes for the current record. One whose end has passed closes
// with the current instant.
func OpenPanes[K comparable, S, A any](k *Keys[K, S], w *window.Windows, panes *state.List[window.Pane[A]], timers *state.Timers) []window.Pane[A] {
	at := k.position().Own
	if at == order.BeforeTime {
		at = k.now
	}
	if at == order.BeforeTime {
		k.Fail(headOperator, errNoEventTime)
		return nil
	}
	open := window.Open(w, panes, at)
	timers.First = panes.Edit()[0].Last()
	k.arm(&k.timers.event, timers, k.now)
	return open
}

// ClosePane removes the current key's first window, whose timer has fired.
func ClosePane[K comparable, S, A any](k *Keys[K, S], w *window.Windows, panes *state.List[window.Pane[A]], timers *state.Timers) (runtime.Window, A) {
	start, end, acc := window.Close(w, panes)
	if !panes.Empty() {
		timers.First = panes.Edit()[0].Last()
	}
	late := end <= k.now
	if late {
		k.lane.current.at.Own = end - 1 // so that it counts in the right window downstream
	}
	return runtime.Window{Start: start.Time(), End: end.Time(), Late: late}, acc
}
