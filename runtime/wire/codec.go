package wire

import (
	"time"

	"github.com/govalues/decimal"
)

// Codec writes and reads a Go type in the layout that Type describes.
type Codec[T any] struct {
	Type Type
	Put  func(*Writer, T)
	Get  func(*Reader) T
}

// String is the codec of the schema's string.
func String() Codec[string] {
	return Codec[string]{Scalar("string"), (*Writer).String, (*Reader).String}
}

// Bytes is the codec of the schema's bytes.
func Bytes() Codec[string] {
	return Codec[string]{Scalar("bytes"), (*Writer).String, (*Reader).String}
}

// Bool is the codec of the schema's bool.
func Bool() Codec[bool] {
	return Codec[bool]{Scalar("bool"), (*Writer).Bool, (*Reader).Bool}
}

// Int32 is the codec of the schema's int32.
func Int32() Codec[int32] {
	return Codec[int32]{Scalar("int32"), (*Writer).Int32, (*Reader).Int32}
}

// Int64 is the codec of the schema's int64.
func Int64() Codec[int64] {
	return Codec[int64]{Scalar("int64"), (*Writer).Int64, (*Reader).Int64}
}

// Float64 is the codec of the schema's float64.
func Float64() Codec[float64] {
	return Codec[float64]{Scalar("float64"), (*Writer).Float64, (*Reader).Float64}
}

// Decimal is the codec of the schema's decimal.
func Decimal() Codec[decimal.Decimal] {
	return Codec[decimal.Decimal]{Scalar("decimal"), (*Writer).Decimal, (*Reader).Decimal}
}

// Date is the codec of the schema's date.
func Date() Codec[time.Time] {
	return Codec[time.Time]{Scalar("date"), (*Writer).Time, (*Reader).Time}
}

// Timestamp is the codec of the schema's timestamp.
func Timestamp() Codec[time.Time] {
	return Codec[time.Time]{Scalar("timestamp"), (*Writer).Time, (*Reader).Time}
}

// Slice is the codec of a list of what item encodes. An empty list reads back as nil.
func Slice[T any](item Codec[T]) Codec[[]T] {
	return Codec[[]T]{
		Type: List(item.Type),
		Put: func(w *Writer, items []T) {
			w.Len(len(items))
			for i := range items {
				item.Put(w, items[i])
			}
		},
		Get: func(r *Reader) []T {
			n := r.Len()
			if n == 0 {
				return nil
			}
			items := make([]T, n)
			for i := range items {
				if items[i] = item.Get(r); r.err != nil {
					return nil
				}
			}
			return items
		},
	}
}
