package infer

import (
	"context"

	"github.com/streamgen-dev/streamgen/runtime/format/json"
	"github.com/streamgen-dev/streamgen/runtime/state"
	"github.com/streamgen-dev/streamgen/schema"
)

func (r *reading) verifyJSON(ctx context.Context, file dataFile, node *schema.Node) error {
	s, record := node.Source, node.Outputs[0].Record
	options := json.Options{
		Comment: s.Comment, Encoding: r.encoding, Zone: r.zone, RepeatedHour: repeatedHours[s.RepeatedHour],
		DecimalMark: firstByte(s.DecimalMark), NullValues: s.NullValues,
	}
	in := json.Input(jsonShape(schema.Type{Record: record}), func(v json.Values, _, _ *struct{}) { readFields(v, record) }, options)
	return scan(ctx, file, in, visitor[struct{}]{})
}

func jsonShape(t schema.Type) *json.Shape {
	switch t.NonNull().Form() {
	case schema.FormRecord:
		var columns []json.Column
		for _, f := range t.Record.Fields {
			columns = append(columns, json.Column{Name: f.Column, Shape: jsonShape(f.Type)})
		}
		return json.Record(columns...)
	case schema.FormList:
		return json.List(jsonShape(*t.Elem))
	case schema.FormMap:
		return json.Map(jsonShape(*t.Elem))
	}
	return nil
}

func readFields(v json.Values, record *schema.Record) {
	for i, f := range record.Fields {
		readValue(v, i, f.Type, f.Format)
	}
}

// readValue makes the calls that a generated decoder would, so that the reader reports the same faults.
func readValue(v json.Values, i int, t schema.Type, layout string) {
	switch t.Form() {
	case schema.FormNullable:
		if v.Has(i) {
			readValue(v, i, t.NonNull(), layout)
		}
	case schema.FormRecord:
		readFields(v.Parts(i), t.Record)
	case schema.FormList:
		items := v.Parts(i)
		for i := range items.Len() {
			readValue(items, i, *t.Elem, layout)
		}
	case schema.FormMap:
		entries := v.Parts(i)
		keys := make([]state.Pair[string, struct{}], entries.Len())
		for i := range keys {
			keys[i].Key = entries.String(2 * i)
			readValue(entries, 2*i, *t.Key, "")
			readValue(entries, 2*i+1, *t.Elem, layout)
		}
		json.Entries(entries, keys)
	default:
		readScalar(v, i, t.Scalar, layout)
	}
}

func readScalar(v json.Values, i int, s schema.Scalar, layout string) {
	switch s {
	case schema.String:
		v.String(i)
	case schema.Bool:
		v.Bool(i)
	case schema.Int64:
		v.Int64(i)
	case schema.Float64:
		v.Float64(i)
	case schema.Decimal:
		v.Decimal(i)
	case schema.Date:
		v.Date(i, layout)
	case schema.Timestamp:
		v.Timestamp(i, layout)
	}
}
