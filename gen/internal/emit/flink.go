package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// FlinkWorker returns the file that, beside those of Files, makes the program a worker of a Flink
// job. It declares no name, so none can clash with the user's.
func FlinkWorker(pl *plan.Plan) ([]byte, error) {
	e, p := newEmitter(pl), pl.Pipeline
	var groups, hosts, codecs, keys []jen.Code
	for _, c := range pl.Chains {
		groups = append(groups, jen.Lit(pl.SlotGroup(c.Nodes[0])))
		hosts = append(hosts, jen.Lit(slices.Index(pl.Chains, flinkHost(pl, c))+1))
	}
	var carried []*schema.Record
	for _, n := range p.Nodes {
		for _, s := range n.Outputs {
			if !slices.Contains(carried, s.Record) {
				carried, codecs = append(carried, s.Record), append(codecs, flinkCodec(s.Record))
			}
		}
		if n.Key() != nil {
			keys = append(keys, jen.Lit(n.Name).Op(":").Add(e.flinkKey(n)))
		}
	}
	f := e.file("flink")
	declare(f, "", jen.Func().Id("init").Params().Block(rt("RunOnFlink").Call(jen.Lit(p.Name), rt("FlinkSupport").Add(lines(
		field("SlotGroups", jen.Index().String().Values(groups...)),
		field("Hosts", jen.Index().Int().Values(hosts...)),
		field("Records", jen.Index().Add(rt("FlinkCodec")).Add(lines(codecs...))),
		field("Keys", jen.Map(jen.String()).Any().Add(lines(keys...))),
	)))))
	return e.render(f)
}

// flinkHost returns the chain in whose vertex c runs. That is its own, unless c has no state and all
// its records go to one operator that it would be chained to but for that operator's broadcast inputs.
// Such an edge moves no record to another subtask, so a trip through Flink would be pure cost.
func flinkHost(pl *plan.Plan, c *plan.Chain) *plan.Chain {
	isBroadcast := func(e *plan.Edge) bool { return e.Partition == plan.Broadcast }
	leaving := slices.DeleteFunc(slices.Clone(pl.Edges), func(e *plan.Edge) bool { return e.Chained || pl.ChainOf(e.From.Node) != c })
	if head := c.Nodes[0]; head.Key() != nil || slices.ContainsFunc(pl.Inputs(head), isBroadcast) || len(leaving) != 1 {
		return c
	}
	if e := leaving[0]; len(e.Input.From) == 1 && slices.Equal(e.Reasons, []plan.Reason{plan.ReasonInDegree}) {
		return pl.ChainOf(e.To)
	}
	return c
}

// flinkKey calls only helpers that the chain's own loop has had emitted.
func (e *emitter) flinkKey(n *schema.Node) jen.Code {
	return jen.Func().Params(jen.Id("in").Op("*").Add(inputType(n))).Add(keyType(n)).Block(jen.Return(e.keyIn("in", n.Key())))
}

// flinkCodec differs from the codec of saved state in that it copies no string and keeps a time's zone.
func flinkCodec(record *schema.Record) jen.Code {
	var puts, gets []jen.Code
	for _, f := range record.Fields {
		value := "v." + f.GoName
		if f.Type.Nullable {
			value += ".V"
		}
		call := schema.GoName(string(f.Type.Scalar))
		put, get := id("w.%s(%s)", call, value), id("%s = r.%s()", value, call)
		if isTime(f.Type) {
			put, get = rt("PutFlinkTime").Call(id("w, %s", value)), id("%s =", value).Add(rt("GetFlinkTime")).Call(jen.Id("r"))
		} else if isString(f.Type) {
			get = id("%s =", value).Add(rt("FlinkString")).Call(jen.Id("r"))
		}
		if f.Type.Nullable {
			put = jen.If(id("w.Bool(v.%s.Valid)", f.GoName), id("v.%s.Valid", f.GoName)).Block(put)
			get = jen.If(id("v.%s =", f.GoName).Parens(gotype.Of(f.Type).Values(jen.Id("Valid: r.Bool()"))), id("v.%s.Valid", f.GoName)).Block(get)
		}
		puts, gets = append(puts, put), append(gets, get)
	}
	v := func() jen.Code { return jen.Id("v").Op("*").Add(recordType(record)) }
	return rt("FlinkRecord").Add(arguments(
		jen.Func().Params(jen.Id("w").Op("*").Add(wire("Writer")), v()).Block(puts...),
		jen.Func().Params(jen.Id("r").Op("*").Add(wire("Reader")), v()).Block(gets...)))
}
