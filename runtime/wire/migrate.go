package wire

import (
	"fmt"
	"strings"
)

// Migrate rewrites data, any number of values of type from one after another, as values of type to.
//
// The fields of a record are matched by name, at any depth, and may change order. An added field
// reads as its Go zero value or null, and a T may become a T?. A removed field is listed in dropped,
// by its dotted path. An enum may change its words, and a string become an enum or the reverse, as
// long as every saved value fits. All else is refused, even when data is empty:
//
//   - a record that both loses and gains a field, because a rename would silently lose its values;
//   - any change to a map's key but the order of its fields, because keys could collide or be orphaned;
//   - any other change of type.
//
// When the types are equal, out is data itself, unread.
func Migrate(data []byte, from, to Type) (out []byte, dropped []string, err error) {
	if equal(&from, &to) {
		return data, nil, nil
	}
	for _, t := range []Type{from, to} {
		if err := t.validate(); err != nil {
			return nil, nil, fmt.Errorf("invalid type %v: %w", t, err)
		}
	}
	var p planner
	rewrite, err := p.plan(from, to, "")
	if err != nil {
		return nil, nil, err
	}
	r, w := NewReader(data), &Writer{Buf: make([]byte, 0, len(data))}
	for r.More() {
		start := r.pos
		rewrite(r, w)
		if r.pos == start { // a record with no fields takes no bytes
			r.fail("the end")
		}
	}
	if r.err != nil {
		return nil, nil, r.err
	}
	return w.Buf, p.dropped, nil
}

// planner compares two types once, so that no value has to be compared with either.
type planner struct {
	dropped []string
}

// plan returns the rewriter from one valid type to another. path names the field, for messages.
func (p *planner) plan(from, to Type, path string) (rewriter, error) {
	if to.Kind == kindNullable && from.Kind != kindNullable {
		if !sameKind(from, *to.Elem) {
			return nil, changed(from, to, path)
		}
		value, err := p.plan(from, *to.Elem, path)
		return makePresent(value), err
	}
	if !sameKind(from, to) {
		return nil, changed(from, to, path)
	}
	switch to.Kind {
	case kindEnum:
		return rewriteWord(to.Words, subject(path)), nil
	case kindNullable:
		value, err := p.plan(*from.Elem, *to.Elem, path)
		return rewriteNullable(value), err
	case kindList:
		item, err := p.plan(*from.Elem, *to.Elem, path)
		return rewriteEach(item), err
	case kindMap:
		return p.planMap(from, to, path)
	case kindRecord:
		return p.planRecord(from, to, path)
	}
	return scalarCopier(from.Kind).copy, nil
}

func (p *planner) planMap(from, to Type, path string) (rewriter, error) {
	if !sameButForOrder(*from.Key, *to.Key) {
		return nil, fmt.Errorf("the key of %s was %v and is now %v; only the order of a key's fields may change",
			subject(path), from.Key, to.Key)
	}
	key, err := p.plan(*from.Key, *to.Key, path)
	if err != nil {
		return nil, err
	}
	value, err := p.plan(*from.Elem, *to.Elem, path)
	return rewriteEach(key, value), err
}

func (p *planner) planRecord(from, to Type, path string) (rewriter, error) {
	lost, gained := fieldsOnlyIn(from, to, path), fieldsOnlyIn(to, from, path)
	if len(lost) > 0 && len(gained) > 0 {
		return nil, fmt.Errorf(`a record lost "%s" and gained "%s", which looks like a rename and would lose the saved values; `+
			"keep the old name, or add in one release and remove in the next",
			strings.Join(lost, `", "`), strings.Join(gained, `", "`))
	}
	p.dropped = append(p.dropped, lost...)

	record := recordRewriter{fields: make([][]byte, len(to.Fields))}
	for _, old := range from.Fields {
		// A removed field must still be read to get past it, so it is rewritten as itself, to nowhere.
		target, now := to.fieldIndex(old.Name), old.Type
		if target >= 0 {
			now = to.Fields[target].Type
		}
		rewrite, err := p.plan(old.Type, now, join(path, old.Name))
		if err != nil {
			return nil, err
		}
		record.moves = append(record.moves, fieldMove{rewrite, target})
	}
	for i, f := range to.Fields {
		var zero Writer
		putZero(&zero, f.Type)
		record.fields[i] = zero.Buf
	}
	return record.rewrite, nil
}

func fieldsOnlyIn(a, b Type, path string) []string {
	var paths []string
	for _, f := range a.Fields {
		if b.fieldIndex(f.Name) < 0 {
			paths = append(paths, join(path, f.Name))
		}
	}
	return paths
}

func sameButForOrder(a, b Type) bool {
	if !sameKind(a, b) {
		return false
	}
	switch a.Kind {
	case kindNullable, kindList:
		return sameButForOrder(*a.Elem, *b.Elem)
	case kindMap:
		return sameButForOrder(*a.Key, *b.Key) && sameButForOrder(*a.Elem, *b.Elem)
	case kindRecord:
		for _, f := range a.Fields {
			if i := b.fieldIndex(f.Name); i < 0 || !sameButForOrder(f.Type, b.Fields[i].Type) {
				return false
			}
		}
		return len(a.Fields) == len(b.Fields)
	}
	return true
}

func changed(from, to Type, path string) error {
	return fmt.Errorf("%s was %v and is now %v", subject(path), from, to)
}

func subject(path string) string {
	if path == "" {
		return "the value"
	}
	return fmt.Sprintf("field %q", path)
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
