package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/schema"
)

// An aggregate is a keyed operator whose state is an accumulator, or a list of open windows with a
// timer for the first.

func (e *emitter) accumulatorSpec(s *stage) (slotField, jen.Code) {
	n := s.head()
	codec := e.codec(schema.Type{Record: n.Accumulator})
	if n.Window == nil {
		f := slotField{"total", st("Value").Index(recordType(n.Accumulator))}
		return f, rt("KeyedValue").Call(jen.Lit("totals"), f.accessor(s), codec)
	}
	f := slotField{"panes", st("List").Index(rt("Pane").Index(recordType(n.Accumulator)))}
	return f, rt("KeyedPanes").Call(jen.Lit(windowStateName(n.Window)), f.accessor(s), codec)
}

// windowStateName spells out the window, so that a checkpoint of other windows does not resume.
func windowStateName(w *schema.Window) string {
	if w.Gap > 0 {
		return fmt.Sprintf("sessions of gap %v", w.Gap)
	}
	name := fmt.Sprintf("windows of %v every %v", w.Size, w.Slide)
	if w.Offset != 0 {
		name += fmt.Sprintf(" offset by %v", w.Offset)
	}
	if w.Timezone != "" {
		name += " in " + w.Timezone
	}
	return name
}

func windowSpec(w *schema.Window) jen.Code {
	if w.Gap > 0 {
		return rt("Windows").Values(field("Gap", duration(w.Gap)))
	}
	fields := []jen.Code{field("Size", duration(w.Size)), field("Slide", duration(w.Slide))}
	if w.Offset != 0 {
		fields = append(fields, field("Offset", duration(w.Offset)))
	}
	if w.Timezone != "" {
		fields = append(fields, field("Zone", jen.Qual(gotype.Runtime+"/format/cell", "Zone").Call(jen.Lit(w.Timezone))))
	}
	return rt("Windows").Values(fields...)
}

func (e *emitter) aggregateMethods(f *jen.File, b *body, n *schema.Node) {
	run := func(statements ...jen.Code) {
		method(f, "", b.receiver(), "run"+n.GoName, params(jen.Id("in").Op("*").Add(inputType(n))), jen.Null(), statements...)
	}
	if n.Window == nil {
		run(append([]jen.Code{id("acc := %s.total.Edit()", current)}, e.accumulate(b, n)...)...)
		method(f, "", b.receiver(), "OnEnd", nil, jen.Null(),
			jen.Id("c.result").Call(rt("Window").Values(), id("*%s.total.Edit()", current)))
	} else {
		panes, timers := id("&%s.panes", current), id("&%s.eventTimers", current)
		run(jen.Id("panes :=").Add(rt("OpenPanes")).Call(jen.Id("&c.Keys"), jen.Id("&c.windows"), panes, timers),
			jen.For(jen.Id("i := range panes")).Block(append([]jen.Code{jen.Id("acc := &panes[i].Acc")}, e.accumulate(b, n)...)...))
		method(f, "", b.receiver(), "OnTimer", params(rt("Timer")), jen.Null(),
			jen.Id("c.result").Call(rt("ClosePane").Call(jen.Id("&c.Keys"), panes, timers)))
	}
	result := []jen.Code{id("record, err := c.op%s.Result(c.Current.Key, window, acc)", n.GoName), b.returnIfFailed(n)}
	method(f, "", b.receiver(), "result", params(jen.Id("window").Add(rt("Window")), jen.Id("acc").Add(recordType(n.Accumulator))), jen.Null(),
		append(result, b.emitFromUser(n.Outputs[0], variable("record"))...)...)
}

// accumulate calls Add, then treats what it stored in acc as any other write to state.
func (e *emitter) accumulate(b *body, n *schema.Node) []jen.Code {
	var before, after []jen.Code
	for _, f := range n.Accumulator.Fields {
		path := "acc." + f.GoName
		if f.Type.Nullable {
			path += ".V"
		}
		if isString(f.Type) {
			before = append(before, id("had%s := %s", f.GoName, path))
			after = append(after, id("%s = c.Keeper.KeepChanged(%[1]s, had%s)", path, f.GoName))
		} else if isTime(f.Type) {
			after = append(after, jen.Id(path).Op("=").Add(e.canonical(present(f.Type), jen.Id(path))))
		}
	}
	add := jen.If(id("err := c.op%s.Add(acc, *in)", n.GoName), jen.Id("err != nil")).Block(jen.Id("c.Fail").Call(b.number(n), jen.Err()), jen.Return())
	return append(append(before, add), after...)
}
