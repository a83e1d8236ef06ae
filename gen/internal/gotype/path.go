package gotype

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/schema"
)

// Reach spells a path from the variable record. value has no Valid, and means something only if
// present is true. present is empty for a path that is never null.
func Reach(record string, path schema.Path) (value, present string) {
	var conditions []string
	value = record
	for _, f := range path {
		value += "." + f.GoName
		if f.Type.Nullable {
			conditions = append(conditions, value+".Valid")
			value += ".V"
		}
	}
	return value, strings.Join(conditions, " && ")
}

// At returns what a path leads to, as a value of the path's type.
func At(record string, path schema.Path) *jen.Statement {
	value, present := Reach(record, path)
	switch outer := path[:len(path)-1]; {
	case present == "":
		return jen.Id(value)
	case len(outer) == 0 || !outer.Type().Nullable:
		return jen.Id(strings.TrimSuffix(value, ".V"))
	}
	return Of(path.Type()).Values(jen.Id("V: "+value), jen.Id("Valid: "+present))
}

// Set returns the statement that gives a field of the variable record a value that is not null.
func Set(record string, field *schema.Field, value jen.Code) jen.Code {
	if field.Type.Nullable {
		value = jen.Qual(Runtime, "Some").Call(value)
	}
	return jen.Id(record).Dot(field.GoName).Op("=").Add(value)
}
