package schema

import "slices"

// A Meta is a fact about where a record came from, spelled as in the schema.
type Meta string

// The facts. All but the first two are Kafka's.
const (
	MetaFile      Meta = "file"
	MetaLine      Meta = "line"
	MetaTopic     Meta = "topic"
	MetaPartition Meta = "partition"
	MetaOffset    Meta = "offset"
	MetaTimestamp Meta = "timestamp"
	MetaHeader    Meta = "header"
)

// IsPlace reports whether every source knows m.
func (m Meta) IsPlace() bool { return m == MetaFile || m == MetaLine }

// IsSent reports whether a Kafka sink puts m beside a message's value, and not in it.
func (m Meta) IsSent() bool { return m == MetaTimestamp || m == MetaHeader }

// metaTypes has the types of each fact but a header, which is read as any field is.
var metaTypes = map[Meta][]string{
	MetaFile: {"string"}, MetaLine: {"int64"}, MetaTopic: {"string"}, MetaPartition: {"int32", "int64"}, MetaOffset: {"int64"}, MetaTimestamp: {"timestamp"},
}

// Reject is the record of a source's rejects, which is runtime.Reject in Go.
var Reject = &Record{Decl: Decl{Name: "Reject", GoName: "Reject"}, Fields: []*Field{
	rejectField("source", "Source", String), rejectField("file", "File", String), rejectField("line", "Line", Int64),
	rejectField("reason", "Reason", String), rejectField("raw", "Raw", String),
	// The file of -rejects leaves this one out where it is empty.
	{Decl: Decl{Name: "raw_base64", GoName: "RawBytes"}, Type: Type{Scalar: Bytes}, Column: "raw_base64", Optional: true},
}}

func rejectField(name, goName string, scalar Scalar) *Field {
	return &Field{Decl: Decl{Name: name, GoName: goName}, Type: Type{Scalar: scalar}, Column: name}
}

func (o *object) readMeta(t Type) Meta {
	meta := Meta(o.choice("meta", metas))
	if allowed := metaTypes[meta]; allowed != nil && !isUnknown(t) && !slices.Contains(allowed, string(t.Scalar)) {
		o.errorf("meta", "meta %s needs the type %s, not %s", meta, orList(allowed), t)
	}
	return meta
}

func (d *draft) checkReadMeta(r *Record) {
	isColumn := func(f *Field) bool { return !f.Meta.IsPlace() }
	if d.Source.Format == "csv" && r != nil && len(r.Fields) > 0 && !slices.ContainsFunc(r.Fields, isColumn) {
		d.errorf("record", "%s has only meta fields, so no column of the file would be read", label("record", r.Name))
	}
}

func (d *draft) checkSentMeta(r *Record) {
	if r == nil {
		return
	}
	times := slices.DeleteFunc(slices.Clone(r.Fields), func(f *Field) bool { return f.Meta != MetaTimestamp })
	if len(times) > 1 {
		d.errorf("from", "a message has one timestamp, but both %q and %q of %s have meta: timestamp", times[0].Name, times[1].Name, label("record", r.Name))
	}
}
