package emit

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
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
	if !src.Custom {
		locate(record, &fields)
	}
	if src.EventTime != nil {
		fields.Set("Time", sourceTime(src.EventTime, record))
	}
	return code.Add(engine("AddSource")).Call(id("g, s.%s", n.GoName), engine("Source").Index(recordType(record)).Add(literal.Lines(fields...)))
}

// locate adds to the settings of a source what fills the fields that say where a record was read.
func locate(record *schema.Record, settings *literal.Fields) {
	var body []jen.Code
	for _, f := range record.Fields {
		if f.Meta.IsPlace() {
			body = append(body, gotype.Set("r", f, jen.Id(string(f.Meta))))
		}
	}
	if len(body) > 0 {
		settings.Set("Locate", jen.Func().Params(jen.Id("r").Op("*").Add(recordType(record)), jen.Id("file string, line int64")).Block(body...))
	}
}

// firstTime returns the statement that sets target to the first of the times of a record that is not null, or else to none.
func firstTime(target, record string, paths []schema.Path, none jen.Code) jen.Code {
	var cases []jen.Code
	for _, path := range paths {
		value, present := gotype.Reach(record, path)
		if present == "" {
			none = jen.Id(value)
			break
		}
		cases = append(cases, jen.Case(jen.Id(present)).Block(id("%s = %s", target, value)))
	}
	otherwise := jen.Id(target).Op("=").Add(none)
	if len(cases) == 0 {
		return otherwise
	}
	return jen.Switch().Block(append(cases, jen.Default().Block(otherwise))...)
}

func sourceTime(t *schema.EventTime, record *schema.Record) jen.Code {
	var fields literal.Fields
	var columns []string
	for _, path := range t.Paths {
		columns = append(columns, path.Column())
	}
	fields.Text("Column", strings.Join(columns, " or "))
	fields.Set("Of", jen.Func().Params(jen.Id("records").Index().Add(recordType(record)), jen.Id("times").Index().Add(timeType())).Block(
		jen.For(jen.Id("i := range records")).Block(firstTime("times[i]", "records[i]", t.Paths, engine("NoTime")))))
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
