package json

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/state"
)

// Parts returns those of value i, which is a record, a list or a map.
func (v Values) Parts(i int) Values {
	if parts := v.at(i).parts; parts != 0 {
		return Values{v.tape, v.layout.of(i), int(parts)}
	}
	return v.partsInText(i)
}

// Len returns the number of items of a list, or of entries of a map.
func (v Values) Len() int {
	if v.layout.form == formMap {
		return int(v.at(-1).end) / 2
	}
	return int(v.at(-1).end)
}

// partsInText reads a value that the scan has passed over. That is mostly JSON inside a string.
func (v Values) partsInText(i int) Values {
	t, l := v.tape, v.layout.of(i)
	text, _ := v.read(i)
	if t.top().err != nil {
		return t.noParts(l)
	}
	if start := strings.TrimSpace(text); start != "" && start[0] == l.opener {
		if t.inner == nil {
			t.inner = newTape(t.layouts)
		}
		in := t.inner
		in.root, in.outer, in.outerAt, in.nullValues = l, t, v.first+i, t.nullValues
		in.setSyntax(t.inString)
		if in.loadValue(text) {
			return Values{in, l, int(in.values[0].parts)}
		}
		v.fail(i, in.err)
	} else if l.form == formList {
		v.fail(i, fmt.Errorf("%s is not a JSON array", cell.Quote(text)))
	} else {
		v.fail(i, fmt.Errorf("%s is not a JSON object", cell.Quote(text)))
	}
	return t.noParts(l)
}

// noParts stands for a value of a bad record, with no item and no column. All share their slots, as a list may have millions.
func (t *tape) noParts(l *layout) Values {
	t.addSlots(max(t.located+1+len(l.exact)-len(t.values), 0))
	return Values{t, l, t.located + 1}
}

// Entries sorts the entries that have been read from the map v, and refuses a key that is there twice.
func Entries[K cmp.Ordered, V any](v Values, pairs []state.Pair[K, V]) []state.Pair[K, V] {
	if i := repeatedKey(pairs); i >= 0 {
		v.fail(-1, fmt.Errorf("key %s appears twice", cell.Quote(fmt.Sprint(pairs[i].Key))))
	}
	return pairs
}

// repeatedKey sorts pairs, and returns the index of a key that is there twice, or -1.
func repeatedKey[K cmp.Ordered, V any](pairs []state.Pair[K, V]) int {
	state.SortPairs(pairs)
	for i := 1; i < len(pairs); i++ {
		if pairs[i].Key == pairs[i-1].Key {
			return i
		}
	}
	return -1
}

// A Parser reads one nested value from its JSON text, as a CSV cell or a message's key has it.
type Parser[T, S any] struct {
	layouts *layouts
	holder  *layout // of which the value is the only part
	decode  func(Values, *S, *T)
	tapes   sync.Pool
}

// NewParser is Input for a Parser. decode finds the value at index 0.
func NewParser[T, S any](shape *Shape, decode func(Values, *S, *T)) *Parser[T, S] {
	all := newLayouts(shape)
	return &Parser[T, S]{layouts: all, holder: &layout{Shape: &Shape{}, inner: []*layout{all.root}}, decode: decode}
}

// Parse sets into, which may keep substrings of text. An empty text is null. It may be called concurrently.
func (p *Parser[T, S]) Parse(text string, syntax cell.Syntax, slabs *S, into *T) error {
	t, ok := p.tapes.Get().(*tape)
	if !ok {
		t = newTape(p.layouts)
	}
	defer p.tapes.Put(t)
	defer t.shrink()
	t.isParser = true
	t.setSyntax(syntax)
	if t.loadValue(cmp.Or(text, "null")) {
		p.decode(Values{t, p.holder, 0}, slabs, into)
	}
	return t.err
}
