package kafkagen

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/schema"
)

// cells names what package cell has to read and write each type of key but a string.
var cells = map[schema.Scalar]struct{ read, write string }{
	schema.Bool:      {"Bool", "AppendBool"},
	schema.Int32:     {"Int32", "AppendInt"},
	schema.Int64:     {"Int64", "AppendInt"},
	schema.Decimal:   {"Decimal", "AppendDecimal"},
	schema.Date:      {"Date", "AppendDate"},
	schema.Timestamp: {"Timestamp", "AppendTimestamp"},
}

// setKey returns the function that reads a message key into its field.
func setKey(field *schema.Field, record jen.Code) jen.Code {
	params := jen.List(jen.Id("r").Op("*").Add(record), jen.Id("key").String(), jen.Id("syntax").Qual(gotype.Cell, "Syntax"))
	return jen.Func().Params(params).Params(jen.Err().Error()).BlockFunc(func(g *jen.Group) {
		if field.Type.Nullable {
			g.Id("r").Dot(field.GoName).Dot("Valid").Op("=").True()
		}
		if field.Type.Scalar == schema.String {
			g.Add(valueOf(field)).Op("=").Id("key")
			g.Return(jen.Nil())
			return
		}
		g.List(valueOf(field), jen.Err()).Op("=").Id("syntax").Dot(cells[field.Type.Scalar].read).Call(jen.Id("key"), literal.Layout(field))
		g.Return(jen.Err())
	})
}

// appendKey returns the function that writes a field as a message key.
func appendKey(field *schema.Field, record jen.Code) jen.Code {
	value, write := valueOf(field), jen.Qual(gotype.Cell, cells[field.Type.Scalar].write)
	var key jen.Code
	switch field.Type.Scalar {
	case schema.String:
		key = jen.Append(jen.Id("dst"), value.Op("..."))
	case schema.Int32:
		key = write.Call(jen.Id("dst"), jen.Int64().Call(value))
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

func valueOf(field *schema.Field) *jen.Statement {
	if field.Type.Nullable {
		return jen.Id("r").Dot(field.GoName).Dot("V")
	}
	return jen.Id("r").Dot(field.GoName)
}
