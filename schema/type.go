package schema

import "slices"

// A Scalar is a field type, spelled as in the schema.
type Scalar string

// The field types.
const (
	String    Scalar = "string"
	Bool      Scalar = "bool"
	Int32     Scalar = "int32"
	Int64     Scalar = "int64"
	Float64   Scalar = "float64"
	Decimal   Scalar = "decimal"
	Date      Scalar = "date"
	Timestamp Scalar = "timestamp"
)

// A Type is a scalar, a record, list[Elem] or map[Key]Elem, and may be nullable.
// Code that walks one switches on its [Form].
type Type struct {
	Scalar    Scalar
	Record    *Record
	Key, Elem *Type
	Nullable  bool
}

// A Form is the outermost layer of a type.
type Form int

// The forms.
const (
	FormScalar Form = iota
	FormNullable
	FormRecord
	FormList
	FormMap
)

// Form returns the outermost layer of t. Inside a nullable is [Type.NonNull].
func (t Type) Form() Form {
	switch {
	case t.Nullable:
		return FormNullable
	case t.Record != nil:
		return FormRecord
	case t.Key != nil:
		return FormMap
	case t.Elem != nil:
		return FormList
	default:
		return FormScalar
	}
}

// NonNull returns the type of a value of t that is not null.
func (t Type) NonNull() Type {
	t.Nullable = false
	return t
}

// Contains reports whether t, or a type at any depth inside it, passes test.
func (t Type) Contains(test func(Type) bool) bool {
	if test(t) {
		return true
	}
	switch t.Form() {
	case FormNullable:
		return t.NonNull().Contains(test)
	case FormRecord:
		return slices.ContainsFunc(t.Record.Fields, func(f *Field) bool { return f.Type.Contains(test) })
	case FormList:
		return t.Elem.Contains(test)
	case FormMap:
		return t.Key.Contains(test) || t.Elem.Contains(test)
	default:
		return false
	}
}

// String spells the type as the schema does.
func (t Type) String() string {
	switch t.Form() {
	case FormNullable:
		return t.NonNull().String() + "?"
	case FormRecord:
		return t.Record.Name
	case FormList:
		return "list[" + t.Elem.String() + "]"
	case FormMap:
		return "map[" + t.Key.String() + "]" + t.Elem.String()
	default:
		return string(t.Scalar)
	}
}
