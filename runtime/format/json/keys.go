package json

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// A Field names a field of a record, and gives the index of its column.
type Field struct {
	Name   string
	Column int
}

// A keyUsage finds the keys of a file that may have been renamed. One object cannot show that, as any
// may lack a key. It hears only of keys that an Object looks up, so one that repeats the last costs nothing.
type keyUsage struct {
	layout *layout

	mu      sync.Mutex
	missing []Field // no object has had their keys
	unread  keyList
}

// A blockKeys is the keys of one block.
type blockKeys struct {
	found  []bool // by slot
	unread keyList
}

// A keyList holds the first few keys in sorted order, so the order of blocks does not matter.
type keyList []string

const maxListed = 8

func (l *keyList) add(key string) {
	if i, has := slices.BinarySearch(*l, key); !has && i < maxListed {
		*l = slices.Insert((*l)[:min(len(*l), maxListed-1)], i, strings.Clone(key))
	}
}

func (t *blockKeys) add(key string, target *target) {
	if target == nil {
		t.unread.add(key)
	} else {
		t.found[target.slot] = true
	}
}

// newBlockKeys returns the list for a block, or nil if every key has been found.
func (c *keyUsage) newBlockKeys() *blockKeys {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.missing) == 0 {
		return nil
	}
	return &blockKeys{found: make([]bool, len(c.layout.exact))}
}

func (c *keyUsage) merge(t *blockKeys) {
	if t == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.missing = slices.DeleteFunc(c.missing, func(f Field) bool { return t.found[c.layout.slots[f.Column]] })
	for _, key := range t.unread {
		c.unread.add(key)
	}
}

// Review implements format.Reviewer.
func (c *keyUsage) Review() (doubts []format.Warning) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.unread) == 0 {
		return nil
	}
	var quoted []string
	for _, key := range c.unread {
		quoted = append(quoted, cell.Quote(key))
	}
	for _, f := range c.missing {
		doubts = append(doubts, format.Warning{Field: f.Name, Reason: fmt.Sprintf(
			"no object has the key %q, so the field is null throughout, and no field reads %s; "+
				"if it was renamed, set the field's `column`; if not, set `optional: true` on it",
			c.layout.columns[f.Column], strings.Join(quoted, ", "))})
	}
	return doubts
}
