package infer

import (
	"errors"
	"math/bits"
	"strings"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
)

// maxDepth is the most objects and arrays inside each other that get types. It is arbitrary, but
// holds an OpenTelemetry trace.
const maxDepth = 16

// A census gathers what JSON objects hold at each place. What it learns of a place may change how
// that is gathered, and the files are then read again.
type census struct {
	root *object
	zone *time.Location

	file   dataFile
	line   int
	added  int  // places, in this pass
	reread bool // what has been gathered does not cover all the values
}

// errCrowded ends a pass that has found too many places to keep, so that some can be given up.
var errCrowded = errors.New("too many keys")

// kinds is a set of the sorts of JSON value.
type kinds uint8

const (
	strs kinds = 1 << iota
	numbers
	bools
	objects
	arrays
)

func (k kinds) several() bool { return bits.OnesCount8(uint8(k)) > 1 }

// A place is where values stand: under one key of some objects, in some arrays, or in some maps.
type place struct {
	*column        // the values that have no parts; its name only hints at their type
	key     string // that it is under, or else that its array or map is under
	kinds   kinds  // but for null, and strings that say nothing
	seen    int    // values, nulls among them

	object  *object
	items   *place
	whyText string // its values are kept as JSON text for this reason
}

// An object stands for the objects at one place, or at several that are to share a type.
type object struct {
	count, filled int // filled are those with some key

	keys  []*place
	byKey map[string]*place

	values     *place // in place of keys, if it is a map
	whyMap     string
	hasTextKey bool // some key of the map is no integer
}

func newObject() *object { return &object{byKey: map[string]*place{}} }

func (s *census) newPlace(key, hint string) *place {
	s.added++
	return &place{column: newColumn(hint, s.zone), key: key}
}

// isRecord reports whether the values at p are objects that become a record.
func (p *place) isRecord() bool { return p.holds(objects) && p.object.values == nil }

// holds reports whether p has the type of a list, for arrays, or of a record or a map, for objects.
// A twin that is always null holds what the other does.
func (p *place) holds(k kinds) bool {
	return p.whyText == "" && (p.kinds == k || k == objects && p.kinds == 0 && p.object != nil && p.object.count > 0)
}

// element returns the place inside a list or a map, or nil.
func (p *place) element() *place {
	switch {
	case p.holds(arrays):
		return p.items
	case p.holds(objects):
		return p.object.values
	}
	return nil
}

func (p *place) innermost() *place {
	for p.element() != nil {
		p = p.element()
	}
	return p
}

func (p *place) keepAsText(why string) { p.whyText, p.object, p.items = why, nil, nil }

// restart forgets the values that have been seen, but not what has been decided.
func (s *census) restart() {
	s.added, s.reread = 0, false
	done := map[*object]bool{}
	var clearObject func(*object)
	var clearPlace func(*place)
	clearObject = func(o *object) {
		if o == nil || done[o] {
			return
		}
		done[o], o.count, o.filled = true, 0, 0
		clearPlace(o.values)
		for _, p := range o.keys {
			clearPlace(p)
		}
	}
	clearPlace = func(p *place) {
		if p != nil {
			p.column, p.kinds, p.seen = newColumn(p.name, s.zone), 0, 0
			clearPlace(p.items)
			clearObject(p.object)
		}
	}
	clearObject(s.root)
}

func (s *census) addRecord(text string, f dataFile, line int) error {
	s.file, s.line = f, line
	if err := s.addObject(s.root, nil, text, 1); err != nil {
		return err
	}
	if s.isCrowded() {
		return errCrowded
	}
	return nil
}

func (s *census) isCrowded() bool { return s.added > 2*maxColumns }

// addObject takes note of an object that stands at a place, which is nil for a whole record.
func (s *census) addObject(o *object, at *place, text string, depth int) error {
	o.count++
	members := 0
	err := json.Walk(text, func(key, value string, kind json.Kind) {
		if members++; s.isCrowded() {
			return
		}
		if at != nil && o.values == nil && len(o.keys) >= mostFields && o.byKey[key] == nil {
			s.makeMap(o, at, whyManyKeys)
		}
		if o.values != nil {
			o.hasTextKey = o.hasTextKey || !isInteger(key)
			s.add(o.values, value, kind, depth)
		} else {
			s.add(s.placeOf(o, at, key), value, kind, depth)
		}
	})
	if members > 0 {
		o.filled++
	}
	return err
}

// twins are the keys under which a change has its row, twice.
var twins = map[string]string{"before": "after", "after": "before", "old": "new", "new": "old"}

func (s *census) placeOf(o *object, at *place, key string) *place {
	if p := o.byKey[key]; p != nil {
		return p
	}
	key = strings.Clone(key)
	hint := key
	if at != nil {
		hint = at.name + "." + key
	}
	p := s.newPlace(key, hint)
	if other, ok := twins[key]; ok {
		p.object = newObject()
		if twin := o.byKey[other]; twin != nil && twin.object != nil {
			p.object = twin.object
		}
	}
	o.keys, o.byKey[key] = append(o.keys, p), p
	return p
}

func (s *census) add(p *place, value string, kind json.Kind, depth int) {
	if p.file != s.file {
		p.startFile(s.file, 0)
	}
	p.seen++
	p.kinds |= kindOf(value, kind)
	if kind != json.Composite {
		p.addJSON(value, kind, s.line)
		return
	}
	p.present++
	if p.whyText != "" {
		return
	}
	if depth >= maxDepth {
		p.keepAsText("it lies too deep")
	} else if err := s.addParts(p, value, depth+1); err != nil { // such as half a surrogate pair
		p.keepAsText("a string in it cannot be decoded")
	}
}

func (s *census) addParts(p *place, text string, depth int) error {
	if text[0] == '{' {
		if p.object == nil {
			p.object = newObject()
		}
		return s.addObject(p.object, p, text, depth)
	}
	if p.items == nil {
		p.items = s.newPlace(p.key, singular(snakeCase(p.name)))
	}
	return walkArray(text, func(value string, kind json.Kind) { s.add(p.items, value, kind, depth) })
}

func kindOf(value string, kind json.Kind) kinds {
	switch {
	case kind == json.Null, kind == json.String && strings.TrimSpace(value) == "":
		return 0
	case kind == json.String:
		return strs
	case kind == json.Bool:
		return bools
	case kind != json.Composite:
		return numbers
	case value[0] == '{':
		return objects
	}
	return arrays
}

// addJSON takes note of a value with no parts. What JSON writes as a string stays one, unless it is a time or money.
func (c *column) addJSON(value string, kind json.Kind, line int) {
	switch {
	case kind == json.Null:
		return
	case kind == json.NotFinite && value == "NaN":
		c.addMarker(value)
		c.bareNaN = true
	case kind == json.String && strings.TrimSpace(value) == "":
		c.blank = true
	case kind == json.String && cell.LooksNull(value):
		c.addMarker(value)
	default:
		c.add(value, line)
		c.numbers[comma] = numberFit{}
		if kind == json.String {
			c.isBool = false
			if !c.money || strings.Contains(value, ",") {
				c.numbers = [len(marks)]numberFit{}
			}
		}
	}
	c.present++
}
