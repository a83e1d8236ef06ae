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
	Decimal = "github.com/govalues/decimal"
)

// Of returns the Go type of t.
func Of(t schema.Type) *jen.Statement {
	switch {
	case t.Record != nil:
		return jen.Id(t.Record.GoName)
	case t.Nullable:
		return jen.Qual(Runtime, "Null").Index(Of(schema.Type{Scalar: t.Scalar}))
	case t.Scalar == schema.Decimal:
		return jen.Qual(Decimal, "Decimal")
	case t.Scalar == schema.Date, t.Scalar == schema.Timestamp:
		return jen.Qual("time", "Time")
	default:
		return jen.Id(string(t.Scalar))
	}
}

// Key returns the Go type of a keyed node's key.
func Key(n *schema.Node) *jen.Statement {
	if n.KeyIsStruct {
		return jen.Id(n.GoName + "Key")
	}
	return Of(n.KeyBy[0].Type)
}

// RepeatedHour returns the cell.RepeatedHour of a source that sets one.
func RepeatedHour(s *schema.Source) *jen.Statement {
	return jen.Qual(Runtime+"/format/cell", schema.GoName(s.RepeatedHour))
}
