// Package csvgen generates the CSV codec of a record, and the formats of the nodes that use it.
package csvgen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

const csvPath = gotype.Runtime + "/format/csv"

var multiline = map[bool]string{true: "MultilineAlways", false: "MultilineNever"}

func fieldsName(r *schema.Record) string  { return plan.Helper("CSVFields", r.GoName) }
func decodeName(r *schema.Record) string  { return plan.Helper("CSVDecode", r.GoName) }
func columnsName(r *schema.Record) string { return plan.Helper("CSVColumns", r.GoName) }
func encodeName(r *schema.Record) string  { return plan.Helper("CSVEncode", r.GoName) }

// Decoder emits what [Input] needs for sources of r.
func Decoder(f *jen.File, r *schema.Record) {
	var fields []jen.Code
	for _, field := range r.Fields {
		var s literal.Fields
		s.Set("Column", jen.Lit(field.Column))
		s.Flag("Text", field.Type.Scalar == schema.String)
		s.Flag("Nullable", field.Type.Nullable)
		s.Flag("Optional", field.Optional)
		fields = append(fields, jen.Values(s...))
	}
	f.Var().Id(fieldsName(r)).Op("=").Index().Qual(csvPath, "Field").Add(literal.Lines(fields...))
	f.Line()
	f.Commentf("%s fills rows from a batch of CSV, one column at a time.", decodeName(r))
	f.Func().Id(decodeName(r)).Params(
		jen.Id("b").Op("*").Qual(csvPath, "Batch"),
		jen.Id("rows").Index().Id(r.GoName),
	).BlockFunc(func(g *jen.Group) {
		for i, field := range r.Fields {
			g.Add(readColumn(i, field))
		}
	})
	f.Line()
}

func readColumn(index int, field *schema.Field) jen.Code {
	value := jen.Id("v")
	if field.Type.Nullable {
		valid := jen.Id("b").Dot("Valid").Call(jen.Id("i"))
		if field.Type.Scalar == schema.String {
			valid = jen.Id("v").Op("!=").Lit("")
		}
		value = gotype.Of(field.Type).Values(jen.Id("V").Op(":").Id("v"), jen.Id("Valid").Op(":").Add(valid))
	}
	column := jen.Id("b").Dot(gotype.Getter(field)+"s").Call(jen.Lit(index), literal.Layout(field))
	return jen.For(jen.List(jen.Id("i"), jen.Id("v")).Op(":=").Range().Add(column)).Block(
		jen.Id("rows").Index(jen.Id("i")).Dot(field.GoName).Op("=").Add(value),
	)
}

// Encoder emits what [Output] needs for sinks of r.
func Encoder(f *jen.File, r *schema.Record) {
	f.Var().Id(columnsName(r)).Op("=").Add(literal.Columns(r))
	f.Line()
	f.Commentf("%s appends rows to dst as CSV.", encodeName(r))
	f.Func().Id(encodeName(r)).Params(
		jen.Id("w").Op("*").Qual(csvPath, "Writer"),
		jen.Id("dst").Index().Byte(),
		jen.Id("rows").Index().Id(r.GoName),
	).Index().Byte().Block(
		jen.For(jen.Id("i").Op(":=").Range().Id("rows")).BlockFunc(func(g *jen.Group) {
			g.Id("r").Op(":=").Op("&").Id("rows").Index(jen.Id("i"))
			end := write("EndRow")
			if !slices.ContainsFunc(r.Fields, neverEmpty) {
				g.Id("start").Op(":=").Len(jen.Id("dst"))
				end = write("EndSparseRow", jen.Id("start"))
			}
			for _, field := range r.Fields {
				g.Add(writeCell(field))
			}
			g.Add(end)
		}),
		jen.Return(jen.Id("dst")),
	)
	f.Line()
}

func neverEmpty(field *schema.Field) bool {
	return !field.Type.Nullable && field.Type.Scalar != schema.String
}

func writeCell(field *schema.Field) jen.Code {
	word, value := gotype.Written(field)
	cell := write(word, value)
	if field.Format != "" {
		cell = write(word+"As", value, jen.Lit(field.Format))
	}
	if !field.Type.Nullable {
		return cell
	}
	return jen.If(jen.Id("r").Dot(field.GoName).Dot("Valid")).Block(cell).Else().Block(write("Null"))
}

func write(method string, args ...jen.Code) jen.Code {
	return jen.Id("dst").Op("=").Id("w").Dot(method).Call(append([]jen.Code{jen.Id("dst")}, args...)...)
}

var unquoted = map[bool]string{true: "UnquotedEscapes", false: "UnquotedText"}

// Input returns the format.Input of a source.
func Input(n *schema.Node) jen.Code {
	source, r := n.Source, n.Outputs[0].Record
	s := endpointSettings(source.Endpoint)
	s.Flag("NoTrim", !source.Trim)
	s.Flag("NoQuote", source.NoQuote)
	s.Flag("Escape", source.Escape)
	if source.EscapeUnquoted != nil {
		s.Set("Unquoted", jen.Qual(csvPath, unquoted[*source.EscapeUnquoted]))
	}
	if source.Multiline != nil {
		s.Set("Multiline", jen.Qual(csvPath, multiline[*source.Multiline]))
	}
	s.Text("Comment", source.Comment)
	s.Count("SkipRows", source.SkipRows)
	s.Count("SkipAfterHeader", source.SkipAfterHeader)
	if source.SkipFooter != nil {
		s.Count("SkipFooter", *source.SkipFooter)
		s.Flag("NoFooter", *source.SkipFooter == 0)
	}
	s.Texts("NullValues", source.NullValues)
	s.Encoding(source.Encoding)
	s.Syntax(source)
	return jen.Qual(csvPath, "NewInput").Call(jen.Id(fieldsName(r)), jen.Id(decodeName(r)), jen.Qual(csvPath, "InputOptions").Add(s.Compact()))
}

// Output returns the format.Output of a sink.
func Output(n *schema.Node) jen.Code {
	r := n.Main().Record()
	s := endpointSettings(n.Sink.Endpoint)
	s.Character("DecimalMark", n.Sink.DecimalMark)
	s.Flag("Spreadsheet", n.Sink.Spreadsheet)
	return jen.Qual(csvPath, "NewOutput").Call(jen.Id(columnsName(r)), jen.Id(encodeName(r)), jen.Qual(csvPath, "OutputOptions").Add(s.Compact()))
}

func endpointSettings(e schema.Endpoint) (s literal.Fields) {
	s.Flag("NoHeader", !e.Header)
	s.Character("Delimiter", e.Delimiter)
	return s
}
