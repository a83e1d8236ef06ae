package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// An aggregate is a keyed operator whose state is an accumulator, or a list of open windows with a
// timer for the first.

func accumulatorField(op *plan.Operator) slotField {
	if op.Window == nil {
		return slotField{"total", st("Value").Index(recordType(op.Accumulator))}
	}
	return slotField{"panes", st("List").Index(jen.Qual(windowPackage, "Pane").Index(recordType(op.Accumulator)))}
}

func (e *emitter) accumulatorSpec(op *plan.Operator) jen.Code {
	accessor, codec := accumulatorField(op).accessor(op), e.codec(schema.Type{Record: op.Accumulator})
	if op.Window == nil {
		return engine("KeyedValue").Call(jen.Lit("totals"), accessor, codec)
	}
	return engine("KeyedPanes").Call(jen.Lit(windowStateName(op.Window)), accessor, codec)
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
		return jen.Qual(windowPackage, "Windows").Values(field("Gap", literal.Duration(w.Gap)))
	}
	var fields literal.Fields
	fields.Duration("Size", w.Size)
	fields.Duration("Slide", w.Slide)
	fields.Duration("Offset", w.Offset)
	fields.Zone(w.Timezone)
	return jen.Qual(windowPackage, "Windows").Values(fields...)
}

func (e *emitter) aggregateMethods(f *jen.File, op *plan.Operator) {
	if op.Window == nil {
		e.totalMethods(f, op)
	} else {
		e.windowMethods(f, op)
	}
	e.resultMethod(f, op)
}

func (e *emitter) totalMethods(f *jen.File, op *plan.Operator) {
	runMethod(f, op, append([]jen.Code{id("acc := %s.total.Edit()", currentSlot)}, e.accumulate(op)...)...)
	method(f, "", receiver(op.Stage), "OnEnd", nil, jen.Null(),
		jen.Id("c.result").Call(rt("Window").Values(), id("*%s.total.Edit()", currentSlot)))
}

func (e *emitter) windowMethods(f *jen.File, op *plan.Operator) {
	panes, timers := id("&%s.panes", currentSlot), id("&%s.%s", currentSlot, eventTimers)
	runMethod(f, op,
		jen.Id("panes :=").Add(engine("OpenPanes")).Call(jen.Id("&c.Keys"), jen.Id("&c.windows"), panes, timers),
		jen.For(jen.Id("i := range panes")).Block(append([]jen.Code{jen.Id("acc := &panes[i].Acc")}, e.accumulate(op)...)...))
	method(f, "", receiver(op.Stage), "OnTimer", params(rt("Timer")), jen.Null(),
		jen.Id("c.result").Call(engine("ClosePane").Call(jen.Id("&c.Keys"), jen.Id("&c.windows"), panes, timers)))
}

func (e *emitter) resultMethod(f *jen.File, op *plan.Operator) {
	key := e.given(op.Key().Type, jen.Id("c.Current.Key"))
	body := []jen.Code{id("record, err := c.%s.Result", op.InstanceField()).Call(key, jen.Id("window, acc")), returnIfFailed(op)}
	body = append(body, emitAndResume(op, op.Outputs[0], variable("record"))...)
	method(f, "", receiver(op.Stage), "result", params(jen.Id("window").Add(rt("Window")), jen.Id("acc").Add(recordType(op.Accumulator))), jen.Null(), body...)
}

// accumulate calls Add, then treats what it stored in acc as any other write to state.
func (e *emitter) accumulate(op *plan.Operator) []jen.Code {
	var before, after []jen.Code
	for _, path := range op.Accumulator.Leaves() {
		field, _ := gotype.Reach("acc", path)
		t, had := path.Last().Type.NonNull(), "had"+path.GoName("_")
		keep := jen.Id(field).Op("=").Add(e.keep("&c.Keeper", t, jen.Id(field)))
		switch {
		case isString(t):
			keep = id("%s = c.Keeper.KeepChanged(%[1]s, %s)", field, had)
		case t.Enum != nil:
			keep = id("%s = %s(c.Keeper.KeepChanged(string(%[1]s), string(%[3]s)))", field, t.Enum.GoName, had)
		case t.IsCollection():
			keep = jen.If(jen.Op("!").Add(st("Same")).Call(id("%s, %s", field, had))).Block(keep)
		case t.IsTime():
			after = append(after, keep)
			continue
		default:
			continue
		}
		before, after = append(before, id("%s := %s", had, field)), append(after, keep)
	}
	add := jen.If(id("err := c.%s.Add(acc, *in)", op.InstanceField()), jen.Id("err != nil")).Block(fail(op), jen.Return())
	return slices.Concat(before, []jen.Code{add}, after)
}
