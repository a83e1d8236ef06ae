package schema

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

func (p *parser) readRecords(top *object) {
	declared, ok := p.entries("records", top.get("records"))
	p.recordsHidden = !ok
	for _, e := range declared {
		r := &Record{Decl: p.declare("record", e.key)}
		if slices.Contains(scalars, r.Name) {
			p.errorf(e.key, "record %s has the name of a field type; rename it", r.Name)
		}
		p.records[r.Name] = r
		p.recordNames = append(p.recordNames, r.Name)
		p.pipeline.Records = append(p.pipeline.Records, r)
	}
	p.typeNames = slices.Concat(scalars, p.recordNames)
	for i, e := range declared {
		p.readFields(p.pipeline.Records[i], e)
	}
}

func (p *parser) readFields(r *Record, e entry) {
	what := label("record", r.Name)
	fields, ok := p.entries(what, e.value)
	if ok && len(fields) == 0 {
		p.errorf(e.key, "%s has no fields", what)
	}
	goNames, columns := scope{}, map[string]*Field{}
	for _, e := range fields {
		f := p.readField(e)
		r.Fields = append(r.Fields, f)
		if !p.claim(goNames, "field", f.Decl, f.GoName) {
			continue
		}
		if other := columns[f.Column]; other != nil {
			p.errorf(e.key, "fields %s and %s of %s both have the column %q", other.Name, f.Name, what, f.Column)
		}
		columns[f.Column] = f
	}
}

// typed reads "name: type" as the long form, "name: {type: type}".
func (p *parser) typed(what string, e entry, keys []string) *object {
	if e.value.Kind != yaml.MappingNode {
		return &object{p: p, what: what, at: e.key, entries: map[string]entry{"type": e}}
	}
	o := p.object(what, e.key, e.value, keys)
	o.require("type")
	return o
}

func (p *parser) readField(e entry) *Field {
	f := &Field{Decl: p.declare("field", e.key)}
	o := p.typed(label("field", f.Name), e, fieldKeys)
	f.Column = cmp.Or(o.text("column"), f.Name)
	if spelled := o.text("type"); spelled != "" {
		if p.records[spelled] != nil && !slices.Contains(scalars, spelled) {
			o.errorf("type", `a field cannot hold the record %s; give it fields of its own, with "column: a.b" for nested JSON`, spelled)
		} else {
			f.Type = o.scalarType(spelled, scalars)
		}
	}
	if f.Type.Scalar != "" && !f.Type.Nullable {
		o.refuse(`applies only to a nullable field, as an absent column reads as null; end the type with "?"`, "optional")
	}
	f.Optional = o.boolean("optional", false)
	switch f.Type.Scalar {
	case Date, Timestamp:
		f.Format = o.layout()
	case "":
	default:
		o.refuse("applies only to a date or a timestamp", "format")
	}
	return f
}

// otherTypeNames are what SQL, Go and Java call the field types.
var otherTypeNames = map[string]string{
	"int": "int64", "integer": "int64", "long": "int64", "bigint": "int64", "float": "float64", "double": "float64",
	"boolean": "bool", "str": "string", "text": "string", "varchar": "string", "numeric": "decimal",
	"time": "timestamp", "datetime": "timestamp", "time.time": "timestamp",
}

// scalarType reads T or T?. A mistake is matched against known.
func (o *object) scalarType(spelled string, known []string) Type {
	name, nullable := strings.CutSuffix(spelled, "?")
	if slices.Contains(scalars, name) {
		return Type{Scalar: Scalar(name), Nullable: nullable}
	}
	o.errorf("type", "unknown type %q%s", name, cmp.Or(
		didYouMean(otherTypeNames[strings.ToLower(name)]), didYouMean(o.p.closest(name, known)), "; the field types are "+orList(scalars)))
	return Type{}
}

// layout returns a field's format. A layout may leave out the finer parts of a time, but must not change the rest.
func (o *object) layout() string {
	layout := o.text("format")
	if layout == "" || slices.Contains(unixFormats, layout) {
		return layout
	}
	probe := time.Date(2017, time.November, 23, 19, 0, 0, 0, time.UTC)
	back, err := time.Parse(layout, probe.Format(layout))
	switch day := back.Format(time.DateOnly); {
	case err != nil, day != "2017-11-23" && day != "2017-11-01" && day != "2017-01-01":
		o.wrong("format", `unix, unix_ms, unix_us, unix_ns or a Go layout, which spells out 2 January 2006 as in "02/01/2006 15:04:05"`)
	case back.Hour() == probe.Hour()-12:
		o.errorf("format", "format %q cannot tell morning from evening; write the hour as 15, or add PM", layout)
	}
	return layout
}

// record resolves the record that key names.
func (o *object) record(key string) *Record {
	name := o.text(key)
	r := o.p.records[name]
	if r == nil && name != "" && !o.p.recordsHidden {
		o.errorf(key, "record %q does not exist%s", name, didYouMean(o.p.closest(name, o.p.recordNames)))
	}
	return r
}

// field resolves the field of r that key names.
func (o *object) field(key string, r *Record) *Field {
	if o.text(key) == "" {
		return nil
	}
	return o.fieldAt(o.get(key), r)
}

// fieldAt returns nil, with no message, if a mistake elsewhere hides the record or the field's type.
func (o *object) fieldAt(name *yaml.Node, r *Record) *Field {
	if r == nil || len(r.Fields) == 0 {
		return nil
	}
	if i := slices.IndexFunc(r.Fields, func(f *Field) bool { return f.Name == name.Value }); i >= 0 {
		if r.Fields[i].Type.Scalar == "" {
			return nil
		}
		return r.Fields[i]
	}
	var names []string
	guess := ""
	for _, f := range r.Fields {
		names = append(names, f.Name)
		if f.Column == name.Value {
			guess = f.Name
		}
	}
	o.errorAt(name, "%s has no field %q%s", label("record", r.Name), name.Value, didYouMean(cmp.Or(guess, o.p.closest(name.Value, names))))
	return nil
}

const noFloatKeys = "a key cannot contain a float, as equal amounts may differ in their last bit; use decimal or int64"

// key resolves the fields of r that key names. A list of them makes a record called structName.
func (o *object) key(key string, r *Record, structName string) *Key {
	var fields []*Field
	names, _ := o.words(key)
	for _, name := range names {
		switch f := o.fieldAt(name, r); {
		case f == nil:
		case f.Type.Scalar == Float64:
			o.errorAt(name, "%q is a float64; %s", f.Name, noFloatKeys)
		case slices.Contains(fields, f):
			o.errorAt(name, "%s lists %q twice", key, f.Name)
		default:
			fields = append(fields, f)
		}
	}
	k := &Key{Fields: fields}
	if list := o.get(key); list != nil && list.Kind == yaml.SequenceNode {
		k.Type.Record = &Record{Decl: Decl{Name: structName, GoName: structName}, Fields: fields}
	} else if len(fields) > 0 {
		k.Type = fields[0].Type
	}
	return k
}

// checkJSONColumns refuses columns that cannot be written into one JSON object.
func (p *parser) checkJSONColumns(r *Record) {
	columns := map[string]bool{}
	for _, f := range r.Fields {
		columns[f.Column] = true
	}
	for _, f := range r.Fields {
		for i, c := range f.Column {
			if c == '.' && columns[f.Column[:i]] {
				p.errs.Addf(f.Pos, "%s is written as JSON, where %q cannot be both a value and the object that holds %q",
					label("record", r.Name), f.Column[:i], f.Column)
				break
			}
		}
	}
}
