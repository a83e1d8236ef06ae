package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/csvgen"
	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/jsongen"
	"github.com/streamgen-dev/streamgen/gen/internal/kafkagen"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/schema"
)

const codecsFile = "codecs_gen.go"

// formats has a row for each format, by its name in a schema.
var formats = map[string]struct {
	// input and output return a node's format.Input and format.Output.
	input, output func(*schema.Node) jen.Code
	// decoder and encoder, if set, declare what those need for a record.
	decoder, encoder func(*jen.File, *schema.Record)
}{
	"csv":    {input: csvgen.Input, output: csvgen.Output, decoder: csvgen.Decoder, encoder: csvgen.Encoder},
	"jsonl":  {input: jsongen.Input, output: jsongen.Output, decoder: jsongen.Decoder, encoder: jsongen.Encoder},
	"custom": {input: linesInput},
}

// connectors has a row for each connector. A node has the first that fits it.
var connectors = []connector{
	{fits: func(n *schema.Node) bool { return endpointOf(n).Custom }, source: customSource, sink: customSink},
	{
		fits:   func(n *schema.Node) bool { return endpointOf(n).Kafka != nil },
		source: kafkagen.Source, sink: kafkagen.Sink, files: filePackage, fileFormats: []string{"csv"},
	},
	{fits: func(n *schema.Node) bool { return n.Source != nil && n.Source.Follow }, files: gotype.Runtime + "/connector/follow"},
	{fits: func(*schema.Node) bool { return true }, files: filePackage},
}

type connector struct {
	fits func(*schema.Node) bool
	// source and sink return the connector of a node with that format. If nil, its files are the connector.
	source, sink func(n *schema.Node, format jen.Code) jen.Code
	// files is the package whose Source or Sink takes the paths of -source or -sink, or "" if none can.
	files       string
	fileFormats []string // that such a file may have, besides the node's own
}

func connectorOf(n *schema.Node) connector {
	return connectors[slices.IndexFunc(connectors, func(c connector) bool { return c.fits(n) })]
}

func endpointOf(n *schema.Node) schema.Endpoint {
	if n.Source != nil {
		return n.Source.Endpoint
	}
	return n.Sink.Endpoint
}

// sourceConnector returns the fields Connector and Files of a source, and the variables that they use.
func (e *emitter) sourceConnector(n *schema.Node) (variables *jen.Statement, fields literal.Fields) {
	c, record := connectorOf(n), recordType(n.Outputs[0].Record)
	if c.files == "" {
		return jen.Null(), []jen.Code{field("Connector", c.source(n, nil))}
	}
	var settings literal.Fields
	settings.Texts("Paths", n.Source.Paths)
	variables, connector, inputs := c.wire(n, c.source, e.input)
	settings.Set("Formats", jen.Index().Qual(formatPackage, "Input").Index(record).Values(inputs...))
	settings.Duration("Reload", n.Source.Reload)
	variables.Add(filesOf(n)).Op(":=").Qual(c.files, "Source").Index(record).Add(literal.Lines(settings...)).Line()
	return variables, []jen.Code{field("Connector", connector), field("Files", filesOf(n).Dot("At"))}
}

// sinkConnector is sourceConnector for a sink.
func (e *emitter) sinkConnector(n *schema.Node) (variables *jen.Statement, fields literal.Fields) {
	c := connectorOf(n)
	if c.files == "" {
		return jen.Null(), []jen.Code{field("Connector", c.sink(n, nil))}
	}
	var settings literal.Fields
	for _, path := range n.Sink.Paths {
		settings.Text("Path", path)
	}
	variables, connector, outputs := c.wire(n, c.sink, e.output)
	settings.Set("Formats", jen.Index().Qual(formatPackage, "Output").Index(inputType(n)).Values(outputs...))
	variables.Add(filesOf(n)).Op(":=").Qual(c.files, "Sink").Index(inputType(n)).Add(literal.Lines(settings...)).Line()
	return variables, []jen.Code{field("Connector", connector), field("File", filesOf(n).Dot("At"))}
}

func filesOf(n *schema.Node) *jen.Statement { return jen.Id("filesOf" + n.GoName) }

// wire returns a node's connector and the formats of its files. A format that both use gets a variable.
func (c connector) wire(n *schema.Node, build func(*schema.Node, jen.Code) jen.Code, format func(*schema.Node, string) jen.Code) (
	variables *jen.Statement, connector jen.Code, fileFormats []jen.Code,
) {
	own := format(n, endpointOf(n).Format)
	if build == nil {
		return jen.Null(), filesOf(n), []jen.Code{own}
	}
	shared := jen.Id("formatOf" + n.GoName)
	fileFormats = []jen.Code{shared}
	for _, name := range c.fileFormats {
		fileFormats = append(fileFormats, format(n, name))
	}
	return jen.Add(shared).Op(":=").Add(own).Line(), build(n, shared), fileFormats
}

func (e *emitter) input(n *schema.Node, format string) jen.Code {
	e.codecOnce(format+" in", n.Outputs[0].Record, formats[format].decoder)
	return formats[format].input(n)
}

func (e *emitter) output(n *schema.Node, format string) jen.Code {
	e.codecOnce(format+" out", n.Main().Record(), formats[format].encoder)
	return formats[format].output(n)
}

func (e *emitter) codecOnce(kind string, record *schema.Record, emit func(*jen.File, *schema.Record)) {
	if emit != nil && e.once(kind+" "+record.GoName) {
		e.file(codecsFile).Line()
		emit(e.file(codecsFile), record)
	}
}

func customSource(n *schema.Node, _ jen.Code) jen.Code {
	return jen.Qual(customPackage, "Source").Index(recordType(n.Outputs[0].Record)).Call(jen.New(jen.Id(n.GoName)))
}

func customSink(n *schema.Node, _ jen.Code) jen.Code {
	return jen.Qual(customPackage, "Sink").Index(inputType(n)).Call(jen.New(jen.Id(n.GoName)))
}

func linesInput(n *schema.Node) jen.Code {
	const linesPackage = gotype.Runtime + "/format/lines"
	var options literal.Fields
	options.Count("SkipRows", n.Source.SkipRows)
	options.Encoding(n.Source.Encoding)
	return jen.Qual(linesPackage, "Input").Index(recordType(n.Outputs[0].Record)).
		Call(jen.Id("Parse"+n.GoName), jen.Qual(linesPackage, "Options").Values(options...))
}
