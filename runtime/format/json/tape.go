package json

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// A tape holds one record with its values located, at every depth, by a single pass over its text.
// The first value is the whole. The parts of a record, a list or a map lie side by side further on.
type tape struct {
	scanner
	layouts            *layouts
	nullValues         []string
	inString, inNumber cell.Syntax

	isParser  bool // it holds the value of one column, which its caller names
	root      *layout
	values    []value
	located   int     // how many of values the text has given; the rest are absent
	pending   []value // the items of the lists and maps that are still open
	itemCount int
	memories  []memory // by the number of a record's layout
	keys      fileKeys // nil unless the file's keyUsage needs them

	// JSON inside a string gets a tape of its own, which is in use until the next such string.
	inner, outer *tape
	outerAt      int // the string, among the values of outer
}

type value struct {
	start, end int32 // without a string's quotes
	// parts is where the parts of a nested value begin, or 0 if they have not been located. Before
	// those of a list or a map stands a value whose end is their number.
	parts int32
	kind  Kind
	loose bool
}

// Objects mostly repeat the keys of the one before, so each is first compared with its forerunner.
type memory struct {
	members []member
	ordinal int // of the next member
}

// A member is a key that has been looked up.
type member struct {
	lead           string // from the end of the previous value, or the brace, to the start of this one
	parent, target *target
	first, loose   bool
}

// maxItems bounds the items of a record's lists and maps, each of which may take far more memory than text.
const maxItems = 1_000_000

// maxRemembered bounds memory.members.
const maxRemembered = 1 << 10

func newTape(all *layouts) *tape {
	t := &tape{layouts: all, root: all.root, memories: make([]memory, len(all.records))}
	for i, l := range all.records {
		t.memories[i].members = make([]member, 0, 2*len(l.exact))
	}
	return t
}

// setSyntax says how values inside strings are spelled. A JSON number has one reading whatever that is.
func (t *tape) setSyntax(s cell.Syntax) {
	t.inString, t.inNumber = s, cell.Syntax{DecimalMark: '.', Zone: s.Zone, RepeatedHour: s.RepeatedHour}
}

// record returns the columns of the object that has been loaded.
func (t *tape) record() Values { return Values{t, t.root, 1} }

// load checks an object and locates its values.
func (t *tape) load(text string) bool { return t.close(t.loadFirst(text)) }

// loadFirst is load for the object that text starts with. It returns where that ends, or -1.
func (t *tape) loadFirst(text string) int {
	i := t.open(text)
	if i < 0 {
		return i
	}
	return t.loadAt(i)
}

// loadValue is load for any value.
func (t *tape) loadValue(text string) bool {
	t.text, t.err = text, nil
	return t.close(t.loadAt(t.space(0)))
}

func (t *tape) loadAt(i int) int {
	t.values, t.pending = append(t.values[:0], value{}), t.pending[:0]
	t.itemCount = 0
	root := t.locate(i, t.root, 0)
	t.values[0], t.located = root, len(t.values)
	return root.after()
}

// shrink lets go of what an outsize record has needed, which would otherwise stay for the whole run.
func (t *tape) shrink() {
	const mostKept = 1 << 16
	for ; t != nil; t = t.inner {
		if cap(t.values)+cap(t.pending) > mostKept {
			t.values, t.pending = nil, nil
		}
	}
}

// after returns the offset that follows v, or -1 if it is invalid.
func (v value) after() int {
	if v.kind == String || v.kind == escaped {
		return int(v.end) + 1
	}
	return int(v.end)
}

// locate passes the value at i, and locates its parts if it is what l expects.
func (t *tape) locate(i int, l *layout, depth int) value {
	if l == nil || t.at(i) != l.opener {
		end, kind := t.value(i, depth)
		if kind == String || kind == escaped {
			return value{start: int32(i + 1), end: int32(end - 1), kind: kind}
		}
		return value{start: int32(i), end: int32(end), kind: kind}
	}
	var parts, end int
	if l.form == formRecord {
		parts = t.addSlots(len(l.exact))
		t.memories[l.number].ordinal = 0
		end = t.object(i, l, parts, nil, false, depth+1)
	} else {
		parts, end = t.items(i, l, depth+1)
	}
	return value{start: int32(i), end: int32(end), parts: int32(parts), kind: Composite}
}

// addSlots appends n absent values, and returns where they are.
func (t *tape) addSlots(n int) int {
	first := len(t.values)
	t.values = slices.Grow(t.values, n)[:first+n]
	clear(t.values[first:])
	return first
}

