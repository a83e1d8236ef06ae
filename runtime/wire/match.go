package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Matching says which field of a record each saved field has become. One that keeps its column is
// the same under another name, and one that keeps only its name is the same with another column.
type Matching struct {
	// NoColumns says that the saved types have no columns. Each is then taken to have been its field's name.
	NoColumns bool
	// ByName leaves columns out of it.
	ByName bool
	// Read has the records that sources read. Their values come from columns, and so follow those
	// even if a name has passed to another field.
	Read []Type
}

// ErrCrossed is in the error for a record whose names say one thing, and its columns another.
var ErrCrossed = errors.New("its saved values could belong to either")

// column returns the name of f in a file.
func (f Field) column() string { return cmp.Or(f.Column, f.Name) }

// match returns, for each field of from, its index in to, or -1.
func (m Matching) match(from, to Type, path string) ([]int, error) {
	byName, byColumn := make([]int, len(from.Fields)), make([]int, len(from.Fields))
	for i, old := range from.Fields {
		byName[i], byColumn[i] = to.fieldIndex(old.Name), successor(from, to, old)
	}
	if m.ByName {
		return byName, nil
	}
	for i, old := range from.Fields {
		if byColumn[i] < 0 || byColumn[i] == byName[i] {
			continue
		}
		now := to.Fields[byColumn[i]]
		nameStays, nameWasTaken := byName[i] >= 0, from.fieldIndex(now.Name) >= 0
		switch {
		case !nameStays && !nameWasTaken, !m.NoColumns && m.isRead(to):
		case m.NoColumns && nameStays && nameWasTaken && !to.looksSwapped(now):
			byColumn[i] = -1 // most likely the record is as it was, and a column happens to be called like a field
		default:
			return nil, fmt.Errorf("field %q has the column of what was field %q, while one of those names has passed to another field, so %w",
				join(path, now.Name), join(path, old.Name), ErrCrossed)
		}
	}
	for i, target := range byName {
		if byColumn[i] < 0 && !slices.Contains(byColumn, target) {
			byColumn[i] = target
		}
	}
	return byColumn, nil
}

// successor returns the index of the field of to that has the column of old. Where several fields
// share a column, that takes the same name too, unless only one of them has been renamed.
func successor(from, to Type, old Field) int {
	if to.has(old) {
		return to.fieldIndex(old.Name)
	}
	renamed := func(t, other Type) []Field {
		return slices.DeleteFunc(slices.Clone(t.Fields), func(f Field) bool { return f.column() != old.column() || other.has(f) })
	}
	if was, now := renamed(from, to), renamed(to, from); len(was) == 1 && len(now) == 1 {
		return to.fieldIndex(now[0].Name)
	}
	return -1
}

// has reports whether t has a field with the name and the column of f.
func (t Type) has(f Field) bool {
	i := t.fieldIndex(f.Name)
	return i >= 0 && t.Fields[i].column() == f.column()
}

// looksSwapped reports whether f has another field's name as its column, and its own name is another's column.
func (t Type) looksSwapped(f Field) bool {
	return f.column() != f.Name && t.fieldIndex(f.column()) >= 0 &&
		slices.ContainsFunc(t.Fields, func(other Field) bool { return other.column() == f.Name })
}

func (m Matching) isRead(record Type) bool {
	return slices.ContainsFunc(m.Read, func(t Type) bool { return t.contains(record) })
}

func (t *Type) contains(part Type) bool {
	return t != nil && (equal(t, &part) || t.Key.contains(part) || t.Elem.contains(part) ||
		slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.contains(part) }))
}

// A place is a field at any depth of records.
type place struct {
	path, column string // each with dots between the levels
	swapped      bool   // it, or a record on the way to it, looksSwapped
}

func (t Type) places() (all []place) {
	if t.Kind == kindNullable {
		return t.Elem.places()
	}
	for _, f := range t.Fields {
		outer := place{f.Name, f.column(), t.looksSwapped(f)}
		all = append(all, outer)
		for _, inner := range f.Type.places() {
			all = append(all, place{join(outer.path, inner.path), join(outer.column, inner.column), outer.swapped || inner.swapped})
		}
	}
	return all
}

func (t Type) placeOf(path string) place {
	for _, p := range t.places() {
		if p.path == path {
			return p
		}
	}
	return place{}
}

// ColumnOf returns the column of a record's field. Both have dots between the levels of nested records.
func (t Type) ColumnOf(path string) string { return t.placeOf(path).column }

// IsSameField reports whether a record's field at path is the one that was saved with another path and
// column. That column is empty if it is not known.
func (t Type) IsSameField(path, savedPath, savedColumn string) bool {
	now := t.placeOf(path)
	switch {
	case now.path == "":
		return false
	case savedColumn != "":
		taken := slices.ContainsFunc(t.places(), func(p place) bool { return p.column == savedColumn })
		return now.column == savedColumn || path == savedPath && !taken
	case path == savedPath:
		return !now.swapped
	}
	return now.column == savedPath && t.placeOf(savedPath).path == ""
}

// Changes is what a migration has found. Fields are listed by their dotted paths.
type Changes struct {
	Dropped    []string
	Gained     []string // which read as zero or null
	Recolumned []string // which have their old name and values, but another column
	// Rewritten says that the bytes of a value may differ, as they do not for a rename.
	Rewritten bool
}

// Within returns the changes to the fields of the record at path.
func (c Changes) Within(path string) Changes {
	inner := func(paths []string) (within []string) {
		for _, p := range paths {
			if rest, found := strings.CutPrefix(p, path+"."); found {
				within = append(within, rest)
			}
		}
		return within
	}
	return Changes{Dropped: inner(c.Dropped), Gained: inner(c.Gained), Recolumned: inner(c.Recolumned), Rewritten: c.Rewritten}
}

// Outdates reports whether a record that is read again may differ from the one that was migrated.
func (c Changes) Outdates() bool { return len(c.Gained) > 0 || len(c.Recolumned) > 0 }
