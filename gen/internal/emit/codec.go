package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// This file has the wire codec of a type, by which its values are saved.

// heldType is the Go type in which state holds a value. It is what users see but for a list, which
// they get as a runtime.List and so cannot add to.
func heldType(t schema.Type) *jen.Statement {
	if t.Form() == schema.FormList {
		return st("Items").Index(gotype.Of(*t.Elem))
	}
	return gotype.Of(t)
}

// codec returns the wire.Codec of the [heldType] of t.
func (e *emitter) codec(t schema.Type) *jen.Statement {
	if t.Form() == schema.FormScalar {
		return wire(schema.GoName(string(t.Scalar))).Call()
	}
	result := wire("Codec").Index(heldType(t))
	return e.helper(plan.TypeHelper("Codec", t), jen.Params().Add(result), func() []jen.Code {
		fields := jen.Values(jen.Id("Type: layout"), field("Put", e.putFunc(t)), field("Get", e.getFunc(t)))
		return []jen.Code{jen.Id("layout :=").Add(e.layout(t)), jen.Return(jen.Add(result, fields))}
	}).Call()
}

// layout returns the wire.Type of t, which a checkpoint holds so that it resumes after a change of schema.
func (e *emitter) layout(t schema.Type) jen.Code {
	switch t.Form() {
	case schema.FormScalar:
		return e.codec(t).Dot("Type")
	case schema.FormNullable:
		return wire("Nullable").Call(e.layout(t.NonNull()))
	case schema.FormList:
		return wire("List").Call(e.layout(*t.Elem))
	default:
		var fields []jen.Code
		for _, f := range t.Record.Fields {
			fields = append(fields, wire("Field").Values(field("Name", jen.Lit(f.Name)), field("Type", e.layout(f.Type))))
		}
		return wire("Record").Add(arguments(fields...))
	}
}

// wireMethod names the method of wire.Writer and wire.Reader for a scalar.
func wireMethod(t schema.Type) string {
	if isTime(t) {
		return "Time"
	}
	return schema.GoName(string(t.Scalar))
}

// put writes v to w.
func (e *emitter) put(t schema.Type, v string) jen.Code {
	if t.Form() == schema.FormScalar {
		return id("w.%s(%s)", wireMethod(t), v)
	}
	return e.putFunc(t).Call(id("w, %s", v))
}

func (e *emitter) putFunc(t schema.Type) *jen.Statement {
	signature := jen.Params(jen.Id("w").Op("*").Add(wire("Writer")), jen.Id("v").Add(heldType(t)))
	return e.helper(plan.TypeHelper("Put", t), signature, func() []jen.Code {
		switch t.Form() {
		case schema.FormNullable:
			return []jen.Code{jen.Id("w.Bool(v.Valid)"), jen.If(jen.Id("v.Valid")).Block(e.put(t.NonNull(), "v.V"))}
		case schema.FormList:
			return []jen.Code{jen.Id("w.Len(v.Len())"), jen.For(jen.Id("item := range v.All()")).Block(e.put(*t.Elem, "item"))}
		default:
			var body []jen.Code
			for _, f := range t.Record.Fields {
				body = append(body, e.put(f.Type, "v."+f.GoName))
			}
			return body
		}
	})
}

// get reads a value from r.
func (e *emitter) get(t schema.Type) jen.Code {
	if t.Form() == schema.FormScalar {
		return id("r.%s()", wireMethod(t))
	}
	return e.getFunc(t).Call(jen.Id("r"))
}

func (e *emitter) getFunc(t schema.Type) *jen.Statement {
	signature := jen.Params(jen.Id("r").Op("*").Add(wire("Reader"))).Add(heldType(t))
	return e.helper(plan.TypeHelper("Get", t), signature, func() []jen.Code {
		switch t.Form() {
		case schema.FormNullable:
			return []jen.Code{
				jen.If(jen.Id("!r.Bool()")).Block(jen.Return(gotype.Of(t).Values())),
				jen.Return(rt("Some").Call(e.get(t.NonNull()))),
			}
		case schema.FormList:
			return []jen.Code{
				jen.Var().Id("items").Add(heldType(t)),
				jen.For(jen.Id("range r.Len()")).Block(st("Push").Call(jen.Id("&items"), e.get(*t.Elem))),
				jen.Return(jen.Id("items")),
			}
		default:
			var fields literal.Fields
			for _, f := range t.Record.Fields {
				fields.Set(f.GoName, e.get(f.Type))
			}
			return []jen.Code{jen.Return(gotype.Of(t).Add(fields.Compact()))}
		}
	})
}
