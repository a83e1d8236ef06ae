package job

import (
	"maps"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

const (
	layoutsName = "layouts"
	// savedColumns is the state whose dropping has a node's saved fields matched by name alone.
	savedColumns = "saved columns"
)

// Layouts are the types of a pipeline's streams and keys, with their columns.
type Layouts map[string]wire.Type

// Of returns the type of a stream's records.
func (l Layouts) Of(s flow.AnyStream) wire.Type { return l[streamName(s)] }

// KeyOf returns the type of a chain's key, which is zero if it has none.
func (l Layouts) KeyOf(c flow.Chain) wire.Type { return l[keyName(c)] }

func streamName(s flow.AnyStream) string { return s.Node().UID + "/" + s.Describe().Side }

func keyName(c flow.Chain) string { return c.Head().UID + " key" }

// Layouts returns those of the job.
func (j *Job) Layouts() Layouts {
	layouts := Layouts{}
	for _, n := range j.Nodes {
		for _, in := range n.Inputs {
			for _, s := range in.From {
				layouts[streamName(s)] = s.Describe().Layout
			}
		}
	}
	for _, c := range j.Chains {
		if key := c.KeyLayout(); key.Kind != "" {
			layouts[keyName(c)] = key
		}
	}
	return layouts
}

// LayoutsState is a section that is there for its type. A checkpoint without it has no columns in any type.
func (j *Job) LayoutsState() checkpoint.State {
	layouts := j.Layouts()
	var fields []wire.Field
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		fields = append(fields, wire.Field{Name: name, Type: layouts[name]})
	}
	return checkpoint.State{
		Owner: checkpoint.RunOwner, Name: layoutsName, Layout: wire.List(wire.Record(fields...)),
		Save: func(w *wire.Writer) { w.Len(0) },
	}
}

// layoutsIn returns what LayoutsState has saved, or nil.
func layoutsIn(snapshot *checkpoint.Snapshot) Layouts {
	for _, s := range snapshot.Sections {
		if s.Owner == checkpoint.RunOwner && s.Name == layoutsName && s.Type.Elem != nil {
			layouts := Layouts{}
			for _, f := range s.Type.Elem.Fields {
				layouts[f.Name] = f.Type
			}
			return layouts
		}
	}
	return nil
}

// Matching returns how the fields that a node has saved are matched with those of the schema.
func (l *Loader) Matching(uid string) wire.Matching {
	m := wire.Matching{NoColumns: l.Saved == nil, ByName: l.Options.Drops(uid + "." + savedColumns)}
	for _, source := range l.Sources {
		m.Read = append(m.Read, source.Outputs[0].Describe().Layout)
	}
	return m
}
