package kafkagen

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/schema"
)

// setKey returns the function that reads a message key into its field.
func setKey(field *schema.Field, record jen.Code) jen.Code {
	params := jen.List(jen.Id("r").Op("*").Add(record), jen.Id("key").String(), jen.Id("syntax").Qual(gotype.Cell, "Syntax"))
	return jen.Func().Params(params).Params(jen.Err().Error()).BlockFunc(func(g *jen.Group) {
		if field.Type.Nullable {
			g.Id("r").Dot(field.GoName).Dot("Valid").Op("=").True()
		}
		if field.Type.Scalar == schema.String {
			g.Add(gotype.Value(field)).Op("=").Id("key")
			g.Return(jen.Nil())
			return
		}
		g.List(gotype.Value(field), jen.Err()).Op("=").Id("syntax").Dot(gotype.Getter(field)).Call(jen.Id("key"), literal.Layout(field))
		g.Return(jen.Err())
	})
}

// appendKey returns the function that writes a field as a message key.
func appendKey(field *schema.Field, record jen.Code) jen.Code {
	word, value := gotype.Written(field)
	write := jen.Qual(gotype.Cell, "Append"+word)
	var key jen.Code
	switch field.Type.Scalar {
	case schema.String:
		key = jen.Append(jen.Id("dst"), value.Op("..."))
	case schema.Decimal:
		// 1.0 and 1.00 are one key, so they must reach one partition.
		key = write.Call(jen.Id("dst"), value.Dot("Trim").Call(jen.Lit(0)))
	default:
		key = write.Call(jen.Id("dst"), value, literal.Layout(field))
	}
	present := jen.True()
	if field.Type.Nullable {
		present = jen.Id("r").Dot(field.GoName).Dot("Valid")
	}
	return jen.Func().Params(jen.Id("dst").Index().Byte(), jen.Id("r").Op("*").Add(record)).
		Params(jen.Index().Byte(), jen.Bool()).Block(jen.Return(key, present))
}
