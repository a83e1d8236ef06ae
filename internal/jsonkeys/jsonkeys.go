// Package jsonkeys says where a JSON object has each column of a record, so that sinks and taps agree.
package jsonkeys

import (
	"slices"
	"strings"
)

// A Member is a key, with an object or else the value of a column.
type Member struct {
	Key    string
	Object []*Member
	Column int // its index, if Object is nil
}

// Nest arranges columns in objects by their dots, each object where its first column is.
func Nest(columns []string) []*Member {
	var root Member
	for index, column := range columns {
		parent, keys := &root, keysOf(column, columns)
		for _, key := range keys[:len(keys)-1] {
			i := slices.IndexFunc(parent.Object, func(m *Member) bool { return m.Key == key })
			if i < 0 {
				i = len(parent.Object)
				parent.Object = append(parent.Object, &Member{Key: key})
			}
			parent = parent.Object[i]
		}
		parent.Object = append(parent.Object, &Member{Key: keys[len(keys)-1], Column: index})
	}
	return root.Object
}

// keysOf splits a column at its dots. It stays one key, which reads back too, where the dots are
// plainly punctuation, as in "No.", or where another of columns is in the way of its object. The
// schema refuses the latter only for a sink that it knows to write JSON.
func keysOf(column string, columns []string) []string {
	keys := strings.Split(column, ".")
	inTheWay := func(other string) bool { return strings.HasPrefix(column, other+".") }
	if len(keys) > 1 && (slices.Contains(keys, "") || strings.Contains(column, ". ") || slices.ContainsFunc(columns, inTheWay)) {
		return []string{column}
	}
	return keys
}
