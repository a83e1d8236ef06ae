package runtime

import (
	"iter"

	"github.com/streamgen-dev/streamgen/runtime/state"
)

// A List is the value of a key in a state of type map[K]list[V]. It cannot be changed, and it does
// not change when the state does. The zero List is empty.
type List[V any] state.Items[V]

// Len returns the number of items.
func (l List[V]) Len() int { return state.Items[V](l).Len() }

// At returns item i, counted from 0. It panics if there is none.
func (l List[V]) At(i int) V { return state.Items[V](l).At(i) }

// All visits the items in order.
func (l List[V]) All() iter.Seq[V] { return state.Items[V](l).All() }
