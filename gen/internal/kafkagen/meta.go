package kafkagen

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/codec"
	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/schema"
)

func returnIfFails(call jen.Code) jen.Code {
	return jen.If(jen.Err().Op(":=").Add(call), jen.Id("err != nil")).Block(jen.Return(jen.Err()))
}

// receivedMeta adds to the settings of a source what fills the meta fields of r.
func receivedMeta(f *codec.File, r *schema.Record, s *literal.Fields) {
	var body []jen.Code
	headers := false
	for _, field := range r.Fields {
		switch {
		case field.Meta == "", field.Meta.IsPlace():
		case field.Meta == schema.MetaHeader:
			headers = true
			body = append(body, readHeader(f, r, field))
		case field.Meta == schema.MetaPartition && field.Type.Scalar == schema.Int64:
			body = append(body, gotype.Set("r", field, jen.Id("int64(m.Partition)")))
		default:
			body = append(body, gotype.Set("r", field, jen.Id("m").Dot(schema.GoName(string(field.Meta)))))
		}
	}
	if len(body) > 0 {
		s.Set("SetMeta", jen.Func().Params(recordParam(r), jen.Id("m").Qual(kafkaPackage, "Meta"), syntaxParam()).Error().
			Block(append(body, jen.Return(jen.Nil()))...))
	}
	s.Flag("Headers", headers)
}

func readHeader(f *codec.File, r *schema.Record, field *schema.Field) jen.Code {
	var h literal.Fields
	h.Text("Name", field.Column)
	h.Flag("Nullable", field.Type.Nullable)
	h.Flag("Binary", field.Type.Scalar == schema.Bytes)
	body := readText(f, r, schema.Path{field})
	if t := field.Type; t.Nullable && t.Scalar != schema.String && t.Scalar != schema.Bytes { // as an empty cell is null
		body = append([]jen.Code{jen.If(jen.Id(`text == ""`)).Block(jen.Return(jen.Nil()))}, body...)
	}
	set := jen.Func().Params(jen.Id("text").String()).Params(jen.Err().Error()).Block(body...)
	return returnIfFails(jen.Id("m.Read").Call(jen.Qual(kafkaPackage, "Header").Values(h...), set))
}

// sentMeta adds to the settings of a sink what sends the meta fields of r.
func sentMeta(f *codec.File, r *schema.Record, s *literal.Fields) {
	var body []jen.Code
	for _, field := range r.Fields {
		if !field.Meta.IsSent() {
			continue
		}
		path := schema.Path{field}
		value, present := gotype.Reach("r", path)
		send := []jen.Code{returnIfFails(jen.Id("m.SetTimestamp").Call(jen.Lit(field.Column), jen.Id(value)))}
		if field.Meta == schema.MetaHeader {
			send = append([]jen.Code{jen.Id("dst, v := []byte{}, " + value)}, appendText(f, r, path, jen.Return(jen.Err()))...)
			send = append(send, jen.Id("m.AddHeader").Call(jen.Lit(field.Column), jen.Id("dst")))
		}
		if present == "" {
			body = append(body, jen.Block(send...))
		} else {
			body = append(body, jen.If(jen.Id(present)).Block(send...))
		}
	}
	if len(body) > 0 {
		s.Set("SetMeta", jen.Func().Params(jen.Id("m").Qual(kafkaPackage, "Outgoing"), recordParam(r)).Params(jen.Err().Error()).
			Block(append(body, jen.Return(jen.Nil()))...))
	}
}
