package json

import (
	"errors"
	"fmt"
	"strings"
)

// This file says which value has made a record a bad one.

var errContested = errors.New("several keys differ from it only in case or punctuation; set the field's column to one of them")

func (v Values) check(i int, err error) {
	if err != nil {
		v.fail(i, err)
	}
}

// fail keeps the first error of a record.
func (v Values) fail(i int, err error) {
	top := v.tape.top()
	if top.err != nil {
		return
	}
	path := ""
	for t, at := v.tape, v.first+i; t != nil; t, at = t.outer, t.outerAt {
		inside, _ := t.pathTo(at, 0, t.root)
		path = inside + path
	}
	path = strings.TrimPrefix(path, ".")
	switch {
	case path == "":
		top.err = err
	case top.isParser:
		top.err = fmt.Errorf("at %q: %w", path, err)
	default:
		top.err = fmt.Errorf("column %q: %w", path, err)
	}
}

func (t *tape) top() *tape {
	for t.outer != nil {
		t = t.outer
	}
	return t
}

// failMissing is fail for a value that is null or absent.
func (v Values) failMissing(i int) {
	t := v.tape
	if t.top().err != nil {
		return
	}
	advice := `end the field's type with "?"`
	switch inner := v.layout.of(i); {
	case inner != nil && inner.form == formMap:
		advice = `write its type as "(map[K]V)?"`
	case v.layout.form == formList:
		advice = `write the list's type as "list[T?]"`
	case v.layout.form == formMap:
		advice = `write the map's type as "map[K]V?"`
	}
	if v.at(i).kind == Null {
		v.fail(i, errors.New("the value is null; if it may be, "+advice))
		return
	}
	if t.outer == nil && !t.isParser && v.layout == t.root {
		v.check(i, t.wrapsRecords(i))
	}
	v.fail(i, errors.New("the object has no such key; if it may be absent, "+advice))
}

// pathTo spells the way from the value at from, whose layout is l, to the one at target: ".items[2].sku".
// The count of a list or a map stands for the whole.
func (t *tape) pathTo(target, from int, l *layout) (path string, found bool) {
	v := Values{t, l, int(t.values[from].parts)}
	switch {
	case from == target:
		return "", true
	case v.first == 0:
		return "", false
	case l.form != formRecord && target == v.first-1:
		return "", true
	}
	n := len(l.columns)
	if l.form != formRecord {
		n = int(v.at(-1).end)
	}
	for i := range n {
		if rest, found := t.pathTo(target, v.first+i, l.of(i)); found {
			return v.step(i) + rest, true
		}
	}
	return "", false
}

// step spells value i as a part of a path.
func (v Values) step(i int) string {
	switch v.layout.form {
	case formList:
		return fmt.Sprintf("[%d]", i)
	case formMap: // by its place, since a message that hides the data still shows its column
		return fmt.Sprintf("[entry %d]", i/2)
	default:
		return "." + v.layout.columns[i].Name
	}
}
