package gotype

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/schema"
)

// Getter names the method that reads a scalar, which every format calls as package cell does: Int32, Date.
func Getter(field *schema.Field) string { return schema.GoName(string(field.Type.Scalar)) }

// Value returns a field of the record r, without its Valid if it is nullable.
func Value(field *schema.Field) *jen.Statement {
	if field.Type.Nullable {
		return jen.Id("r").Dot(field.GoName).Dot("V")
	}
	return jen.Id("r").Dot(field.GoName)
}

// Written returns the word for the type that a field is written as, as in cell.AppendInt, and its
// [Value] in that type.
func Written(field *schema.Field) (word string, value *jen.Statement) {
	switch field.Type.Scalar {
	case schema.Int32:
		return "Int", jen.Int64().Call(Value(field))
	case schema.Int64:
		return "Int", Value(field)
	case schema.Float64:
		return "Float", Value(field)
	}
	return Getter(field), Value(field)
}
