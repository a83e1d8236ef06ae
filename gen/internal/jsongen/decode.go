// Package jsongen generates the JSON codecs of records.
package jsongen

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

const jsonPackage = gotype.Runtime + "/format/json"

func columnsName(r *schema.Record) string { return plan.Helper("JSONColumns", r.GoName) }
func decoderName(r *schema.Record) string { return plan.Helper("JSONDecode", r.GoName) }

// Decoder adds to f what Input needs to read r. Call it once for a record.
func Decoder(f *jen.File, r *schema.Record) {
	f.Var().Id(columnsName(r)).Op("=").Add(literal.Columns(r))
	f.Line()
	f.Func().Id(decoderName(r)).Params(
		jen.Id("o").Op("*").Qual(jsonPackage, "Object"),
		jen.Id("r").Op("*").Id(r.GoName),
	).BlockFunc(func(g *jen.Group) {
		for column, field := range r.Fields {
			decodeField(g, column, field)
		}
	})
	f.Line()
}

func decodeField(g *jen.Group, column int, field *schema.Field) {
	target := jen.Id("r").Dot(field.GoName)
	value := jen.Id("o").Dot(gotype.Getter(field)).Call(jen.Lit(column), literal.Layout(field))
	if !field.Type.Nullable {
		g.Add(target).Op("=").Add(value)
		return
	}
	has := "Has"
	if field.Type.Scalar == schema.String {
		has = "HasString"
	}
	g.If(jen.Id("o").Dot(has).Call(jen.Lit(column))).Block(
		jen.Add(target).Op("=").Qual(gotype.Runtime, "Some").Call(value),
	).Else().Block(
		jen.Add(target).Op("=").Add(gotype.Of(field.Type)).Values(),
	)
}

// Input returns the format of source n, a *json.Reader.
func Input(n *schema.Node) jen.Code {
	r, source := n.Outputs[0].Record, n.Source
	var options literal.Fields
	options.Count("SkipRows", source.SkipRows)
	options.Text("Comment", source.Comment)
	options.Encoding(source.Encoding)
	options.Syntax(source)
	options.Texts("NullValues", source.NullValues)
	var expected []jen.Code
	for column, field := range r.Fields {
		if field.Type.Nullable && !field.Optional {
			expected = append(expected, jen.Values(jen.Id("Name").Op(":").Lit(field.Name), jen.Id("Column").Op(":").Lit(column)))
		}
	}
	if len(expected) > 0 {
		options.Set("Expected", jen.Index().Qual(jsonPackage, "Field").Values(expected...))
	}
	return jen.Qual(jsonPackage, "Input").Call(jen.Id(columnsName(r)), jen.Id(decoderName(r)), jen.Qual(jsonPackage, "Options").Add(options.Compact()))
}
