package json

import (
	"fmt"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// An Object is one record, with the value of each column located. Its methods take a column's index.
// One that fails returns zero and makes it a bad record. It is valid during one call of decode.
type Object struct {
	scanner
	layout     *layout
	nullValues []string
	inString   cell.Syntax
	values     []value // by slot

	// Objects mostly repeat the keys of the one before, so each is first compared with its forerunner.
	members []member
	ordinal int // of the next member

	keys *blockKeys // nil unless the file's keyUsage needs them
}

type value struct {
	start, end int32 // without a string's quotes
	kind       Kind
	loose      bool
}

// A member is a key that has been looked up.
type member struct {
	lead           string // from the end of the previous value, or the brace, to the start of this one
	parent, target *target
	first, loose   bool
}

// maxRemembered bounds Object.members.
const maxRemembered = 1 << 10

func newObject(l *layout, options *Options) *Object {
	return &Object{
		layout:     l,
		nullValues: options.NullValues,
		inString:   cell.Syntax{DecimalMark: options.DecimalMark, Zone: options.Zone, RepeatedHour: options.RepeatedHour},
		values:     make([]value, len(l.exact)),
		members:    make([]member, 0, 2*len(l.exact)),
	}
}

// Text returns the object as the file has it.
func (o *Object) Text() string { return o.text[:wholeLength(o.text)] }

// load checks text and locates its columns.
func (o *Object) load(text string) bool { return o.close(o.loadFirst(text)) }

// loadFirst is load for the object that text starts with. It returns where that ends, or -1.
func (o *Object) loadFirst(text string) int {
	clear(o.values)
	o.ordinal = 0
	i := o.open(text)
	if i < 0 {
		return i
	}
	return o.object(i, nil, false, 1)
}

// object passes the object at i, which is the value of parent, or the whole record.
func (o *Object) object(i int, parent *target, parentLoose bool, depth int) int {
	for i, first := i+1, true; ; first = false {
		if o.at(i) == '}' {
			return i + 1
		}
		m := o.recall(i, parent, first)
		if m != nil {
			i = o.space(i + len(m.lead))
		} else {
			m, i = o.learn(i, parent, first)
			if m == nil {
				return i
			}
		}
		o.ordinal++
		t, loose, start := m.target, m.loose || parentLoose, i

		var kind Kind
		if t != nil && t.parent && o.at(i) == '{' {
			i = o.object(i, t, loose, depth+1)
			kind = Composite
		} else {
			i, kind = o.value(i, depth)
		}
		if i < 0 {
			return i
		}
		if t == nil {
			continue
		}
		v := value{start: int32(start), end: int32(i), kind: kind}
		if kind == String || kind == escaped {
			v.start++
			v.end--
		}
		if slot := &o.values[t.slot]; slot.kind == absent && !loose && t.column {
			*slot = v
		} else if !o.settle(t, v, loose) {
			return -1
		}
	}
}

// recall returns the member that stood in this place in an earlier object, if it stands at i too.
func (o *Object) recall(i int, parent *target, first bool) *member {
	if o.ordinal < len(o.members) {
		if m := &o.members[o.ordinal]; m.parent == parent && m.first == first && strings.HasPrefix(o.text[i:], m.lead) {
			return m
		}
	}
	return nil
}

// learn reads the key at i and looks it up. The member is nil if the object ends or is invalid.
func (o *Object) learn(i int, parent *target, first bool) (m *member, next int) {
	next, closed := o.separator(i, '}', first)
	if closed || next < 0 {
		return nil, next
	}
	key, next := o.key(next)
	if next < 0 {
		return nil, next
	}
	if o.ordinal >= len(o.members) && len(o.members) < maxRemembered {
		o.members = append(o.members, member{})
	}
	m = &o.members[min(o.ordinal, len(o.members)-1)]
	*m = member{lead: o.text[i:next], parent: parent, first: first}
	if key, err := o.unescape(key); err == nil {
		m.target, m.loose = o.layout.find(parent, key)
		if o.keys != nil {
			o.keys.add(key, m.target)
		}
	}
	return m, next
}

// settle stores v where it is not simply the first value of a column. An exact key beats a loose one.
func (o *Object) settle(t *target, v value, loose bool) bool {
	switch slot := &o.values[t.slot]; {
	case !loose && slot.kind != absent && !slot.loose:
		o.err = fmt.Errorf("key %q appears twice", t.path)
	case !loose && !t.column && v.kind != Null && (v.kind != Composite || o.text[v.start] != '{'):
		o.err = fmt.Errorf("key %q: %s is not an object, but a column lies inside it", t.path, cell.Quote(o.text[v.start:v.end]))
	case !loose:
		*slot = v
	case slot.kind == absent:
		*slot = v
		slot.loose = true
	case slot.loose:
		slot.kind = contested
	}
	return o.err == nil
}
