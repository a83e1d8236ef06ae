package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// identity is a value that only this package has, which ties its options to its pipeline.
func identity() jen.Code { return id("(*%s)(nil)", plan.StreamsType) }

// factoryOptions emits WithMyOp for each node whose code is a type.
func (e *emitter) factoryOptions(f *jen.File) {
	for _, c := range e.plan.Contracts() {
		if !c.IsType() {
			continue
		}
		doc := fmt.Sprintf("%s has a run call factory for each %s that it needs, before it opens that. Each call must return a new one.", c.Factory, c.Name)
		if kind := c.Node.Kind; kind == schema.KindSource || kind == schema.KindSink {
			doc = fmt.Sprintf("%s has a run call factory for its %s, before it opens that.", c.Factory, c.Name)
		}
		declare(f, doc, jen.Func().Id(c.Factory).Params(id("factory func() *%s", c.Name)).Add(rt("Option")).Block(
			jen.Return(engine("WithFactory").Call(identity(), jen.Lit(c.Node.Name), jen.Id("factory")))))
	}
}

// maker returns the function that makes the user's value of a custom source or sink.
func maker(n *schema.Node) jen.Code {
	node := nodeRef(n)
	if n.Kind == schema.KindSink {
		node = id("s.%s", n.GoName)
	}
	return engine("Maker").Index(jen.Id(n.Names().Code)).Call(node)
}
