package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// stateType captures K, the V of a list, and a plain V.
var stateType = regexp.MustCompile(`^(?:map\[([^\[\]]+)\])?(?:list\[([^\[\]]+)\]|([^\[\]]+))$`)

// readStates reads the state under owner, and returns each one's declaration beside it.
func (p *parser) readStates(kind string, owner *object) (states []*State, objects []*object) {
	declared, _ := p.entries("state of "+owner.what, owner.get("state"))
	for _, e := range declared {
		s := &State{Decl: p.declare(kind, e.key)}
		o := p.typed(label(kind, s.Name), e, stateKeys)
		s.readType(o)
		states = append(states, s)
		objects = append(objects, o)
	}
	return states, objects
}

func (s *State) readType(o *object) {
	spelled := o.text("type")
	if spelled == "" {
		return
	}
	parts := stateType.FindStringSubmatch(strings.Join(strings.Fields(spelled), ""))
	if parts == nil {
		o.wrong("type", "V, list[V], map[K]V or map[K]list[V], where K and V are field types or records")
		return
	}
	key, element, plain := parts[1], parts[2], parts[3]
	s.Type = o.valueType(element + plain)
	if element != "" {
		s.Type = Type{Elem: new(s.Type)}
	}
	if key != "" {
		s.Type = Type{Key: new(o.mapKeyType(key)), Elem: new(s.Type)}
	}
}

func (o *object) mapKeyType(spelled string) Type {
	t := o.valueType(spelled)
	if t.Scalar == Float64 {
		o.errorf("type", "%s", noFloatKeys)
	}
	if r := t.Record; r != nil {
		if i := slices.IndexFunc(r.Fields, func(f *Field) bool { return f.Type.Scalar == Float64 }); i >= 0 {
			o.errorf("type", "field %q of its key is a float64; %s", r.Fields[i].Name, noFloatKeys)
		}
	}
	return t
}

// valueType reads a field type or the name of a record.
func (o *object) valueType(spelled string) Type {
	name, nullable := strings.CutSuffix(spelled, "?")
	r := o.p.records[name]
	switch {
	case r != nil && nullable:
		o.errorf("type", "a record cannot be nullable; drop the ? from %q", spelled)
		return Type{}
	case r != nil:
		return Type{Record: r}
	case o.p.recordsHidden:
		return Type{}
	}
	return o.scalarType(spelled, o.p.typeNames)
}

// isUnknown reports whether a mistake hides what t is.
func isUnknown(t Type) bool { return t == Type{} }

func (p *parser) readKeyedStates(d *draft) {
	d.States, d.stateObjects = p.readStates("state", d.object)
	for i, s := range d.States {
		s.TTL = d.stateObjects[i].positiveDuration("ttl")
	}
}

func (p *parser) readBroadcastStates(broadcast *object) []*State {
	states, objects := p.readStates("broadcast state", broadcast)
	for i, s := range states {
		objects[i].refuse("applies only to keyed state; delete entries in ProcessBroadcastElement", "ttl")
		value := cmp.Or(s.Type.Elem, &s.Type)
		if s.Type.Form() != FormMap && !isUnknown(*value) {
			objects[i].wrong("type", "map[K]V or map[K]list[V]")
		}
	}
	return states
}
