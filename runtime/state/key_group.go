package state

import "math/bits"

// KeyGroups is how finely keys are divided, and so the most subtasks that can share them. Savepoints
// depend on it, so it never changes.
const KeyGroups = 128

// GroupOf returns the key group of a key in its saved form, which is the same in every process and
// every release.
func GroupOf(saved []byte) uint8 {
	hash := fnvOffset
	for _, b := range saved {
		hash = hash.add(b)
	}
	return hash.group()
}

// GroupOfInt is GroupOf for an integer, without writing it.
func GroupOfInt(key int64) uint8 { return fnvOffset.addUvarint(uint64(key<<1 ^ key>>63)).group() }

// GroupOfString is GroupOf for a string, without writing it.
func GroupOfString(key string) uint8 {
	hash := fnvOffset.addUvarint(uint64(len(key)))
	for i := range len(key) {
		hash = hash.add(key[i])
	}
	return hash.group()
}

// An fnv is an FNV-1a hash.
type fnv uint64

const fnvOffset fnv = 14695981039346656037

func (h fnv) add(b byte) fnv { return (h ^ fnv(b)) * 1099511628211 }

func (h fnv) addUvarint(v uint64) fnv {
	for ; v >= 0x80; v >>= 7 {
		h = h.add(byte(v) | 0x80)
	}
	return h.add(byte(v))
}

// group mixes h first, as FNV-1a hardly spreads its last byte.
func (h fnv) group() uint8 {
	hi, lo := bits.Mul64(uint64(h), 0x9e3779b97f4a7c15)
	return uint8((hi ^ lo) % KeyGroups)
}

// OwnerOf returns the subtask that holds a key group. It is Flink's rule too, by which that hands out
// saved groups.
func OwnerOf(group uint8, subtasks int) int { return int(uint(group) * uint(subtasks) / KeyGroups) }
