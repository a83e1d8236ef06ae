package wire

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	kindNullable = "nullable"
	kindList     = "list"
	kindMap      = "map"
	kindRecord   = "record"
	kindEnum     = "enum"
	kindString   = "string"
)

// Type describes the layout of a value. Build one with [Scalar], [Enum], [Nullable], [List], [Map]
// or [Record]. Its JSON form is part of the checkpoint format.
type Type struct {
	Kind   string   `json:"kind"`             // a scalar's name, "enum", "nullable", "list", "map" or "record"
	Words  []string `json:"words,omitempty"`  // of an enum
	Key    *Type    `json:"key,omitempty"`    // of a map
	Elem   *Type    `json:"elem,omitempty"`   // of a nullable, list or map
	Fields []Field  `json:"fields,omitempty"` // of a record
}

// Field is a named part of a record.
type Field struct {
	Name   string `json:"name"`
	Column string `json:"column,omitempty"` // empty if it is the name
	Format string `json:"-"`                // of its times, when they are shown
	Type   Type   `json:"type"`
}

// Scalar is the type that a schema calls name: string, bytes, bool, int32, int64, float64,
// decimal, date or timestamp.
func Scalar(name string) Type { return Type{Kind: name} }

// Enum is laid out as a String, so words may be added and may change places.
func Enum(words ...string) Type { return Type{Kind: kindEnum, Words: words} }

// isText reports whether t is a string or an enum, each of which may become the other.
func (t Type) isText() bool { return t.Kind == kindString || t.Kind == kindEnum }

func sameKind(a, b Type) bool { return a.Kind == b.Kind || a.isText() && b.isText() }

// Nullable is laid out as a Bool and then, if that is true, a t.
func Nullable(t Type) Type { return Type{Kind: kindNullable, Elem: &t} }

// List is laid out as a Len and then that many items.
func List(item Type) Type { return Type{Kind: kindList, Elem: &item} }

// Map is laid out as a Len and then that many pairs of a key and a value.
func Map(key, value Type) Type { return Type{Kind: kindMap, Key: &key, Elem: &value} }

// Record is laid out as its fields, in order.
func Record(fields ...Field) Type { return Type{Kind: kindRecord, Fields: fields} }

// String spells t as a schema would, with a record's fields in braces.
func (t Type) String() string {
	switch t.Kind {
	case kindEnum:
		return fmt.Sprintf("enum%q", t.Words)
	case kindNullable:
		return fmt.Sprintf("%v?", t.Elem)
	case kindList:
		return fmt.Sprintf("list[%v]", t.Elem)
	case kindMap:
		return fmt.Sprintf("map[%v]%v", t.Key, t.Elem)
	case kindRecord:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + ": " + f.Type.String()
		}
		return "{" + strings.Join(fields, ", ") + "}"
	}
	return t.Kind
}

func equal(a, b *Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && slices.Equal(a.Words, b.Words) && equal(a.Key, b.Key) && equal(a.Elem, b.Elem) &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y Field) bool { return x.Name == y.Name && x.Column == y.Column && equal(&x.Type, &y.Type) })
}

// fieldIndex returns the position of the field called name, or -1.
func (t Type) fieldIndex(name string) int {
	return slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name })
}

// validate refuses what cannot be laid out, as a Type read from a file may be.
func (t *Type) validate() error {
	if t == nil {
		return errors.New("a part is missing")
	}
	switch t.Kind {
	case kindEnum:
		if len(t.Words) == 0 {
			return errors.New("an enum has no words")
		}
	case kindNullable, kindList:
		return t.Elem.validate()
	case kindMap:
		if err := t.Key.validate(); err != nil {
			return err
		}
		return t.Elem.validate()
	case kindRecord:
		for i, f := range t.Fields {
			if t.fieldIndex(f.Name) != i {
				return fmt.Errorf("two fields are called %q", f.Name)
			}
			if err := f.Type.validate(); err != nil {
				return err
			}
		}
		return nil
	}
	if scalarCopier(t.Kind) == nil {
		return fmt.Errorf("%q is not a known type", t.Kind)
	}
	return nil
}
