package json

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// A keyUsage finds the keys of a file that may have been renamed. One object cannot show that, as any
// may lack a key. It hears only of keys that a tape looks up, so one that repeats the last costs nothing.
type keyUsage struct {
	layouts  *layouts
	decoders sync.Pool // the file's own, as they do not look up again what they have learnt

	mu   sync.Mutex
	keys fileKeys
}

// fileKeys is the keys of a file, or of one block of it, by the number of a record's layout.
type fileKeys []recordKeys

type recordKeys struct {
	found  []bool // by slot
	unread keyList
}

func newFileKeys(all *layouts) fileKeys {
	keys := make(fileKeys, len(all.records))
	for i, l := range all.records {
		keys[i].found = make([]bool, len(l.exact))
	}
	return keys
}

// A keyList holds the first few keys in sorted order, so the order of blocks does not matter.
type keyList []string

const maxListed = 8

func (l *keyList) add(key string) {
	if i, has := slices.BinarySearch(*l, key); !has && i < maxListed {
		*l = slices.Insert((*l)[:min(len(*l), maxListed-1)], i, strings.Clone(key))
	}
}

func (k *recordKeys) add(key string, target *target) {
	if target == nil {
		k.unread.add(key)
	} else {
		k.found[target.slot] = true
	}
}

// missing visits the expected columns whose keys no object has had.
func (c *keyUsage) missing(yield func(*layout, Column) bool) {
	for _, l := range c.layouts.records {
		for i, column := range l.columns {
			if column.Expected != "" && !c.keys[l.number].found[i] && !yield(l, column) {
				return
			}
		}
	}
}

// newBlockKeys returns the list for a block, or nil if every key has been found.
func (c *keyUsage) newBlockKeys() fileKeys {
	c.mu.Lock()
	defer c.mu.Unlock()
	for range c.missing {
		return newFileKeys(c.layouts)
	}
	return nil
}

func (c *keyUsage) merge(block fileKeys) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, record := range block {
		for slot, found := range record.found {
			c.keys[i].found[slot] = c.keys[i].found[slot] || found
		}
		for _, key := range record.unread {
			c.keys[i].unread.add(key)
		}
	}
}

// Review implements format.Reviewer.
func (c *keyUsage) Review() (doubts []format.Warning) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for l, column := range c.missing {
		var quoted []string
		for _, key := range c.keys[l.number].unread {
			quoted = append(quoted, cell.Quote(key))
		}
		if len(quoted) > 0 {
			doubts = append(doubts, format.Warning{Field: l.path + column.Expected, Reason: fmt.Sprintf(
				"no object has the key %q, so the field is null throughout, and no field reads %s; "+
					"if it was renamed, set the field's `column`; if not, set `optional: true` on it",
				column.Name, strings.Join(quoted, ", "))})
		}
	}
	return doubts
}
