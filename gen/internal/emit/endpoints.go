package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/schema"
)

func (e *emitter) source(n *schema.Node) jen.Code {
	src, record := n.Source, n.Outputs[0].Record
	if src.Custom {
		declare(e.file(recordsFile), fmt.Sprintf("%sEmitter takes the records of the source %s.", n.GoName, n.Name),
			jen.Type().Id(n.GoName+"Emitter").Op("=").Qual(customPackage, "Emitter").Index(recordType(record)))
	}
	code, fields := e.sourceConnector(n)
	if src.RepeatedHour == "by_order" {
		fields.Set("ByOrder", byOrder(src, record))
	}
	if src.EventTime != nil {
		fields.Set("Time", sourceTime(src.EventTime, record))
	}
	return code.Add(engine("AddSource")).Call(id("g, s.%s", n.GoName), engine("Source").Index(recordType(record)).Add(literal.Lines(fields...)))
}

func sourceTime(t *schema.EventTime, record *schema.Record) jen.Code {
	var fields literal.Fields
	fields.Text("Column", t.Field.Column)
	fields.Set("Of", jen.Func().Params(jen.Id("records").Index().Add(recordType(record)), jen.Id("times").Index().Add(timeType())).Block(
		jen.For(jen.Id("i := range records")).Block(id("times[i] = records[i].%s", t.Field.GoName))))
	fields.Duration("MaxDelay", t.MaxDelay)
	fields.Flag("AcceptLate", t.AcceptLate)
	fields.Duration("MaxAhead", t.MaxAhead)
	fields.Duration("IdleAfter", t.IdleAfter)
	fields.Flag("AdvanceWhenIdle", t.AdvanceWhenIdle)
	return jen.Op("&").Add(engine("EventTime")).Index(recordType(record)).Add(literal.Lines(fields...))
}

func (e *emitter) sink(n *schema.Node) jen.Code {
	code, fields := e.sinkConnector(n)
	settings := fields.Lines()
	if connectorOf(n).sink == nil {
		settings = fields.Compact()
	}
	return code.Add(engine("AddSink")).Call(id("g, s.%s", n.GoName), engine("Sink").Index(inputType(n)).Add(settings))
}
