// Package jsongen generates the JSON codecs of records.
package jsongen

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

const (
	jsonPackage    = gotype.Runtime + "/format/json"
	cellPackage    = gotype.Runtime + "/format/cell"
	charsetPackage = gotype.Runtime + "/format/charset"
)

// getters names the method of json.Object that reads each type.
var getters = map[schema.Scalar]string{
	schema.String: "String", schema.Bool: "Bool", schema.Int32: "Int32", schema.Int64: "Int64",
	schema.Float64: "Float64", schema.Decimal: "Decimal", schema.Date: "Date", schema.Timestamp: "Timestamp",
}

func columnsName(r *schema.Record) string { return plan.Helper("JSONColumns", r.GoName) }
func decoderName(r *schema.Record) string { return plan.Helper("JSONDecode", r.GoName) }

// Decoder adds to f what Input needs to read r. Call it once for a record.
func Decoder(f *jen.File, r *schema.Record) {
	nameImports(f)
	f.Var().Id(columnsName(r)).Op("=").Index().String().ValuesFunc(func(g *jen.Group) {
		for _, field := range r.Fields {
			g.Lit(field.Column)
		}
	})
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
	value := jen.Id("o").Dot(getters[field.Type.Scalar]).CallFunc(func(g *jen.Group) {
		g.Lit(column)
		if field.Type.Scalar == schema.Date || field.Type.Scalar == schema.Timestamp {
			g.Lit(field.Format)
		}
	})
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
	options := jen.Dict{}
	if source.SkipRows != 0 {
		options[jen.Id("SkipRows")] = jen.Lit(source.SkipRows)
	}
	if source.Comment != "" {
		options[jen.Id("Comment")] = jen.Lit(source.Comment)
	}
	if source.Encoding != "" {
		options[jen.Id("Encoding")] = jen.Qual(charsetPackage, "Named").Call(jen.Lit(source.Encoding))
	}
	if source.Timezone != "" {
		options[jen.Id("Zone")] = jen.Qual(cellPackage, "Zone").Call(jen.Lit(source.Timezone))
	}
	if source.RepeatedHour != "" {
		options[jen.Id("RepeatedHour")] = gotype.RepeatedHour(source)
	}
	if source.DecimalMark != "" {
		options[jen.Id("DecimalMark")] = jen.LitRune(rune(source.DecimalMark[0]))
	}
	if len(source.NullValues) > 0 {
		options[jen.Id("NullValues")] = jen.Index().String().ValuesFunc(func(g *jen.Group) {
			for _, null := range source.NullValues {
				g.Lit(null)
			}
		})
	}
	var expected []jen.Code
	for column, field := range r.Fields {
		if field.Type.Nullable && !field.Optional {
			expected = append(expected, jen.Values(jen.Id("Name").Op(":").Lit(field.Name), jen.Id("Column").Op(":").Lit(column)))
		}
	}
	if len(expected) > 0 {
		options[jen.Id("Expected")] = jen.Index().Qual(jsonPackage, "Field").Values(expected...)
	}
	return jen.Qual(jsonPackage, "Input").Call(
		jen.Id(columnsName(r)), jen.Id(decoderName(r)), jen.Qual(jsonPackage, "Options").Values(options))
}

// nameImports keeps jennifer from giving these packages an alias.
func nameImports(f *jen.File) {
	f.ImportNames(map[string]string{jsonPackage: "json", cellPackage: "cell", charsetPackage: "charset"})
}
