package runtime

import (
	"encoding/json"
	"fmt"
	"iter"

	"github.com/streamgen-dev/streamgen/runtime/state"
)

// A List is the Go form of list[T]. It cannot be changed, so records that share one are still
// values, and one that state has returned stays as it was. The zero List is empty.
type List[T any] state.Items[T]

// ListOf returns a list of a copy of items.
func ListOf[T any](items ...T) List[T] { return state.Own[List[T]](state.Clone(items)) }

// Len returns the number of items.
func (l List[T]) Len() int { return state.Items[T](l).Len() }

// At returns item i, counted from 0. It panics if there is none.
func (l List[T]) At(i int) T { return state.Items[T](l).At(i) }

// All visits the items in order.
func (l List[T]) All() iter.Seq[T] { return state.Items[T](l).All() }

// Format prints l as a slice.
func (l List[T]) Format(f fmt.State, verb rune) {
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), state.Slice(l))
}

// MarshalJSON writes an array.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if l.Len() == 0 {
		return []byte("[]"), nil
	}
	return json.Marshal(state.Slice(l))
}

// UnmarshalJSON makes l another list. Copies of the old one stay as they are.
func (l *List[T]) UnmarshalJSON(text []byte) error {
	var items []T
	if err := json.Unmarshal(text, &items); err != nil {
		return err
	}
	*l = state.Own[List[T]](items)
	return nil
}
