package jsongen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
	"github.com/streamgen-dev/streamgen/schema"
)

func encoderName(r *schema.Record) string { return plan.Helper("JSONEncode", r.GoName) }

// Encoder adds to f what Output needs to write r. Call it once for a record.
func Encoder(f *jen.File, r *schema.Record) {
	f.Func().Id(encoderName(r)).Params(
		jen.Id("dst").Index().Byte(),
		jen.Id("r").Op("*").Id(r.GoName),
	).Params(jen.Index().Byte(), jen.Error()).BlockFunc(func(g *jen.Group) {
		rest := encodeObject(g, "", nest(r.Fields))
		g.Return(appendText(rest), jen.Nil())
	})
	f.Line()
}

// Output returns the format of sink n, a format.Output.
func Output(n *schema.Node) jen.Code {
	output := jen.Qual(jsonPackage, "Output").Call(jen.Id(encoderName(n.Main().Record())))
	if n.Sink.Array {
		return output.Dot("Array").Call()
	}
	return output
}

// A member is a key with a field or, if there is none, an object.
type member struct {
	key     string
	field   *schema.Field
	members []*member
}

// nest arranges fields in objects, each where its first field is.
func nest(fields []*schema.Field) []*member {
	var root member
	for _, field := range fields {
		parent, keys := &root, keysOf(field)
		for _, key := range keys[:len(keys)-1] {
			i := slices.IndexFunc(parent.members, func(m *member) bool { return m.key == key })
			if i < 0 {
				i = len(parent.members)
				parent.members = append(parent.members, &member{key: key})
			}
			parent = parent.members[i]
		}
		parent.members = append(parent.members, &member{key: keys[len(keys)-1], field: field})
	}
	return root.members
}

// keysOf splits a column at its dots. It stays one key, which reads back too, where the dots are
// plainly punctuation, as in "No.".
func keysOf(field *schema.Field) []string {
	keys := strings.Split(field.Column, ".")
	if slices.Contains(keys, "") || strings.Contains(field.Column, ". ") {
		return []string{field.Column}
	}
	return keys
}

// encodeObject takes and returns text that is still to be appended, so that each run of
// punctuation and keys costs one append.
func encodeObject(g *jen.Group, pending string, members []*member) string {
	pending += "{"
	for i, m := range members {
		if i > 0 {
			pending += ","
		}
		pending += string(json.AppendString(nil, m.key)) + ":"
		if m.field == nil {
			pending = encodeObject(g, pending, m.members)
			continue
		}
		g.Id("dst").Op("=").Add(appendText(pending))
		encodeField(g, m.field)
		pending = ""
	}
	return pending + "}"
}

func encodeField(g *jen.Group, field *schema.Field) {
	if !field.Type.Nullable {
		encodeValue(g, field)
		return
	}
	g.If(jen.Id("r").Dot(field.GoName).Dot("Valid")).BlockFunc(func(g *jen.Group) {
		encodeValue(g, field)
	}).Else().Block(jen.Id("dst").Op("=").Add(appendText("null")))
}

func encodeValue(g *jen.Group, field *schema.Field) {
	word, value := gotype.Written(field)
	path := gotype.Cell
	switch field.Type.Scalar {
	case schema.String:
		path = jsonPackage
	case schema.Float64:
		check := jen.Err().Op(":=").Qual(jsonPackage, "CheckFloat").Call(jen.Lit(field.Column), value)
		g.If(check, jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Nil(), jen.Err()))
	case schema.Date, schema.Timestamp:
		if !cell.IsEpoch(field.Format) {
			path = jsonPackage
		}
	}
	g.Id("dst").Op("=").Qual(path, "Append"+word).Call(jen.Id("dst"), value, literal.Layout(field))
}

func appendText(text string) jen.Code {
	quoted := jen.Lit(text)
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		quoted = jen.Id("`" + text + "`")
	}
	return jen.Append(jen.Id("dst"), quoted.Op("..."))
}
