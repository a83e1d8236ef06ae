package runtime

import (
	"fmt"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/state"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A BroadcastState describes one broadcast state or lookup table.
type BroadcastState struct {
	name  string
	table interface {
		Clear()
		Len() int
		Version() uint64
	}
	layout wire.Type
	save   func(*wire.Writer)
	load   func(*wire.Reader)
}

// BroadcastMap describes m.
func BroadcastMap[K comparable, V any](name string, m *state.Map[K, V], key KeyType[K], value wire.Codec[V]) BroadcastState {
	return BroadcastState{
		name: name, table: m, layout: wire.Map(key.Codec.Type, value.Type),
		save: func(w *wire.Writer) {
			if !m.Empty() {
				putMap(w, m, key, value)
			}
		},
		load: func(r *wire.Reader) { getMap(r, m, key, value) },
	}
}

func putMap[K comparable, V any](w *wire.Writer, m *state.Map[K, V], key KeyType[K], value wire.Codec[V]) {
	entries := m.Entries()
	w.Len(len(entries))
	for i := range entries {
		key.Codec.Put(w, entries[i].Key)
		value.Put(w, entries[i].Value)
	}
}

func getMap[K comparable, V any](r *wire.Reader, m *state.Map[K, V], key KeyType[K], value wire.Codec[V]) {
	for range r.Len() {
		k := key.Codec.Get(r)
		hash := key.Hash(k)
		v := m.Edit(hash, k)
		if v == nil {
			v = m.Add(hash, k)
		}
		*v = value.Get(r)
	}
}

// A KeyedState describes one of the states that S holds for a key.
type KeyedState[S any] struct {
	name   string
	layout wire.Type
	empty  func(*S) bool
	clear  func(*S)
	save   func(*wire.Writer, *S)
	load   func(*wire.Reader, *S)
	ttl    time.Duration
	expiry func(*S) *Timers // nil if it has no ttl
	due    func(*S) instant // for open windows, when the first closes
}

// WithTTL returns s as a state that expires.
func (s KeyedState[S]) WithTTL(ttl time.Duration, expiry func(*S) *Timers) KeyedState[S] {
	s.ttl, s.expiry = ttl, expiry
	return s
}

// KeyedValue describes the value state that field finds.
func KeyedValue[S, V any](name string, field func(*S) *state.Value[V], value wire.Codec[V]) KeyedState[S] {
	return KeyedState[S]{
		name: name, layout: value.Type,
		empty: func(s *S) bool { return field(s).Empty() },
		clear: func(s *S) { field(s).Clear() },
		save: func(w *wire.Writer, s *S) {
			v, _ := field(s).Get()
			value.Put(w, v)
		},
		load: func(r *wire.Reader, s *S) { field(s).Set(value.Get(r)) },
	}
}

// KeyedList describes the list state that field finds.
func KeyedList[S, V any](name string, field func(*S) *state.List[V], item wire.Codec[V]) KeyedState[S] {
	items := wire.Slice(item)
	return KeyedState[S]{
		name: name, layout: items.Type,
		empty: func(s *S) bool { return field(s).Empty() },
		clear: func(s *S) { field(s).Clear() },
		save:  func(w *wire.Writer, s *S) { items.Put(w, field(s).Edit()) },
		load:  func(r *wire.Reader, s *S) { field(s).Replace(items.Get(r)) },
	}
}

// KeyedPanes describes the open windows that field finds.
func KeyedPanes[S, A any](name string, field func(*S) *state.List[Pane[A]], acc wire.Codec[A]) KeyedState[S] {
	s := KeyedList(name, field, paneCodec(acc))
	s.due = func(slot *S) instant { return field(slot).At(0).end - 1 }
	return s
}

// KeyedMap describes the map state that field finds.
func KeyedMap[S any, K comparable, V any](name string, field func(*S) *state.Map[K, V], key KeyType[K], value wire.Codec[V]) KeyedState[S] {
	return KeyedState[S]{
		name: name, layout: wire.Map(key.Codec.Type, value.Type),
		empty: func(s *S) bool { return field(s).Empty() },
		clear: func(s *S) { field(s).Clear() },
		save:  func(w *wire.Writer, s *S) { putMap(w, field(s), key, value) },
		load:  func(r *wire.Reader, s *S) { getMap(r, field(s), key, value) },
	}
}

func (c *chainBase[In]) sections(*run) []section {
	var sections []section
	for _, b := range c.Broadcasts {
		for _, s := range b.base().states {
			sections = append(sections, section{
				owner: c.head().UID, name: s.name, layout: s.layout, save: s.save, fedBy: b.base().producers,
				load: func(r *wire.Reader) {
					s.load(r)
					c.countBroadcastState()
				},
			})
		}
		if b := b.base(); b.lookup != "" {
			key := keyFieldSection(c.head().UID, b.lookup+" key field", b.keyField, "-drop-state for the lookup's source to fill it anew",
				func() bool { return b.states[0].table.Len() > 0 })
			key.fedBy = b.producers
			sections = append(sections, key)
		}
	}
	return sections
}

func (c *keyedChain[In, K, S]) sections(r *run) []section {
	sections := c.chainBase.sections(r)
	for i := range c.keyed.States {
		sections = append(sections, c.stateSection(r, i))
	}
	if slices.ContainsFunc(c.keyed.States, func(s KeyedState[S]) bool { return s.due != nil }) {
		// The timers of windows follow from the windows, and so go when those are dropped. Format 1 saved them too.
		sections = append(sections, section{owner: c.head().UID, name: "event timers", save: func(*wire.Writer) {}})
	} else if c.keyed.EventTimers != nil {
		sections = append(sections, c.timerSection("event timers", func(k *Keys[K, S]) (*queue[K, S], instant) { return &k.event, r.clock.now }))
	}
	if c.keyed.ProcessingTimers != nil {
		sections = append(sections, c.timerSection("processing timers", func(k *Keys[K, S]) (*queue[K, S], instant) { return &k.processing, beforeTime }))
	}
	uid := c.head().UID
	return append(sections, keyFieldSection(uid, "key field", c.keyed.KeyBy, "-drop-state "+uid+" to start that node empty", func() bool {
		return slices.ContainsFunc(c.all, func(k *Keys[K, S]) bool { return k.table.Len() > 0 })
	}))
}

// keyFieldSection keeps state from passing to the values of another field that has the same type.
// The field is empty for a struct key, whose layout names its fields.
func keyFieldSection(uid, name, field, remedy string, holdsState func() bool) section {
	return section{
		owner: uid, name: name, layout: stringLayout,
		save: func(w *wire.Writer) {
			if field != "" && holdsState() {
				w.String(field)
			}
		},
		check: func(r *wire.Reader) error {
			if was := r.String(); was != field {
				return fmt.Errorf("%s was saved with %s as its %s; change that back, pass %s, or -drop-state %q if the field was only renamed",
					uid, was, name, remedy, uid+"."+name)
			}
			return nil
		},
	}
}

// keyedSection saves a value for each key that has one. No trace of the subtasks is saved, so any
// number of them can load it.
func (c *keyedChain[In, K, S]) keyedSection(name string, layout wire.Type, empty func(*S) bool, save func(*wire.Writer, *S), load func(*wire.Reader, *Keys[K, S])) section {
	key := c.keyed.Key
	return section{
		owner: c.head().UID, name: name, layout: wire.Map(key.Codec.Type, layout),
		save: func(w *wire.Writer) {
			for _, k := range c.all {
				entries := k.table.Entries()
				for i := range entries {
					if e := &entries[i]; !empty(&e.Value) {
						if c.peers != nil {
							w = c.peers.writerOf(e.Key)
						}
						w.Len(1) // maps of one entry need no count beforehand
						key.Codec.Put(w, e.Key)
						save(w, &e.Value)
					}
				}
			}
		},
		load: func(r *wire.Reader) {
			for range r.Len() {
				id := key.Codec.Get(r)
				k := c.all[shardOf(key.Hash(id), len(c.all))]
				if !k.find(id) {
					k.Current = k.table.Insert(key.Hash(id), id)
				}
				load(r, k)
			}
		},
	}
}

// stateSection saves when a state was written, not when it expires, so that its ttl can be changed.
func (c *keyedChain[In, K, S]) stateSection(r *run, i int) section {
	s := c.keyed.States[i]
	layout := wire.Record(wire.Field{Name: "value", Type: s.layout}, wire.Field{Name: "written", Type: wire.Nullable(int64Layout)})
	return c.keyedSection(s.name, layout, s.empty,
		func(w *wire.Writer, slot *S) {
			s.save(w, slot)
			if w.Bool(s.expiry != nil); s.expiry != nil {
				putInstant(w, s.expiry(slot).first.minus(s.ttl))
			}
		},
		func(reader *wire.Reader, k *Keys[K, S]) {
			s.load(reader, &k.Current.Value)
			switch {
			case reader.Bool():
				k.now = getInstant(reader)
			case c.keyed.Timed:
				k.now = r.clock.now
			default:
				k.now = wallClock()
			}
			if s.expiry != nil {
				k.Touch(i, s.expiry(&k.Current.Value))
			}
			if s.due != nil {
				timers := k.event.timers(&k.Current.Value)
				timers.first = s.due(&k.Current.Value)
				k.arm(&k.event, timers, r.clock.now)
			}
		})
}

func (c *keyedChain[In, K, S]) timerSection(name string, of func(*Keys[K, S]) (q *queue[K, S], now instant)) section {
	first, _ := of(c.all[0])
	var pending []instant
	return c.keyedSection(name, wire.List(int64Layout),
		func(slot *S) bool { return !first.holds(slot) },
		func(w *wire.Writer, slot *S) {
			pending = slices.AppendSeq(pending[:0], first.timers(slot).all())
			w.Len(len(pending))
			for _, when := range pending {
				putInstant(w, when)
			}
		},
		func(r *wire.Reader, k *Keys[K, S]) {
			q, now := of(k)
			timers := q.timers(&k.Current.Value)
			for range r.Len() {
				timers.add(getInstant(r))
			}
			k.arm(q, timers, now)
		})
}
