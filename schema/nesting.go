package schema

import (
	"slices"
	"strings"
)

// An extent is the size of a record with those inside it written out.
type extent struct{ fields, depth int }

// checkNesting refuses records that hold themselves, or are too large to write out. It forgets the
// type of the field to blame, so that every walk of a type ends.
func (p *parser) checkNesting() {
	extents := map[*Record]extent{}
	var measure func(r *Record, outer []*Record) extent
	measure = func(r *Record, outer []*Record) extent {
		if e, done := extents[r]; done {
			return e
		}
		outer = append(outer, r)
		var all extent
		for _, f := range r.Fields {
			var e extent
			inner := f.Type.Innermost().Record
			if i := slices.Index(outer, inner); i >= 0 {
				p.errs.Addf(f.Pos, "%s holds itself, which no record can: %s; a string field takes any JSON as text", label("record", inner.Name), holds(append(outer[i:], inner)))
				f.Type = Type{}
			} else if inner != nil {
				e = measure(inner, outer)
			}
			if all.fields+e.fields >= maxValues || e.depth >= maxDepth {
				p.errs.Addf(f.Pos, "with the records inside it, %s is over the limit of %d fields or a depth of %d", label("record", r.Name), maxValues, maxDepth)
				f.Type, e = Type{}, extent{}
			}
			all = extent{all.fields + e.fields + 1, max(all.depth, e.depth+1)}
		}
		extents[r] = all
		return all
	}
	for _, r := range p.pipeline.Records {
		measure(r, nil)
	}
}

func holds(records []*Record) string {
	var names []string
	for _, r := range records {
		names = append(names, r.Name)
	}
	return strings.Join(names, " holds ")
}
