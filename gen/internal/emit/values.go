package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// This file has what state needs done to a value: normalizing, copying, hashing and ordering.
// Each is one walk of the value's type, and gives an expression for a scalar and a helper function
// for the rest. A key holds no list, so only a codec walks one.

func isTime(t schema.Type) bool { return t.Scalar == schema.Date || t.Scalar == schema.Timestamp }

func isString(t schema.Type) bool { return t.Scalar == schema.String }

func needsKeeping(t schema.Type) bool { return isString(t) || isTime(t) }

// hasEqualForms reports whether two values of t can be equal keys and differ by ==.
func hasEqualForms(t schema.Type) bool { return t.Nullable || isTime(t) || t.Scalar == schema.Decimal }

// helper emits a function on first use, and returns its name.
func (e *emitter) helper(name string, signature jen.Code, body func() []jen.Code) *jen.Statement {
	if e.once(name) {
		declare(e.file(valuesFile), "", jen.Func().Id(name).Add(signature, block(body()...)))
	}
	return jen.Id(name)
}

// rewriteParts returns the body of a function that passes each part of v that needs it through apply.
func rewriteParts(t schema.Type, needs func(schema.Type) bool, apply func(schema.Type, *jen.Statement) *jen.Statement) []jen.Code {
	if t.Form() == schema.FormNullable {
		return []jen.Code{
			jen.If(jen.Id("!v.Valid")).Block(jen.Return(gotype.Of(t).Values())),
			jen.Return(rt("Some").Call(apply(t.NonNull(), jen.Id("v.V")))),
		}
	}
	var body []jen.Code
	for _, f := range t.Record.Fields {
		if f.Type.Contains(needs) {
			body = append(body, id("v.%s =", f.GoName).Add(apply(f.Type, id("v.%s", f.GoName))))
		}
	}
	return append(body, jen.Return(jen.Id("v")))
}

// canonical returns v in the one form that == finds equal for equal keys.
func (e *emitter) canonical(t schema.Type, v *jen.Statement) *jen.Statement {
	switch {
	case !t.Contains(hasEqualForms):
		return v
	case t.Form() != schema.FormScalar:
		return e.helper(plan.TypeHelper("Canonical", t), jen.Params(param("v", t)).Add(gotype.Of(t)), func() []jen.Code {
			return rewriteParts(t, hasEqualForms, e.canonical)
		}).Call(v)
	case t.Scalar == schema.Decimal:
		return jen.Add(v).Dot("Trim").Call(jen.Lit(0))
	case t.Scalar == schema.Date:
		return st("Date").Call(v)
	default:
		return jen.Add(v).Dot("UTC").Call()
	}
}

// keep returns v as state holds it: with strings that pin no input, and times as a checkpoint
// restores them. keeper is a *state.Keeper.
func (e *emitter) keep(keeper string, t schema.Type, v *jen.Statement) *jen.Statement {
	switch {
	case !t.Contains(needsKeeping):
		return v
	case t.Form() != schema.FormScalar:
		return e.keepFunc(t).Call(jen.Id(keeper), v)
	case isString(t):
		return id("%s.Keep", strings.TrimPrefix(keeper, "&")).Call(v)
	default:
		return e.canonical(t, v)
	}
}

// keepFunc returns a func(*state.Keeper, T) T, for a type that holds a string or a time.
func (e *emitter) keepFunc(t schema.Type) *jen.Statement {
	keeper := jen.Op("*").Add(st("Keeper"))
	if t.Form() == schema.FormScalar {
		return jen.Parens(keeper).Dot("Keep")
	}
	return e.helper(plan.TypeHelper("Keep", t), jen.Params(jen.Id("k").Add(keeper), param("v", t)).Add(gotype.Of(t)), func() []jen.Code {
		return rewriteParts(t, needsKeeping, func(t schema.Type, v *jen.Statement) *jen.Statement { return e.keep("k", t, v) })
	})
}

// hash returns the hash of v, which is canonical.
func (e *emitter) hash(t schema.Type, v jen.Code) *jen.Statement {
	if t == (schema.Type{Scalar: schema.Int32}) {
		return st("HashInt").Call(jen.Int64().Call(v))
	}
	return e.hashFunc(t).Call(v)
}

