package gotype

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/schema"
)

// Getter names the method that reads a scalar, which every format calls as package cell does: Int32, Date.
func Getter(t schema.Type) string { return schema.GoName(string(t.Scalar)) }

// Written returns the word for the type that a scalar is written as, as in cell.AppendInt, and value in that type.
func Written(t schema.Type, value jen.Code) (word string, written jen.Code) {
	switch t.Scalar {
	case schema.Int32:
		return "Int", jen.Int64().Call(value)
	case schema.Int64:
		return "Int", value
	case schema.Float64:
		return "Float", value
	}
	return Getter(t), value
}
