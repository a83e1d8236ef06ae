package json

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// A layout is a Shape that has been prepared for scanning.
//
// That of a record says which keys matter. A key's path is the keys that lead to it, joined by
// dots, so column a.b is found in {"a":{"b":1}} and in {"a.b":1}.
type layout struct {
	*Shape
	opener byte
	inner  []*layout // of each column or, in a list or a map, of the one type that it holds

	path     string // to the first place of a record, for messages
	required uint64 // a bit for each column that is not nullable
	number   int    // of a record, among the layouts
	exact    map[string]*target
	folded   map[string]*target // nil where two paths fold alike
}

// A target is a column, an object with columns inside it, or both.
type target struct {
	path           string
	slot           int // a column's is its index
	column, parent bool
	inner          *layout
}

// layouts holds a layout and, once each, those of the records in it.
type layouts struct {
	root    *layout
	records []*layout
}

func newLayouts(root *Shape) *layouts {
	all := new(layouts)
	all.root = all.prepare(root, "")
	return all
}

func (all *layouts) prepare(s *Shape, path string) *layout {
	if s == nil {
		return nil
	}
	switch s.form {
	case formList:
		return &layout{Shape: s, opener: '[', inner: []*layout{all.prepare(s.elem, path)}}
	case formMap:
		return &layout{Shape: s, opener: '{', inner: []*layout{all.prepare(s.elem, path)}}
	}
	if i := slices.IndexFunc(all.records, func(l *layout) bool { return l.Shape == s }); i >= 0 {
		return all.records[i]
	}
	l := &layout{Shape: s, opener: '{', path: path, number: len(all.records), exact: map[string]*target{}, folded: map[string]*target{}}
	all.records = append(all.records, l)
	for _, column := range s.columns {
		t := l.add(column.Name)
		t.column, t.inner = true, all.prepare(column.Shape, path+column.Name+".")
		l.inner = append(l.inner, t.inner)
		if !column.Nullable {
			l.required |= 1 << t.slot
		}
	}
	for _, column := range s.columns {
		for i := range len(column.Name) {
			if column.Name[i] == '.' {
				l.add(column.Name[:i]).parent = true
			}
		}
	}
	return l
}

// of returns the layout of value i of a record, a list or a map.
func (l *layout) of(i int) *layout { return l.inner[min(i, len(l.inner)-1)] }

func (l *layout) add(path string) *target {
	if t := l.exact[path]; t != nil {
		return t
	}
	t := &target{path: path, slot: len(l.exact)}
	l.exact[path] = t
	folded := string(appendFolded(nil, path))
	if _, taken := l.folded[folded]; taken {
		l.folded[folded] = nil
	} else {
		l.folded[folded] = t
	}
	return t
}

// find returns the target of a key inside parent, which is nil at the top, or nil if it has none.
// loose says that the key matches only when case, spaces, hyphens and underscores are ignored.
func (l *layout) find(parent *target, key string) (t *target, loose bool) {
	var room [128]byte
	path := room[:0]
	if parent != nil {
		path = append(append(path, parent.path...), '.')
	}
	if t := l.exact[string(append(path, key...))]; t != nil {
		return t, false
	}
	path = path[:0]
	if parent != nil {
		path = append(appendFolded(path, parent.path), '.')
	}
	return l.folded[string(appendFolded(path, key))], true
}

func appendFolded(dst []byte, name string) []byte {
	for _, r := range name {
		if r != '_' && r != '-' && !unicode.IsSpace(r) {
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		}
	}
	return dst
}
