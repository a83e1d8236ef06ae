package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// containerType is what holds a state of type t.
func containerType(t schema.Type) *jen.Statement {
	switch t.Form() {
	case schema.FormMap:
		return st("Map").Types(gotype.Of(*t.Key), heldType(*t.Elem))
	case schema.FormList:
		return st("List").Index(gotype.Of(*t.Elem))
	default:
		return st("Value").Index(gotype.Of(t))
	}
}

// A handle is the type that a context returns for a state.
type handle struct {
	*emitter
	f          *jen.File
	name       string
	container  string   // from the receiver s
	beforeRead jen.Code // nil if nothing precedes a look-up
	afterWrite jen.Code // nil if nothing follows a write
}

func (e *emitter) stateHandles(f *jen.File, op *plan.Operator) {
	for _, s := range op.States {
		e.keyedHandle(f, op, s)
	}
	for _, in := range op.Broadcasts {
		for _, s := range in.States {
			e.broadcastViewHandle(f, op, s)
			if in.Role == schema.RoleBroadcast {
				e.broadcastHandle(f, op, s)
			}
		}
	}
}

func (e *emitter) declareHandle(f *jen.File, op *plan.Operator, name, doc, container string) handle {
	wrapper(f, name, doc, receiver(op.Stage))
	return handle{emitter: e, f: f, name: name, container: container}
}

func (e *emitter) keyedHandle(f *jen.File, op *plan.Operator, s *schema.State) {
	doc := fmt.Sprintf("is the state %s of %s, for the current key.", s.Name, op.Name)
	h := e.declareHandle(f, op, op.StateType(s), doc, "s."+currentSlot+"."+s.GoName)
	if s.TTL > 0 {
		index := op.StateConst(s)
		declare(f, fmt.Sprintf("%s is the place of %s among the states of %s.", index, s.Name, op.Name),
			jen.Const().Id(index).Op("=").Lit(slices.Index(op.States, s)))
		h.afterWrite = id("s.c.Touch(%s, &s.%s.%s)", index, currentSlot, plan.ExpiryField(s))
	}
	switch t := s.Type; t.Form() {
	case schema.FormMap:
		h.mapReads(*t.Key, *t.Elem)
		h.mapWrites(*t.Key, *t.Elem)
	case schema.FormList:
		h.listMethods(*t.Elem)
	default:
		h.valueMethods(t)
	}
}

func (e *emitter) broadcastViewHandle(f *jen.File, op *plan.Operator, s *schema.State) {
	h := e.declareHandle(f, op, op.ViewType(s), fmt.Sprintf("is the table %s of %s, read-only.", s.Name, op.Name), "s.c.shared."+s.GoName)
	if slices.Contains(op.Prefetched, s) {
		h.beforeRead = id("s.c.%s.Note(hash)", plan.PrefetchField(s))
	}
	h.mapReads(*s.Type.Key, *s.Type.Elem)
}

func (e *emitter) broadcastHandle(f *jen.File, op *plan.Operator, s *schema.State) {
	h := e.declareHandle(f, op, op.StateType(s), fmt.Sprintf("is the broadcast state %s of %s.", s.Name, op.Name), "s.c.shared."+s.GoName)
	h.mapReads(*s.Type.Key, *s.Type.Elem)
	h.mapWrites(*s.Type.Key, *s.Type.Elem)
}

func (h handle) method(name, doc string, params []jen.Code, result jen.Code, body ...jen.Code) {
	method(h.f, name+" "+doc, id("s %s", h.name), name, params, result, body...)
}

func (h handle) writer(name, doc string, params []jen.Code, body ...jen.Code) {
	h.method(name, doc, params, jen.Null(), append(body, h.afterWrite)...)
}

// call calls a method of the container.
func (h handle) call(name string, args ...jen.Code) *jen.Statement {
	return id("%s.%s", h.container, name).Call(args...)
}

// kept returns the variable called name as state holds it.
func (h handle) kept(name string, t schema.Type) jen.Code {
	return h.keep("&s.c.Keeper", t, jen.Id(name))
}

func valuesParam(item schema.Type) jen.Code { return jen.Id("values").Index().Add(gotype.Of(item)) }

// copyValues puts a copy of values in items.
func (h handle) copyValues(item schema.Type) []jen.Code {
	return []jen.Code{
		jen.Id("items :=").Make(jen.Index().Add(gotype.Of(item)), jen.Id("len(values)")),
		jen.For(jen.Id("i, value := range values")).Block(jen.Id("items[i] =").Add(h.kept("value", item))),
	}
}

func (h handle) clearMethod() {
	h.method("Clear", "empties the state.", nil, jen.Null(), h.call("Clear"))
}

func (h handle) valueMethods(t schema.Type) {
	h.method("Get", "returns the value, and whether there is one.", nil, jen.Params(gotype.Of(t), jen.Bool()), jen.Return(h.call("Get")))
	h.writer("Set", "stores a value.", params(param("value", t)), h.call("Set", h.kept("value", t)))
	h.clearMethod()
}

