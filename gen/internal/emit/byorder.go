package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/schema"
)

const byOrderPackage = gotype.Runtime + "/connector/byorder"

// byOrder returns what settles the repeated times of a source by the order of its rows.
func byOrder(src *schema.Source, record *schema.Record) jen.Code {
	var timestamps []jen.Code
	for _, f := range record.Fields {
		if f.Type.Scalar != schema.Timestamp {
			continue
		}
		body := []jen.Code{jen.Return(id("&r.%s", f.GoName))}
		if f.Type.Nullable {
			body = []jen.Code{jen.If(id("!r.%s.Valid", f.GoName)).Block(jen.Return(jen.Nil())), jen.Return(id("&r.%s.V", f.GoName))}
		}
		of := jen.Func().Params(jen.Id("r").Op("*").Add(recordType(record))).Op("*").Add(timeType()).Block(body...)
		timestamps = append(timestamps, jen.Values(field("Column", jen.Lit(f.Column)), field("Of", of)))
	}
	var fields literal.Fields
	fields.Set("Fields", jen.Index().Qual(byOrderPackage, "Field").Index(recordType(record)).Add(literal.Lines(timestamps...)))
	if src.EventTime != nil {
		fields.Duration("MaxDelay", src.EventTime.MaxDelay)
	}
	return jen.Qual(byOrderPackage, "Clocks").Index(recordType(record)).Add(literal.Lines(fields...)).Dot("Wrap")
}
