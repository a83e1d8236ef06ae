package emit

import (
	"fmt"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/csvgen"
	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/jsongen"
	"github.com/streamgen-dev/streamgen/gen/internal/kafkagen"
	"github.com/streamgen-dev/streamgen/schema"
)

const codecsFile = "codecs_gen.go"

func (e *emitter) source(n *schema.Node) jen.Code {
	src, record := n.Source, n.Outputs[0].Record
	var fields []jen.Code
	code := jen.Null()
	if src.Custom {
		declare(e.file("records_gen.go"), fmt.Sprintf("%sEmitter takes the records of the source %s.", n.GoName, n.Name),
			jen.Type().Id(n.GoName+"Emitter").Op("=").Qual(customPackage, "Emitter").Index(recordType(record)))
		fields = append(fields, field("Connector", jen.Qual(customPackage, "Source").Index(recordType(record)).Call(jen.New(jen.Id(n.GoName)))))
	} else {
		files, input := id("filesOf%s", n.GoName), e.input(n, src.Format)
		var connector jen.Code = files
		if src.Kafka != nil {
			code.Add(id("formatOf%s := ", n.GoName), input).Line()
			input = id("formatOf%s", n.GoName)
			connector = kafkagen.Source(n, input)
		}
		code.Add(files).Op(":=").Add(e.sourceFiles(n, input)).Line()
		fields = append(fields, field("Connector", connector), field("Files", jen.Add(files).Dot("At")))
	}
	if src.RepeatedHour == "by_order" {
		fields = append(fields, field("ByOrder", byOrder(src, record)))
	}
	if src.EventTime != nil {
		fields = append(fields, field("Time", e.sourceTime(src.EventTime, record)))
	}
	if src.EventTime != nil || slices.ContainsFunc(e.pipeline.Nodes, func(n *schema.Node) bool { return n.Live }) {
		fields = append(fields, field("Codec", e.codec(schema.Type{Record: record})))
	}
	return code.Add(rt("AddSource")).Call(id("s.%s", n.GoName), rt("Source").Index(recordType(record)).Add(lines(fields...)))
}

func (e *emitter) sourceFiles(n *schema.Node, input jen.Code) jen.Code {
	src, record := n.Source, n.Outputs[0].Record
	var fields, paths, formats []jen.Code
	for _, path := range src.Paths {
		paths = append(paths, jen.Lit(path))
	}
	if len(paths) > 0 {
		fields = append(fields, field("Paths", jen.Index().String().Values(paths...)))
	}
	formats = append(formats, input)
	if src.Kafka != nil {
		formats = append(formats, e.input(n, "csv"))
	}
	fields = append(fields, field("Formats", jen.Index().Qual(formatPackage, "Input").Index(recordType(record)).Values(formats...)))
	if src.Follow {
		fields = append(fields, field("Follow", jen.True()))
		e.file(pipelineFile).Anon(filePackage + "/xz")
	}
	if src.Reload > 0 {
		fields = append(fields, field("Reload", duration(src.Reload)))
	}
	return jen.Qual(filePackage, "Source").Index(recordType(record)).Add(lines(fields...))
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
	return jen.Op("&").Add(rt("SourceTime")).Index(recordType(record)).Add(lines(fields...))
}

func durationOrNever(d time.Duration) jen.Code {
	if d == schema.Never {
		return rt("Never")
	}
	return duration(d)
}

// input returns the format.Input of a source.
func (e *emitter) input(n *schema.Node, format string) jen.Code {
	record := n.Outputs[0].Record
	switch format {
	case "csv":
		e.codecOnce("csv in", record, csvgen.Decoder)
		return csvgen.Input(n)
	case "jsonl":
		e.codecOnce("jsonl in", record, jsongen.Decoder)
		return jsongen.Input(n)
	}
	var options []jen.Code
	if n.Source.SkipRows > 0 {
		options = append(options, field("SkipRows", jen.Lit(n.Source.SkipRows)))
	}
	if n.Source.Encoding != "" {
		options = append(options, field("Encoding", jen.Qual(gotype.Runtime+"/format/charset", "Named").Call(jen.Lit(n.Source.Encoding))))
	}
	const linesPackage = gotype.Runtime + "/format/lines"
	return jen.Qual(linesPackage, "Input").Index(recordType(record)).Call(jen.Id("Parse"+n.GoName), jen.Qual(linesPackage, "Options").Values(options...))
}

func (e *emitter) sink(n *schema.Node) jen.Code {
	sink := n.Sink
	var fields []jen.Code
	code := jen.Null()
	if sink.Custom {
		fields = append(fields, field("Connector", jen.Qual(customPackage, "Sink").Index(inputType(n)).Call(jen.New(jen.Id(n.GoName)))))
	} else {
		var file, formats []jen.Code
		for _, path := range sink.Paths {
			file = append(file, field("Path", jen.Lit(path)))
		}
		name, output := id("fileOf%s", n.GoName), e.output(n, sink.Format)
		var connector jen.Code = name
		formats = append(formats, output)
		if sink.Kafka != nil {
			code.Add(id("formatOf%s := ", n.GoName), output).Line()
			formats = []jen.Code{id("formatOf%s", n.GoName), e.output(n, "csv")}
			connector = kafkagen.Sink(n, formats[0])
		}
		file = append(file, field("Formats", jen.Index().Qual(formatPackage, "Output").Index(inputType(n)).Values(formats...)))
		if sink.Array {
			file = append(file, field("Array", jen.True()))
		}
		code.Add(name).Op(":=").Qual(filePackage, "Sink").Index(inputType(n)).Add(lines(file...)).Line()
		fields = append(fields, field("Connector", connector), field("File", jen.Add(name).Dot("At")))
	}
	return code.Add(rt("AddSink")).Call(id("s.%s", n.GoName), rt("Sink").Index(inputType(n)).Add(lines(fields...)))
}

// output returns the format.Output of a sink.
func (e *emitter) output(n *schema.Node, format string) jen.Code {
	if format == "jsonl" {
		e.codecOnce("jsonl out", n.Main().Record(), jsongen.Encoder)
		return jsongen.Output(n)
	}
	e.codecOnce("csv out", n.Main().Record(), csvgen.Encoder)
	return csvgen.Output(n)
}

func (e *emitter) codecOnce(kind string, record *schema.Record, emit func(*jen.File, *schema.Record)) {
	if e.once(kind + " " + record.GoName) {
		e.file(codecsFile).Line()
		emit(e.file(codecsFile), record)
	}
}