func (h handle) listMethods(item schema.Type) {
	h.method("Len", "returns the number of items.", nil, jen.Int(), jen.Return(h.call("Len")))
	h.method("At", "returns item i, counted from 0.", params(jen.Id("i int")), gotype.Of(item), jen.Return(h.call("At", jen.Id("i"))))
	h.method("All", "visits the items in order, as they were when it was called.", nil,
		jen.Qual("iter", "Seq").Index(gotype.Of(item)), jen.Return(h.call("All")))
	h.writer("Append", "adds an item at the end.", params(param("value", item)), h.call("Append", h.kept("value", item)))
	h.writer("Replace", "makes the list a copy of values.", params(valuesParam(item)), append(h.copyValues(item), h.call("Replace", jen.Id("items")))...)
	h.writer("DropFirst", "removes the first n items, or all if there are fewer.", params(jen.Id("n int")), h.call("DropFirst", jen.Id("n")))
	h.clearMethod()
}

// withKey returns statements that start by making key canonical.
func (h handle) withKey(key schema.Type, statements ...jen.Code) []jen.Code {
	if !key.Contains(hasEqualForms) {
		return statements
	}
	return append([]jen.Code{jen.Id("key =").Add(h.canonical(key, jen.Id("key")))}, statements...)
}

// lookUp returns what a read of key starts with, and the hash that it then uses.
func (h handle) lookUp(key schema.Type) (start []jen.Code, hash jen.Code) {
	hash = h.hash(key, jen.Id("key"))
	if h.beforeRead == nil {
		return h.withKey(key), hash
	}
	return h.withKey(key, jen.Id("hash :=").Add(hash), h.beforeRead), jen.Id("hash")
}

func (h handle) mapReads(key, value schema.Type) {
	start, hash := h.lookUp(key)
	get, all := h.call("Get", hash, jen.Id("key")), h.call("All", h.compareFunc(key))
	returnValue, returnEntries := []jen.Code{jen.Return(get)}, jen.Return(all)
	if value.Form() == schema.FormList {
		list := gotype.Of(value).Call(jen.Id("items"))
		returnValue = []jen.Code{jen.Id("items, ok :=").Add(get), jen.Return(list, jen.Id("ok"))}
		returnEntries = jen.Return(jen.Func().Params(jen.Id("yield").Func().Params(gotype.Of(key), gotype.Of(value)).Bool()).Block(
			jen.For(jen.Id("key, items := range entries")).Block(
				jen.If(jen.Id("!yield").Call(jen.Id("key"), list)).Block(jen.Return()))))
		returnEntries = jen.Id("entries :=").Add(all).Line().Add(returnEntries)
	}
	h.method("Get", "returns the value of key, and whether there is one.", params(param("key", key)), jen.Params(gotype.Of(value), jen.Bool()),
		slices.Concat(start, returnValue)...)
	h.method("Contains", "reports whether key has a value.", params(param("key", key)), jen.Bool(),
		append(start, jen.Return(h.call("Find", hash, jen.Id("key")).Id("!= nil")))...)
	h.method("Len", "returns the number of keys.", nil, jen.Int(), jen.Return(h.call("Len")))
	h.method("All", "visits the entries in ascending key order, as they were when the loop began.", nil,
		jen.Qual("iter", "Seq2").Types(gotype.Of(key), gotype.Of(value)), returnEntries)
}

func (h handle) mapWrites(key, value schema.Type) {
	keyParam, hash := param("key", key), h.hash(key, jen.Id("key"))
	h.method("entry", "returns where the value of key is, and adds key if it is new.", params(keyParam), jen.Op("*").Add(heldType(value)), h.withKey(key,
		jen.Id("hash :=").Add(hash),
		jen.If(jen.Id("value :=").Add(h.call("Edit", jen.Id("hash, key"))), jen.Id("value != nil")).Block(jen.Return(jen.Id("value"))),
		jen.Return(h.call("Add", jen.Id("hash"), h.kept("key", key))))...)
	if value.Form() == schema.FormList {
		item := *value.Elem
		h.writer("Put", "makes the list of key a copy of values.", params(keyParam, valuesParam(item)),
			append(h.copyValues(item), jen.Id("*s.entry(key) =").Add(st("ItemsOf")).Call(jen.Id("items")))...)
		h.writer("Append", "adds an item to the list of key.", params(keyParam, param("value", item)),
			st("Push").Call(jen.Id("s.entry(key)"), h.kept("value", item)))
	} else {
		h.writer("Put", "sets the value of key.", params(keyParam, param("value", value)), jen.Id("*s.entry(key) =").Add(h.kept("value", value)))
	}
	h.writer("Delete", "removes key, if it is there.", params(keyParam), h.withKey(key, h.call("Remove", hash, jen.Id("key")))...)
	h.clearMethod()
}