// items passes a list, or a map, whose keys and values alternate.
func (t *tape) items(i int, l *layout, depth int) (parts, end int) {
	waiting := len(t.pending)
	i++
	for first := true; ; first = false {
		var closed bool
		i, closed = t.separator(i, l.opener+2, first) // in ASCII each closer is two past its opener
		if closed {
			break
		}
		if i >= 0 && l.form == formMap {
			i = t.mapKey(i)
		}
		if i < 0 {
			return 0, i
		}
		if t.itemCount++; t.itemCount > maxItems {
			t.err = errors.New("its lists and maps have more than the limit of 1,000,000 items")
			return 0, -1
		}
		item := t.locate(i, l.inner[0], depth)
		if i = item.after(); i < 0 {
			return 0, i
		}
		t.pending = append(t.pending, item)
	}
	items := t.pending[waiting:]
	t.values = append(append(t.values, value{end: int32(len(items))}), items...)
	t.pending = t.pending[:waiting]
	return len(t.values) - len(items), i
}

func (t *tape) mapKey(i int) int {
	key, next := t.key(i)
	kind := String
	if strings.IndexByte(key, '\\') >= 0 {
		kind = escaped
	}
	t.pending = append(t.pending, value{start: int32(i + 1), end: int32(i + 1 + len(key)), kind: kind})
	return next
}

// object passes the object at i, which is a record whose columns start at slots, or else the value of
// parent inside one.
func (t *tape) object(i int, l *layout, slots int, parent *target, parentLoose bool, depth int) int {
	memory := &t.memories[l.number]
	for i, first := i+1, true; ; first = false {
		if t.at(i) == '}' {
			return i + 1
		}
		m := memory.recall(t.text[i:], parent, first)
		if m != nil {
			i = t.space(i + len(m.lead))
		} else {
			m, i = t.learn(i, l, parent, first)
			if m == nil {
				return i
			}
		}
		memory.ordinal++
		target, loose := m.target, m.loose || parentLoose

		var v value
		switch {
		case target == nil:
			if i, _ = t.value(i, depth); i < 0 {
				return i
			}
			continue
		case target.parent && t.at(i) == '{':
			v = value{start: int32(i), end: int32(t.object(i, l, slots, target, loose, depth+1)), kind: Composite}
		default:
			v = t.locate(i, target.inner, depth)
		}
		if i = v.after(); i < 0 {
			return i
		}
		if slot := &t.values[slots+target.slot]; slot.kind == absent && !loose && target.column {
			*slot = v
		} else if !t.settle(slot, target, v, loose) {
			return -1
		}
	}
}

// recall returns the member that stood in this place in an earlier object, if text starts with it.
func (mem *memory) recall(text string, parent *target, first bool) *member {
	if mem.ordinal < len(mem.members) {
		if m := &mem.members[mem.ordinal]; m.parent == parent && m.first == first && strings.HasPrefix(text, m.lead) {
			return m
		}
	}
	return nil
}

// learn reads the key at i and looks it up. The member is nil if the object ends or is invalid.
func (t *tape) learn(i int, l *layout, parent *target, first bool) (m *member, next int) {
	next, closed := t.separator(i, '}', first)
	if closed || next < 0 {
		return nil, next
	}
	key, next := t.key(next)
	if next < 0 {
		return nil, next
	}
	mem := &t.memories[l.number]
	if mem.ordinal >= len(mem.members) && len(mem.members) < maxRemembered {
		mem.members = append(mem.members, member{})
	}
	m = &mem.members[min(mem.ordinal, len(mem.members)-1)]
	*m = member{lead: t.text[i:next], parent: parent, first: first}
	if key, err := t.unescape(key); err == nil {
		m.target, m.loose = l.find(parent, key)
		if t.keys != nil {
			t.keys[l.number].add(key, m.target)
		}
	}
	return m, next
}

// settle stores v where it is not simply the first value of a column. An exact key beats a loose one.
func (t *tape) settle(slot *value, target *target, v value, loose bool) bool {
	switch {
	case !loose && slot.kind != absent && !slot.loose:
		t.err = fmt.Errorf("key %q appears twice", target.path)
	case !loose && !target.column && v.kind != Null && (v.kind != Composite || t.text[v.start] != '{'):
		t.err = fmt.Errorf("key %q: %s is not an object, but a column lies inside it", target.path, cell.Quote(t.text[v.start:v.end]))
	case !loose:
		*slot = v
	case slot.kind == absent:
		*slot = v
		slot.loose = true
	case slot.loose:
		slot.kind, slot.parts = contested, 0
	}
	return t.err == nil
}