var scalarHashes = map[schema.Type]string{
	{Scalar: schema.String}:    "HashString",
	{Scalar: schema.Bool}:      "HashBool",
	{Scalar: schema.Int64}:     "HashInt",
	{Scalar: schema.Decimal}:   "HashDecimal",
	{Scalar: schema.Date}:      "HashTime",
	{Scalar: schema.Timestamp}: "HashTime",
}

// hashFunc returns a func(T) uint64.
func (e *emitter) hashFunc(t schema.Type) *jen.Statement {
	if name, ok := scalarHashes[t]; ok {
		return st(name)
	}
	return e.helper(plan.TypeHelper("Hash", t), jen.Params(param("v", t)).Uint64(), func() []jen.Code {
		switch t.Form() {
		case schema.FormScalar:
			return []jen.Code{jen.Return(e.hash(t, jen.Id("v")))}
		case schema.FormNullable:
			return []jen.Code{jen.Return(e.hash(t.NonNull(), jen.Id("v.V")))}
		default:
			body := []jen.Code{jen.Var().Id("hash").Uint64()}
			for _, f := range t.Record.Fields {
				body = append(body, jen.Id("hash =").Add(st("Combine")).Call(jen.Id("hash"), e.hash(f.Type, id("v.%s", f.GoName))))
			}
			return append(body, jen.Return(jen.Id("hash")))
		}
	})
}

// compareFunc returns a func(a, b T) int that puts nulls first.
func (e *emitter) compareFunc(t schema.Type) *jen.Statement {
	switch {
	case t.Form() != schema.FormScalar:
		return e.helper(plan.TypeHelper("Compare", t), jen.Params(jen.Id("a, b").Add(gotype.Of(t))).Int(), func() []jen.Code {
			return append(e.compareParts(t), jen.Return(jen.Lit(0)))
		})
	case t.Scalar == schema.Bool:
		return st("CompareBool")
	case t.Scalar == schema.Decimal:
		return gotype.Of(t).Dot("Cmp")
	case isTime(t):
		return gotype.Of(t).Dot("Compare")
	default:
		return jen.Qual("cmp", "Compare").Index(gotype.Of(t))
	}
}

// compareParts returns statements that return at the first part in which a and b differ.
func (e *emitter) compareParts(t schema.Type) []jen.Code {
	compare := func(t schema.Type, part string) jen.Code {
		order := jen.Id("order :=").Add(e.compareFunc(t)).Call(id("a.%s, b.%[1]s", part))
		return jen.If(order, jen.Id("order != 0")).Block(jen.Return(jen.Id("order")))
	}
	if t.Form() == schema.FormNullable {
		return []jen.Code{compare(schema.Type{Scalar: schema.Bool}, "Valid"), compare(t.NonNull(), "V")}
	}
	var body []jen.Code
	for _, f := range t.Record.Fields {
		body = append(body, compare(f.Type, f.GoName))
	}
	return body
}

// keySpec returns the engine.KeyType of t.
func (e *emitter) keySpec(t schema.Type) jen.Code {
	result := engine("KeyType").Index(gotype.Of(t))
	return e.helper(plan.TypeHelper("KeyType", t), jen.Params().Add(result), func() []jen.Code {
		fields := []jen.Code{field("Hash", e.hashFunc(t)), field("Compare", e.compareFunc(t)), field("Codec", e.codec(t))}
		if t.Contains(isString) {
			fields = append(fields, field("Keep", e.keepFunc(t)))
		}
		return []jen.Code{jen.Return(jen.Add(result, literal.Lines(fields...)))}
	}).Call()
}

// keyIn returns the canonical key of the record in a variable.
func (e *emitter) keyIn(record string, key *schema.Key) jen.Code {
	value := func(f *schema.Field) jen.Code { return e.canonical(f.Type, id("%s.%s", record, f.GoName)) }
	if !key.IsStruct() {
		return value(key.Fields[0])
	}
	return gotype.Of(key.Type).ValuesFunc(func(g *jen.Group) {
		for _, f := range key.Fields {
			g.Add(field(f.GoName, value(f)))
		}
	})
}
