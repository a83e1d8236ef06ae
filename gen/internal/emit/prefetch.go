package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// prefetch has the engine learn which field, if any, op looks up in table.
func (e *emitter) prefetch(op *plan.Operator, table *schema.State) jen.Code {
	args := []jen.Code{id("&c.Subtask, &c.%s, &shared.%s", plan.PrefetchField(table), table.GoName)}
	for _, f := range op.PrefetchFields(table) {
		args = append(args, e.fieldHasher(op.Main().Record(), f))
	}
	return engine("Prefetch").Index(inputType(op.Node)).Call(args...)
}

// fieldHasher returns a function that hashes one field of some rows of a batch.
func (e *emitter) fieldHasher(r *schema.Record, path schema.Path) jen.Code {
	signature := jen.Params(jen.Id("records").Index().Add(recordType(r)), jen.Id("rows []int32, hashes []uint64"))
	return e.helper(plan.PathHelper("FieldHashes", r, path), signature, func() []jen.Code {
		// A record on the way that is null only makes for a useless guess.
		outer, _ := gotype.Reach("records[row]", path[:len(path)-1])
		f := path.Last()
		hash := e.hash(f.Type, e.canonical(f.Type, id("%s.%s", outer, f.GoName)))
		return []jen.Code{jen.For(jen.Id("i, row := range rows")).Block(jen.Id("hashes[i] =").Add(hash))}
	})
}
