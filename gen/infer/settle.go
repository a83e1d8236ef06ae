package infer

import (
	"fmt"
	"slices"
	"strings"
)

// settle decides, after a pass, which objects are maps, which share a type, and what stays text.
// A step needs all the values that the one before it has regrouped, so it waits for the next pass.
func (s *census) settle() error {
	s.visit(s.classify)
	if s.reread {
		return nil
	}
	if err := s.prune(); err != nil || s.reread {
		return err
	}
	s.share(s.root)
	s.visit(func(p *place, _ []string) {
		if p.isRecord() {
			s.share(p.object)
		}
	})
	return nil
}

// visit calls f for each place, before those inside it, with the keys that lead to it.
func (s *census) visit(f func(p *place, path []string)) {
	done := map[*object]bool{}
	var enter func(p *place, path []string)
	enter = func(p *place, path []string) {
		f(p, path)
		switch {
		case p.holds(arrays):
			enter(p.items, path)
		case p.holds(objects) && !done[p.object]:
			done[p.object] = true
			if p.object.values != nil {
				enter(p.object.values, path)
			}
			for _, inner := range p.object.keys {
				enter(inner, append(path, inner.key))
			}
		}
	}
	for _, p := range s.root.keys {
		enter(p, []string{p.key})
	}
}

func (s *census) classify(p *place, path []string) {
	switch {
	case p.whyText == "" && p.kinds&(objects|arrays) != 0 && p.kinds.several():
		p.keepAsText("it holds " + p.kinds.String())
	case !p.isRecord():
	case p.object.recurs(path):
		p.keepAsText("it holds more of its own kind, to any depth")
	default:
		if why := p.object.mapReason(); why != "" {
			s.makeMap(p.object, p, why)
		}
	}
}

func (k kinds) String() string {
	var names []string
	for i, name := range []string{"strings", "numbers", "bools", "objects", "arrays"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// recurs reports whether o is a node of a tree, as a reply to a reply is: it stands under the same key
// as an object around it, and has the key that leads from that one to it.
func (o *object) recurs(path []string) bool {
	last := len(path) - 1
	for i, key := range path[:last] {
		if next := o.byKey[path[i+1]]; key == path[last] && next != nil && next.kinds&(strs|numbers|bools) == 0 {
			return true
		}
	}
	return false
}

// prune gives up the largest parts until the record is within the limit of fields.
func (s *census) prune() error {
	for {
		sizes := sizes{}
		total := sizes.of(s.root)
		if total <= maxColumns {
			return nil
		}
		largest := sizes.largest(s.root)
		if sizes.inside(largest) == 0 {
			return fmt.Errorf("the objects have more than the limit of %d keys", maxColumns)
		}
		// Go down to the part that is to blame, so that what is around it keeps its types.
		for sizes.inside(largest) > 0 {
			inner := sizes.largest(largest.innermost().object)
			if 2*sizes.inside(inner) < total {
				break
			}
			largest = inner
		}
		largest.keepAsText(fmt.Sprintf("with its keys there would be over %d fields", maxColumns))
	}
}

// sizes counts the fields of records, with those of the records in them.
type sizes map[*object]int

func (z sizes) of(o *object) int {
	const huge = 1 << 30 // shared records multiply
	n, done := z[o]
	if !done {
		for _, p := range o.keys {
			n += min(1+z.inside(p), huge-n)
		}
		z[o] = n
	}
	return n
}

func (z sizes) inside(p *place) int {
	if p = p.innermost(); p.isRecord() {
		return z.of(p.object)
	}
	return 0
}

func (z sizes) largest(o *object) *place {
	return slices.MaxFunc(o.keys, func(a, b *place) int { return z.inside(a) - z.inside(b) })
}

// share gives one object to the records under o's keys that differ only in where they have nulls.
func (s *census) share(o *object) {
	var distinct []*place
	known := likeness{}
	for _, p := range o.keys {
		if p = p.innermost(); !p.isRecord() || len(p.object.keys) == 0 {
			continue
		}
		switch i := slices.IndexFunc(distinct, func(q *place) bool { return known.objects(p.object, q.object) }); {
		case i < 0:
			distinct = append(distinct, p)
		case p.object != distinct[i].object:
			p.object, s.reread = distinct[i].object, true
		}
	}
}

// A likeness remembers which objects have the same keys, and values of the same types where both have any.
type likeness map[[2]*object]bool

func (l likeness) objects(a, b *object) bool {
	if a == b || len(a.keys) != len(b.keys) || (a.values == nil) != (b.values == nil) {
		return a == b
	}
	if a.values != nil {
		return l.places(a.values, b.values)
	}
	alike, done := l[[2]*object{a, b}]
	if !done {
		alike = !slices.ContainsFunc(a.keys, func(p *place) bool { return b.byKey[p.key] == nil || !l.places(p, b.byKey[p.key]) })
		l[[2]*object{a, b}] = alike
	}
	return alike
}

func (l likeness) places(a, b *place) bool {
	switch {
	case a.kinds == 0 || b.kinds == 0:
		return true
	case a.kinds != b.kinds || a.whyText != b.whyText:
		return false
	case a.holds(arrays):
		return l.places(a.items, b.items)
	case a.holds(objects):
		return a.object.filled == 0 || b.object.filled == 0 || l.objects(a.object, b.object)
	}
	f, g := a.choose(point), b.choose(point)
	return f.Type == g.Type && f.Format == g.Format
}
