package wire

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Migrate is that of the zero Matching.
func Migrate(data []byte, from, to Type) ([]byte, Changes, error) {
	return Matching{}.Migrate(data, from, to)
}

// Migrate rewrites data, any number of values of type from one after another, as values of type to.
//
// The fields of a record are matched at any depth, and may change order. An added field reads as its
// Go zero value or null, and a T may become a T?. An enum may change its words, and a string become
// an enum or the reverse, as long as every saved value fits. All else is refused, even when data is empty:
//
//   - a record that both loses and gains a field, because a rename would silently lose its values;
//   - any change to a map's key but the order and the names of its fields, because keys could collide or be orphaned;
//   - any other change of type.
//
// When the types are equal, out is data itself, unread.
func (m Matching) Migrate(data []byte, from, to Type) (out []byte, changes Changes, err error) {
	if equal(&from, &to) {
		return data, Changes{}, nil
	}
	for _, t := range []Type{from, to} {
		if err := t.validate(); err != nil {
			return nil, Changes{}, fmt.Errorf("invalid type %v: %w", t, err)
		}
	}
	p := planner{Matching: m}
	rewrite, err := p.plan(from, to, "")
	if err != nil {
		return nil, Changes{}, err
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
		return nil, Changes{}, r.err
	}
	return w.Buf, p.Changes, nil
}

// planner compares two types once, so that no value has to be compared with either.
type planner struct {
	Matching
	Changes
	reshaped bool // a field has come or gone, or has become nullable
}

// plan returns the rewriter from one valid type to another. path names the field, for messages.
func (p *planner) plan(from, to Type, path string) (rewriter, error) {
	if to.Kind == kindNullable && from.Kind != kindNullable {
		if !sameKind(from, *to.Elem) && !widens(from, *to.Elem) {
			return nil, changed(from, to, path)
		}
		p.reshaped, p.Rewritten = true, true
		value, err := p.plan(from, *to.Elem, path)
		return makePresent(value), err
	}
	if !sameKind(from, to) && !widens(from, to) {
		return nil, changed(from, to, path)
	}
	switch to.Kind {
	case kindEnum:
		p.Rewritten = p.Rewritten || !equal(&from, &to) // a value may be refused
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

// widens reports whether an int32 has become an int64, which has the same bytes.
func widens(from, to Type) bool { return from.Kind == "int32" && to.Kind == "int64" }

func (p *planner) planMap(from, to Type, path string) (rewriter, error) {
	outside := p.reshaped
	p.reshaped = false
	key, err := p.plan(*from.Key, *to.Key, path)
	if errors.Is(err, ErrCrossed) {
		return nil, err
	} else if err != nil || p.reshaped {
		return nil, fmt.Errorf("the key of %s was %v and is now %v; a key's fields may only change their order, or be renamed with their columns kept",
			subject(path), from.Key, to.Key)
	}
	p.reshaped = outside
	value, err := p.plan(*from.Elem, *to.Elem, path)
	return rewriteEach(key, value), err
}

func (p *planner) planRecord(from, to Type, path string) (rewriter, error) {
	targets, err := p.match(from, to, path)
	if err != nil {
		return nil, err
	}
	if err := p.noteChanges(from, to, targets, path); err != nil {
		return nil, err
	}
	record := recordRewriter{fields: make([][]byte, len(to.Fields))}
	for i, old := range from.Fields {
		// A removed field must still be read to get past it, so it is rewritten as itself, to nowhere.
		now := old
		if targets[i] >= 0 {
			now = to.Fields[targets[i]]
		}
		rewrite, err := p.plan(old.Type, now.Type, join(path, now.Name))
		if err != nil {
			return nil, err
		}
		record.moves = append(record.moves, fieldMove{rewrite, targets[i]})
	}
	for i, f := range to.Fields {
		var zero Writer
		putZero(&zero, f.Type)
		record.fields[i] = zero.Buf
	}
	return record.rewrite, nil
}

func (p *planner) noteChanges(from, to Type, targets []int, path string) error {
	var lost, gained []string
	for i, old := range from.Fields {
		p.Rewritten = p.Rewritten || targets[i] != i
		if targets[i] < 0 {
			lost = append(lost, join(path, old.Name))
		} else if to.Fields[targets[i]].column() != old.column() && !p.NoColumns && !p.ByName {
			p.Recolumned = append(p.Recolumned, join(path, old.Name))
		}
	}
	for i, f := range to.Fields {
		if !slices.Contains(targets, i) {
			gained = append(gained, join(path, f.Name))
		}
	}
	if len(lost) > 0 && len(gained) > 0 {
		rename := "give the new field the old one's column"
		if p.NoColumns {
			rename += " (if that was not its name, first resume and stop once with the old name)"
		}
		return fmt.Errorf(`a record lost "%s" and gained "%s", which looks like a rename and would lose the saved values; `+
			"%s, or add in one release and remove in the next",
			strings.Join(lost, `", "`), strings.Join(gained, `", "`), rename)
	}
	if len(lost) > 0 || len(gained) > 0 {
		p.reshaped, p.Rewritten = true, true
	}
	p.Dropped, p.Gained = append(p.Dropped, lost...), append(p.Gained, gained...)
	return nil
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
