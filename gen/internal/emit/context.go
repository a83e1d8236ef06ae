package emit

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

const validDuringCall = "It is valid during the call that it is passed to."

// A contextType is a type through which the code of a process reaches the chain.
type contextType struct {
	f        *jen.File
	op       *plan.Operator
	receiver jen.Code
}

// contexts emits those of a process. What does not apply is absent, so misuse fails to compile.
func (e *emitter) contexts(f *jen.File, op *plan.Operator) {
	e.elementContext(f, op)
	if op.Broadcast() != nil {
		broadcastContext(f, op)
	}
	if len(op.Broadcasts) > 0 {
		broadcastView(f, op)
	}
}

func declareContext(f *jen.File, op *plan.Operator, receiver, doc string) contextType {
	wrapper(f, strings.TrimPrefix(receiver, "*"), doc, id("c *%s", op.Stage.ChainType()))
	return contextType{f, op, id("ctx %s", receiver)}
}

func (e *emitter) elementContext(f *jen.File, op *plan.Operator) {
	ctx := declareContext(f, op, "*"+op.Names().Context, "is what "+op.Name+" knows of the current record. "+validDuringCall)
	ctx.basics(op.Timed)
	if op.Key() != nil {
		ctx.getter("Key", "returns the current key.", gotype.Of(op.Key().Type), e.given(op.Key().Type, jen.Id("ctx.c.Current.Key")))
	}
	for _, s := range op.States {
		ctx.stateGetter(s, "returns the current key's state "+s.Name+".", op.StateType(s))
	}
	ctx.broadcastGetters(nil)
	if !op.Timers {
		return
	}
	ctx.getter("ProcessingTime", "returns the clock that processing timers go by, which a test harness controls.", timeType(), jen.Id("ctx.c.ProcessingTime()"))
	if op.Timed {
		ctx.timerMethods("Event", eventTimers, "after the records of time t")
	}
	ctx.timerMethods("Processing", processingTimers, "when the clock reaches t")
}

func broadcastContext(f *jen.File, op *plan.Operator) {
	ctx := declareContext(f, op, "*"+op.Names().BroadcastContext, "is what "+op.Name+" knows of the current broadcast element. "+validDuringCall)
	ctx.basics(op.Broadcast().From[0].Node.Timed)
	ctx.broadcastGetters(op.Broadcast())
	if op.Key() == nil {
		return
	}
	visit := jen.Func().Params(receiver(op.Stage)).Error().Values(jen.Return(id("visit(&c.%s)", op.ContextField())))
	method(f, "ForEachKey visits every key that holds state, in ascending order, and stops at an error.",
		ctx.receiver, "ForEachKey", params(id("visit func(*%s) error", op.Names().Context)), jen.Error(),
		jen.Return(engine("ForEachKey").Call(jen.Id("&ctx.c.Keys"), visit)))
}

func broadcastView(f *jen.File, op *plan.Operator) {
	view := declareContext(f, op, op.Names().BroadcastView, "is the broadcast state of "+op.Name+", read-only, for OnBroadcastChange.")
	view.broadcastGetters(nil)
}

func (ctx contextType) getter(name, doc string, result, value jen.Code) {
	method(ctx.f, name+" "+doc, ctx.receiver, name, nil, result, jen.Return(value))
}

func (ctx contextType) stateGetter(s *schema.State, doc, handleType string) {
	ctx.getter(s.GoName, doc, jen.Id(handleType), id("%s{ctx.c}", handleType))
}

func (ctx contextType) basics(timed bool) {
	ctx.getter("Context", "is done when the run has been stopped.", jen.Qual("context", "Context"), jen.Id("ctx.c.Context()"))
	if timed {
		ctx.getter("Timestamp", "returns the event time of the current record or timer.", timeType(), jen.Id("ctx.c.Timestamp()"))
	}
}

// broadcastGetters emits one for each lookup and broadcast state. Only the state of writer, which
// may be nil, can be written.
func (ctx contextType) broadcastGetters(writer *schema.Input) {
	for _, in := range ctx.op.Broadcasts {
		for _, s := range in.States {
			switch {
			case in.Role == schema.RoleLookup:
				ctx.stateGetter(s, "returns the lookup "+s.Name+".", ctx.op.ViewType(s))
			case in == writer:
				ctx.stateGetter(s, "returns the broadcast state "+s.Name+".", ctx.op.StateType(s))
			default:
				ctx.stateGetter(s, "returns the broadcast state "+s.Name+", read-only.", ctx.op.ViewType(s))
			}
		}
	}
}

func (ctx contextType) timerMethods(domain, slotField, when string) {
	register, remove := "Register"+domain+"Timer", "Delete"+domain+"Timer"
	timers, at := "ctx."+currentSlot+"."+slotField, params(jen.Id("t").Add(timeType()))
	method(ctx.f, fmt.Sprintf("%s has OnTimer called for the current key %s. A key has one timer for each time.", register, when),
		ctx.receiver, register, at, jen.Null(), jen.Id("ctx.c.RegisterTimer").Call(rt(domain+"Time"), id("&%s, t", timers)))
	method(ctx.f, remove+" removes the current key's timer for t, if there is one.",
		ctx.receiver, remove, at, jen.Null(), id("%s.Delete(t)", timers))
}
