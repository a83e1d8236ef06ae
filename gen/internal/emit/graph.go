package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/schema"
)

const pipelineFile = "pipeline_gen.go"

func streamsParam() *jen.Statement { return jen.Id("s").Op("*").Id("pipelineStreams") }

func graphParam() *jen.Statement { return jen.Id("g").Op("*").Add(rt("Graph")) }

// graph emits NewPipeline and what it builds for each run.
func (e *emitter) graph() {
	f, p := e.file(pipelineFile), e.pipeline
	declare(f, "This fails to compile against a runtime that the code was not generated for.",
		jen.Const().Id("_").Op("=").Add(rt("RunGoGenerateIfUndefinedV2")))
	e.stubAssertions(f)
	declare(f, "NewPipeline returns the pipeline that the schema describes.",
		jen.Func().Id("NewPipeline").Params().Op("*").Add(rt("Pipeline")).Block(
			jen.Return(rt("NewPipeline").Call(jen.Lit(p.Name), jen.Lit(p.Parallelism), jen.Id("buildPipeline")))))
	declare(f, "", jen.Func().Id("buildPipeline").Params(graphParam()).BlockFunc(func(g *jen.Group) {
		g.Id("s := declareStreams(g)")
		for _, n := range p.ReadOrder {
			g.Add(e.source(n))
		}
		for _, s := range e.stages {
			g.Add(id("addChain%s(s)", s.head().GoName))
		}
		for _, n := range p.Nodes {
			if n.Kind == schema.KindSink {
				g.Add(e.sink(n))
			}
		}
	}))
	e.streams(f)
}

func (e *emitter) streams(f *jen.File) {
	var fields, declarations []jen.Code
	for _, n := range e.pipeline.Nodes {
		if n.Kind == schema.KindSink {
			fields = append(fields, jen.Id(n.GoName).Op("*").Add(rt("Node")))
			declarations = append(declarations, id("s.%s", n.GoName).Op("=").Add(e.node(n)))
		}
		for _, s := range n.Outputs {
			stream := rt("NewStream").Index(recordType(s.Record)).Call(e.node(n))
			if s.Side != nil {
				stream = rt("NewSideStream").Index(recordType(s.Record)).Call(nodeRef(n), jen.Lit(s.Side.Name))
			}
			fields = append(fields, jen.Id(streamName(s)).Op("*").Add(rt("Stream")).Index(recordType(s.Record)))
			declarations = append(declarations, id("s.%s", streamName(s)).Op("=").Add(stream))
		}
	}
	declare(f, "", jen.Type().Id("pipelineStreams").Struct(fields...))
	declare(f, "", jen.Func().Id("declareStreams").Params(graphParam()).Op("*").Id("pipelineStreams").Block(
		slices.Concat([]jen.Code{jen.Id("s := new(pipelineStreams)")}, declarations, []jen.Code{jen.Return(jen.Id("s"))})...))
}

func (e *emitter) node(n *schema.Node) jen.Code {
	fields := []jen.Code{
		field("Name", jen.Lit(n.Name)),
		field("Kind", jen.Lit(string(n.Kind))),
		field("Chain", jen.Lit(slices.Index(e.plan.Chains, e.plan.ChainOf(n))+1)),
	}
	if n.UID != n.Name {
		fields = append(fields, field("UID", jen.Lit(n.UID)))
	}
	parallelism := n.Parallelism
	if i := slices.IndexFunc(e.stages, func(s *stage) bool { return slices.Contains(s.operators, n) }); i >= 0 {
		parallelism = e.stages[i].parallelism()
	}
	if parallelism > 0 {
		fields = append(fields, field("Parallelism", jen.Lit(parallelism)))
	}
	node := jen.Id("g.Add").Call(append([]jen.Code{rt("Node").Values(fields...)}, streamRefs(n.From)...)...)
	var broadcasts []jen.Code
	for _, input := range broadcastInputsOf(n) {
		broadcasts = append(broadcasts, streamRefs(input.from)...)
	}
	if len(broadcasts) > 0 {
		node.Dot("Broadcasts").Call(broadcasts...)
	}
	return node
}

// stubAssertions makes the compiler's first complaint about a stale stub the one that explains it.
func (e *emitter) stubAssertions(f *jen.File) {
	var checks []jen.Code
	check := func(expected, stub jen.Code) {
		checks = append(checks, jen.Id("_").Op("=").Add(rt("StubMustMatchSchema")).Index(expected).Call(stub))
	}
	for _, n := range e.pipeline.Nodes {
		switch n.Kind {
		case schema.KindFilter:
			check(jen.Func().Params(inputType(n)).Params(jen.Bool(), jen.Error()), jen.Id(n.GoName))
		case schema.KindMap:
			check(jen.Func().Params(inputType(n)).Params(recordType(n.Outputs[0].Record), jen.Error()), jen.Id(n.GoName))
		case schema.KindFlatMap:
			check(jen.Func().Params(inputType(n), id("*%sCollector", n.GoName)).Error(), jen.Id(n.GoName))
		case schema.KindProcess, schema.KindAggregate:
			name := "stub" + n.GoName
			declare(f, fmt.Sprintf("%s is what the schema asks of %s.", name, n.GoName), jen.Type().Id(name).Interface(requiredMethods(n)...))
			check(jen.Id(name), id("(*%s)(nil)", n.GoName))
		default:
		}
	}
	if len(checks) > 0 {
		declare(f, "If one of these fails to compile, go generate says what the schema now expects.", jen.Var().Defs(checks...))
	}
}
