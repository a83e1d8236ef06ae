// Package csvgen generates the CSV codec of a record, and the formats of the nodes that use it.
package csvgen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

const (
	csvPath     = gotype.Runtime + "/format/csv"
	cellPath    = gotype.Runtime + "/format/cell"
	charsetPath = gotype.Runtime + "/format/charset"
)

// methods names what reads a column of each type from a csv.Batch, and writes a cell to a csv.Writer.
var methods = map[schema.Scalar]struct{ read, write string }{
	schema.String:    {"Strings", "String"},
	schema.Bool:      {"Bools", "Bool"},
	schema.Int32:     {"Int32s", "Int"},
	schema.Int64:     {"Int64s", "Int"},
	schema.Float64:   {"Float64s", "Float"},
	schema.Decimal:   {"Decimals", "Decimal"},
	schema.Date:      {"Dates", "Date"},
	schema.Timestamp: {"Timestamps", "Timestamp"},
}

var multiline = map[bool]string{true: "MultilineAlways", false: "MultilineNever"}

func fieldsName(r *schema.Record) string  { return plan.Helper("CSVFields", r.GoName) }
func decodeName(r *schema.Record) string  { return plan.Helper("CSVDecode", r.GoName) }
func columnsName(r *schema.Record) string { return plan.Helper("CSVColumns", r.GoName) }
func encodeName(r *schema.Record) string  { return plan.Helper("CSVEncode", r.GoName) }

// Decoder emits what [Input] needs for sources of r.
func Decoder(f *jen.File, r *schema.Record) {
	f.ImportName(csvPath, "csv")
	f.ImportName(cellPath, "cell")
	f.ImportName(charsetPath, "charset")
	f.Var().Id(fieldsName(r)).Op("=").Index().Qual(csvPath, "Field").CustomFunc(lines, func(g *jen.Group) {
		for _, field := range r.Fields {
			var s settings
			s.set("Column", jen.Lit(field.Column))
			s.flag("Text", field.Type.Scalar == schema.String)
			s.flag("Nullable", field.Type.Nullable)
			s.flag("Optional", field.Optional)
			g.Values(s...)
		}
	})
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
	column := jen.Id("b").Dot(methods[field.Type.Scalar].read).Call(jen.Lit(index), layout(field))
	return jen.For(jen.List(jen.Id("i"), jen.Id("v")).Op(":=").Range().Add(column)).Block(
		jen.Id("rows").Index(jen.Id("i")).Dot(field.GoName).Op("=").Add(value),
	)
}

// Encoder emits what [Output] needs for sinks of r.
func Encoder(f *jen.File, r *schema.Record) {
	f.ImportName(csvPath, "csv")
	f.Var().Id(columnsName(r)).Op("=").Index().String().CustomFunc(lines, func(g *jen.Group) {
		for _, field := range r.Fields {
			g.Lit(field.Column)
		}
	})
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
	value := jen.Id("r").Dot(field.GoName)
	if field.Type.Nullable {
		value = value.Dot("V")
	}
	if field.Type.Scalar == schema.Int32 {
		value = jen.Int64().Call(value)
	}
	cell := write(methods[field.Type.Scalar].write, value)
	if field.Format != "" {
		cell = write(methods[field.Type.Scalar].write+"As", value, jen.Lit(field.Format))
	}
	if !field.Type.Nullable {
		return cell
	}
	return jen.If(jen.Id("r").Dot(field.GoName).Dot("Valid")).Block(cell).Else().Block(write("Null"))
}

func write(method string, args ...jen.Code) jen.Code {
	return jen.Id("dst").Op("=").Id("w").Dot(method).Call(append([]jen.Code{jen.Id("dst")}, args...)...)
}

// layout is the last argument for a date or a timestamp, and nothing for other types.
func layout(field *schema.Field) jen.Code {
	if field.Type.Scalar == schema.Date || field.Type.Scalar == schema.Timestamp {
		return jen.Lit(field.Format)
	}
	return jen.Null()
}

var unquoted = map[bool]string{true: "UnquotedEscapes", false: "UnquotedText"}

// Input returns the format.Input of a source.
func Input(n *schema.Node) jen.Code {
	source, r := n.Source, n.Outputs[0].Record
	s := endpointSettings(source.Endpoint)
	s.flag("NoTrim", !source.Trim)
	s.flag("NoQuote", source.NoQuote)
	s.flag("Escape", source.Escape)
	if source.EscapeUnquoted != nil {
		s.set("Unquoted", jen.Qual(csvPath, unquoted[*source.EscapeUnquoted]))
	}
	if source.Multiline != nil {
		s.set("Multiline", jen.Qual(csvPath, multiline[*source.Multiline]))
	}
	if source.Comment != "" {
		s.set("Comment", jen.Lit(source.Comment))
	}
	s.count("SkipRows", source.SkipRows)
	s.count("SkipAfterHeader", source.SkipAfterHeader)
	if source.SkipFooter != nil {
		s.count("SkipFooter", *source.SkipFooter)
		s.flag("NoFooter", *source.SkipFooter == 0)
	}
	if len(source.NullValues) > 0 {
		s.set("NullValues", jen.Index().String().ValuesFunc(func(g *jen.Group) {
			for _, null := range source.NullValues {
				g.Lit(null)
			}
		}))
	}
	if source.Encoding != "" {
		s.set("Encoding", jen.Qual(charsetPath, "Named").Call(jen.Lit(source.Encoding)))
	}
	if source.Timezone != "" {
		s.set("Zone", jen.Qual(cellPath, "Zone").Call(jen.Lit(source.Timezone)))
	}
	if source.RepeatedHour != "" {
		s.set("RepeatedHour", gotype.RepeatedHour(source))
	}
	return jen.Qual(csvPath, "NewInput").Call(jen.Id(fieldsName(r)), jen.Id(decodeName(r)), s.of("InputOptions"))
}

// Output returns the format.Output of a sink.
func Output(n *schema.Node) jen.Code {
	r := n.Main().Record()
	s := endpointSettings(n.Sink.Endpoint)
	s.flag("Spreadsheet", n.Sink.Spreadsheet)
	return jen.Qual(csvPath, "NewOutput").Call(jen.Id(columnsName(r)), jen.Id(encodeName(r)), s.of("OutputOptions"))
}

func endpointSettings(e schema.Endpoint) settings {
	var s settings
	s.flag("NoHeader", !e.Header)
	s.character("Delimiter", e.Delimiter)
	s.character("DecimalMark", e.DecimalMark)
	return s
}

// lines lays out a composite literal with one element on each line.
var lines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

// settings are the elements of a struct literal, which leaves out zero values.
type settings []jen.Code

func (s *settings) set(name string, value jen.Code) {
	*s = append(*s, jen.Id(name).Op(":").Add(value))
}

func (s *settings) flag(name string, on bool) {
	if on {
		s.set(name, jen.True())
	}
}

func (s *settings) count(name string, n int) {
	if n > 0 {
		s.set(name, jen.Lit(n))
	}
}

func (s *settings) character(name, value string) {
	if value != "" {
		s.set(name, jen.LitRune([]rune(value)[0]))
	}
}

func (s settings) of(typeName string) jen.Code {
	if len(s) > 2 {
		return jen.Qual(csvPath, typeName).Custom(lines, s...)
	}
	return jen.Qual(csvPath, typeName).Values(s...)
}
