// Package gotype spells a schema's types in Go.
package gotype

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/schema"
)

// Import paths that generated code uses.
const (
	Module  = "github.com/streamgen-dev/streamgen"
	Runtime = Module + "/runtime"
	Cell    = Runtime + "/format/cell"
	Decimal = "github.com/govalues/decimal"
)

// Of returns the Go type of t.
func Of(t schema.Type) *jen.Statement {
	switch form := t.Form(); {
	case form == schema.FormNullable:
		return jen.Qual(Runtime, "Null").Index(Of(t.NonNull()))
	case form == schema.FormRecord:
		return jen.Id(t.Record.GoName)
	case form == schema.FormList:
		return jen.Qual(Runtime, "List").Index(Of(*t.Elem))
	case form == schema.FormMap:
		panic("gotype: a map is state, and not a value: " + t.String())
	case t.Scalar == schema.Decimal:
		return jen.Qual(Decimal, "Decimal")
	case t.Scalar == schema.Date, t.Scalar == schema.Timestamp:
		return jen.Qual("time", "Time")
	default:
		return jen.Id(string(t.Scalar))
	}
}

// Struct returns the struct type of r.
func Struct(r *schema.Record) jen.Code {
	return jen.StructFunc(func(g *jen.Group) {
		for _, field := range r.Fields {
			g.Id(field.GoName).Add(Of(field.Type))
		}
	})
}
