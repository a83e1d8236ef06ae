package state

import "math/bits"

// KeyGroups is how finely keys are divided, and so the most subtasks that can share them. Savepoints
// depend on it, so it never changes.
const KeyGroups = 128

// GroupOf returns the key group of a key in its saved form, which is the same in every process and
// every release.
func GroupOf(saved []byte) uint8 {
	hash := uint64(14695981039346656037) // FNV-1a, whose last byte needs the mixing below
	for _, b := range saved {
		hash = (hash ^ uint64(b)) * 1099511628211
	}
	hi, lo := bits.Mul64(hash, 0x9e3779b97f4a7c15)
	return uint8((hi ^ lo) % KeyGroups)
}

// OwnerOf returns the subtask that holds a key group. It is Flink's rule too, by which that hands out
// saved groups.
func OwnerOf(group uint8, subtasks int) int { return int(group) * subtasks / KeyGroups }
