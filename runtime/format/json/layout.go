package json

import (
	"unicode"
	"unicode/utf8"
)

// A layout says which keys matter. A key's path is the keys that lead to it, joined by dots, so
// column a.b is found in {"a":{"b":1}} and in {"a.b":1}.
type layout struct {
	columns []string
	slots   []int // of each column
	exact   map[string]*target
	folded  map[string]*target // nil where two paths fold alike
}

// A target is a column, an object with columns inside it, or both.
type target struct {
	path           string
	slot           int
	column, parent bool
}

func newLayout(columns []string) *layout {
	l := &layout{columns: columns, exact: map[string]*target{}, folded: map[string]*target{}}
	for _, column := range columns {
		t := l.add(column)
		t.column = true
		l.slots = append(l.slots, t.slot)
		for i := range len(column) {
			if column[i] == '.' {
				l.add(column[:i]).parent = true
			}
		}
	}
	return l
}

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
