package json

import (
	"math"
	"strings"
)

// A Cursor reads a record straight into its fields, in one pass that generated code steers. It is
// for records that are good and unambiguous. At any other it gives up, and the record is read again
// from a tape, which settles what it means or what is wrong with it.
//
// Methods take an offset in the text and return a later one. Once a Cursor has given up, that is
// past the end, so that generated code has nothing to check.
type Cursor struct {
	*tape
	keys   map[lead]*Key
	starts []*Key // by the number of a record's layout
}

// lost is the offset of a Cursor that has given up.
const lost = math.MaxInt32 - 64

// What a Key's Column can be, besides an index.
const (
	End     = -1 // the record is over
	Unread  = -2 // no field reads the value
	noValue = -3 // an object that only holds columns, as a does of a.b, opens or closes
)

// A Key is the text from the end of one value to the start of the next, and what it has been found
// to mean. Objects mostly repeat their keys, so each Key remembers which ones have followed it.
type Key struct {
	Column int
	Inner  *Key // where the records in its value start

	head, mask  [2]uint64 // the first 16 bytes of text
	text        string
	bit, needs  uint64 // its slot; for an End, the slots that a record must have
	next, other *Key   // those that have followed it: the last, and the one before

	place   place // that follows it
	outside place // that follows the object that it opens, if it does
}

// A place is where in a record a key may come.
type place struct {
	layout *layout
	inside *Key // that opened the object of a dotted column; nil in the record's own
	parent *target
	first  bool
}

type lead struct {
	place
	text string
}

const (
	// These bound what a Cursor remembers, where keys are data.
	maxKeys, maxKeyBytes = 1 << 12, 1 << 8
	// maxSlots is how many columns, and objects that hold them, fit in the set of those seen.
	maxSlots = 64
)

// unknown matches no text, and ends a record.
var unknown = &Key{Column: End, head: [2]uint64{1}}

// newCursor returns nil if a record is too wide for one.
func newCursor(t *tape) *Cursor {
	c := &Cursor{tape: t}
	for _, l := range t.layouts.records {
		if len(l.exact) > maxSlots {
			return nil
		}
	}
	c.forget()
	return c
}

func (c *Cursor) forget() {
	c.keys, c.starts = map[lead]*Key{}, nil
	for _, l := range c.layouts.records {
		c.starts = append(c.starts, &Key{next: unknown, other: unknown, place: place{layout: l, first: true}})
	}
}

// begin returns the Key before a record's opening brace.
func (c *Cursor) begin(text string) *Key {
	if len(c.keys) >= maxKeys {
		c.forget()
	}
	c.text, c.err = text, nil
	return c.starts[c.root.number]
}

// Next passes the key at i, which follows k. seen is the slots that the record has had so far.
func (c *Cursor) Next(k *Key, i int, seen uint64) (_ *Key, _ int, _ uint64) {
	next := k.next
	if i+16 > len(c.text) {
		return c.nextSlowly(k, i, seen)
	}
	lo, hi := words(c.text, i)
	if (lo&next.mask[0]^next.head[0])|(hi&next.mask[1]^next.head[1])|seen&next.bit|next.needs&^seen != 0 || len(next.text) > 16 {
		return c.nextSlowly(k, i, seen)
	}
	return next, i + len(next.text), seen | next.bit
}

func (c *Cursor) nextSlowly(k *Key, i int, seen uint64) (_ *Key, _ int, _ uint64) {
	if i >= len(c.text) {
		return unknown, lost, 0
	}
	if rest := c.text[i:]; !k.next.starts(rest) {
		k.next, k.other = k.other, k.next
		if !k.next.starts(rest) {
			k.next = c.find(k.place, i)
		}
	}
	next := k.next
	if next == unknown || seen&next.bit|next.needs&^seen != 0 {
		return unknown, lost, 0
	}
	return next, i + len(next.text), seen | next.bit
}

func (k *Key) starts(text string) bool { return k != unknown && strings.HasPrefix(text, k.text) }

// find returns the Key that stands at start, or unknown.
func (c *Cursor) find(at place, start int) *Key {
	i := start
	if at.first {
		if i = c.space(i); c.at(i) != '{' {
			return unknown
		}
		i++
	}
	name := ""
	i, closed := c.separator(i, '}', at.first)
	if !closed && i >= 0 {
		name, i = c.key(i)
	}
	if i < 0 || i-start > maxKeyBytes {
		return unknown
	}
	if k := c.keys[lead{at, c.text[start:i]}]; k != nil {
		return k
	}
	k := c.learnKey(at, name, closed)
	if k == unknown || len(c.keys) >= maxKeys {
		return unknown
	}
	k.text, k.next, k.other = strings.Clone(c.text[start:i]), unknown, unknown
	for j := range min(len(k.text), 16) {
		k.head[j/8] |= uint64(k.text[j]) << (j % 8 * 8)
		k.mask[j/8] |= 0xff << (j % 8 * 8)
	}
	c.keys[lead{at, k.text}] = k
	return k
}

// learnKey works out the meaning of a key, or else of a closing brace.
func (c *Cursor) learnKey(at place, name string, closed bool) *Key {
	l := at.layout
	at.first = false
	switch {
	case closed && at.inside == nil:
		return &Key{Column: End, needs: l.required}
	case closed:
		return &Key{Column: noValue, place: at.inside.outside}
	}
	name, err := c.unescape(name)
	if err != nil {
		return unknown
	}
	target, _ := l.find(at.parent, name)
	if c.tape.keys != nil {
		c.tape.keys[l.number].add(name, target)
	}
	switch {
	case target == nil:
		return &Key{Column: Unread, place: at}
	case !target.column:
		k := &Key{Column: noValue, bit: 1 << target.slot, outside: at}
		k.place = place{l, k, target, true}
		return k
	case target.parent:
		return unknown
	}
	k := &Key{Column: target.slot, bit: 1 << target.slot, place: at}
	for inner := target.inner; inner != nil; inner = inner.inner[0] {
		if inner.form == formRecord {
			k.Inner = c.starts[inner.number]
			break
		}
	}
	return k
}

// Skip passes a value that no field reads.
func (c *Cursor) Skip(i int) int {
	if i < len(c.text) {
		// The depth so far is not known, so values near the limit are left to the tape.
		i, _ = c.value(c.space(i), maxDepth/2)
	}
	return orLost(i)
}

func orLost(i int) int {
	if i < 0 {
		return lost
	}
	return i
}

// First passes the opening bracket of a list or a map, and reports whether an item follows.
func (c *Cursor) First(i int, opener byte) (next int, more bool) {
	if i = c.space(i); c.at(i) != opener {
		return lost, false
	}
	if i = c.space(i + 1); c.at(i) == opener+2 {
		return i + 1, false
	}
	return i, true
}

// More is First for what follows an item.
func (c *Cursor) More(i int, closer byte) (next int, more bool) {
	switch i = c.space(i); c.at(i) {
	case ',':
		return c.space(i + 1), true
	case closer:
		return i + 1, false
	}
	return lost, false
}

// MapKey checks that the key of a map is at i.
func (c *Cursor) MapKey(i int) int {
	if c.at(i) != '"' {
		return lost
	}
	return i
}

// Colon passes what stands between the key of a map and its value.
func (c *Cursor) Colon(i int) int {
	if i = c.space(i); c.at(i) != ':' {
		return lost
	}
	return c.space(i + 1)
}
