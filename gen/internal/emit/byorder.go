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
	for _, path := range record.Leaves() {
		if path.Type().Scalar != schema.Timestamp {
			continue
		}
		value, present := gotype.Reach("r", path)
		body := []jen.Code{jen.Return(jen.Id("&" + value))}
		if present != "" {
			body = []jen.Code{jen.If(jen.Id(present)).Block(body...), jen.Return(jen.Nil())}
		}
		of := jen.Func().Params(jen.Id("r").Op("*").Add(recordType(record))).Op("*").Add(timeType()).Block(body...)
		timestamps = append(timestamps, jen.Values(field("Column", jen.Lit(path.Column())), field("Of", of)))
	}
	var fields literal.Fields
	fields.Set("Fields", jen.Index().Qual(byOrderPackage, "Field").Index(recordType(record)).Add(literal.Lines(timestamps...)))
	if src.EventTime != nil {
		fields.Duration("MaxDelay", src.EventTime.MaxDelay)
	}
	return jen.Qual(byOrderPackage, "Clocks").Index(recordType(record)).Add(literal.Lines(fields...)).Dot("Wrap")
}
