package runtime

import (
	"github.com/streamgen-dev/streamgen/runtime/state"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// PutNull writes a nullable field.
func PutNull[T any](w *wire.Writer, n Null[T], put func(*wire.Writer, T)) {
	if w.Bool(n.Valid); n.Valid {
		put(w, n.V)
	}
}

// GetNull reads a nullable field.
func GetNull[T any](r *wire.Reader, get func(*wire.Reader) T) Null[T] {
	if !r.Bool() {
		return Null[T]{}
	}
	return Some(get(r))
}

// NullCodec is the codec of a nullable type.
func NullCodec[T any](value wire.Codec[T]) wire.Codec[Null[T]] {
	return wire.Codec[Null[T]]{
		Type: wire.Nullable(value.Type),
		Put:  func(w *wire.Writer, n Null[T]) { PutNull(w, n, value.Put) },
		Get:  func(r *wire.Reader) Null[T] { return GetNull(r, value.Get) },
	}
}

// ListCodec is the codec of the values of a map[K]list[V].
func ListCodec[V any](item wire.Codec[V]) wire.Codec[List[V]] {
	return wire.Codec[List[V]]{
		Type: wire.List(item.Type),
		Put: func(w *wire.Writer, l List[V]) {
			w.Len(l.Len())
			for v := range l.All() {
				item.Put(w, v)
			}
		},
		Get: func(r *wire.Reader) (l List[V]) {
			for range r.Len() {
				state.Push(&l, item.Get(r))
			}
			return l
		},
	}
}

func paneCodec[A any](acc wire.Codec[A]) wire.Codec[Pane[A]] {
	return wire.Codec[Pane[A]]{
		Type: wire.Record(
			wire.Field{Name: "start", Type: int64Layout},
			wire.Field{Name: "end", Type: int64Layout},
			wire.Field{Name: "more", Type: int64Layout},
			wire.Field{Name: "accumulator", Type: acc.Type}),
		Put: func(w *wire.Writer, p Pane[A]) {
			putInstant(w, p.start)
			putInstant(w, p.end)
			w.Int64(int64(p.more))
			acc.Put(w, p.Acc)
		},
		Get: func(r *wire.Reader) Pane[A] {
			windows := windowRun{bounds{getInstant(r), getInstant(r)}, int(r.Int64())}
			return Pane[A]{windowRun: windows, Acc: acc.Get(r)}
		},
	}
}
