package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/schema"
)

// records emits the structs of the schema's records and of keys.
func (e *emitter) records() {
	f := e.file(recordsFile)
	for _, r := range e.pipeline.Records {
		recordStruct(f, r, "is a record of the schema")
	}
	for _, n := range e.pipeline.Nodes {
		for _, in := range n.Inputs {
			switch {
			case in.Key == nil || !in.Key.IsStruct():
			case in.Role == schema.RoleLookup:
				recordStruct(f, in.Key.Type.Record, fmt.Sprintf("is the key of the lookup %s of %s", in.Name, n.Name))
			default:
				recordStruct(f, in.Key.Type.Record, "is the key of "+n.Name)
			}
		}
	}
}

func recordStruct(f *jen.File, r *schema.Record, what string) {
	declare(f, fmt.Sprintf("%s %s.", r.GoName, what), jen.Type().Id(r.GoName).Add(gotype.Struct(r)))
}
