package engine

import (
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
	"github.com/streamgen-dev/streamgen/runtime/state"
)

// shares is a round's memory for dividing rows among the subtasks of a keyed chain.
type shares struct {
	hashes    []uint64 // of the records that were ready
	groups    []uint8  // likewise
	consumed  int      // how many of those earlier rounds have had
	rows      []int32  // by subtask
	rowHashes []uint64 // of rows
	ends      []int32  // of each subtask's share
}

// Up to this many subtasks, a pass over the rows for each beats a counting sort, whose counters
// would be written so often that each write waits for the last.
const fewSubtasks = 3

func (s *shares) split(todo []int32, subtasks int) {
	s.rows, s.ends = order.Resize(s.rows, len(todo)+1), order.Resize(s.ends, subtasks)
	groups := s.groups[s.consumed:]
	if subtasks <= fewSubtasks {
		filterRows(s.rows, s.ends, todo, groups)
	} else {
		sortRows(s.rows, s.ends, todo, groups)
	}
	s.rowHashes = order.Resize(s.rowHashes, len(todo))
	hashes, rowHashes := s.hashes[s.consumed:], s.rowHashes
	for i, row := range s.rows[:len(rowHashes)] {
		rowHashes[i] = hashes[row]
	}
}

// filterRows has no branch that depends on a key. It needs one spare place in rows.
func filterRows(rows, ends, todo []int32, groups []uint8) {
	n := int32(0)
	for subtask := range ends {
		for _, row := range todo {
			rows[n] = row
			owned := int32(0)
			if state.OwnerOf(groups[row], len(ends)) == subtask {
				owned = 1
			}
			n += owned
		}
		ends[subtask] = n
	}
}

func sortRows(rows, ends, todo []int32, groups []uint8) {
	clear(ends)
	for _, row := range todo {
		ends[state.OwnerOf(groups[row], len(ends))]++
	}
	order.StartsOf(ends)
	for _, row := range todo {
		end := &ends[state.OwnerOf(groups[row], len(ends))]
		rows[*end] = row
		*end++
	}
}
