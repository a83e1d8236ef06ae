package emit

import (
	"fmt"
	"time"

	"github.com/dave/jennifer/jen"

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
		fields = append(fields, field("ByOrder", byOrder(src, record)))
	}
	if src.EventTime != nil {
		fields = append(fields, field("Time", e.sourceTime(src.EventTime, record)))
	}
	return code.Add(engine("AddSource")).Call(id("g, s.%s", n.GoName), engine("Source").Index(recordType(record)).Add(lines(fields...)))
}

func (e *emitter) sourceTime(t *schema.EventTime, record *schema.Record) jen.Code {
	fields := []jen.Code{
		field("Column", jen.Lit(t.Field.Column)),
		field("Of", jen.Func().Params(jen.Id("records").Index().Add(recordType(record)), jen.Id("times").Index().Add(timeType())).Block(
			jen.For(jen.Id("i := range records")).Block(id("times[i] = records[i].%s", t.Field.GoName)))),
	}
	if t.MaxDelay > 0 {
		fields = append(fields, field("MaxDelay", duration(t.MaxDelay)))
	}
	if t.AcceptLate {
		fields = append(fields, field("AcceptLate", jen.True()))
	}
	if t.MaxAhead != 0 {
		fields = append(fields, field("MaxAhead", durationOrNever(t.MaxAhead)))
	}
	if t.IdleAfter != 0 {
		fields = append(fields, field("IdleAfter", durationOrNever(t.IdleAfter)))
	}
	if t.AdvanceWhenIdle {
		fields = append(fields, field("AdvanceWhenIdle", jen.True()))
	}
	return jen.Op("&").Add(engine("EventTime")).Index(recordType(record)).Add(lines(fields...))
}

func durationOrNever(d time.Duration) jen.Code {
	if d == schema.Never {
		return engine("Never")
	}
	return duration(d)
}

func (e *emitter) sink(n *schema.Node) jen.Code {
	code, fields := e.sinkConnector(n)
	return code.Add(engine("AddSink")).Call(id("g, s.%s", n.GoName), engine("Sink").Index(inputType(n)).Add(lines(fields...)))
}
