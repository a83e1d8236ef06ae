package runtime

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/state"
)

// A Map is the Go form of map[K]V in a record. Like a [List], it cannot be changed. The zero Map is empty.
type Map[K cmp.Ordered, V any] state.Items[state.Pair[K, V]]

// MapOf returns a map of a copy of entries.
func MapOf[K cmp.Ordered, V any](entries map[K]V) Map[K, V] {
	pairs := make([]state.Pair[K, V], 0, len(entries))
	for key, value := range entries {
		pairs = append(pairs, state.Pair[K, V]{Key: key, Value: value})
	}
	state.SortPairs(pairs)
	return state.Own[Map[K, V]](pairs)
}

// Get returns the value of key, and whether there is one.
func (m Map[K, V]) Get(key K) (value V, ok bool) {
	pairs := state.Slice(m)
	i, ok := slices.BinarySearchFunc(pairs, key, func(p state.Pair[K, V], key K) int { return cmp.Compare(p.Key, key) })
	if !ok {
		return value, false
	}
	return pairs[i].Value, true
}

// Len returns the number of keys.
func (m Map[K, V]) Len() int { return len(state.Slice(m)) }

// All visits the entries in ascending key order.
func (m Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, p := range state.Slice(m) {
			if !yield(p.Key, p.Value) {
				return
			}
		}
	}
}

// Format prints m as a Go map.
func (m Map[K, V]) Format(f fmt.State, verb rune) {
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), maps.Collect(m.All()))
}

// MarshalJSON writes an object.
func (m Map[K, V]) MarshalJSON() ([]byte, error) { return json.Marshal(maps.Collect(m.All())) }

// UnmarshalJSON makes m another map. Copies of the old one stay as they are.
func (m *Map[K, V]) UnmarshalJSON(text []byte) error {
	var entries map[K]V
	if err := json.Unmarshal(text, &entries); err != nil {
		return err
	}
	*m = MapOf(entries)
	return nil
}
