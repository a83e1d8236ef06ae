package wire

import (
	"fmt"
	"slices"
)

// rewriter reads one value in its old layout and writes it in its new one.
type rewriter func(*Reader, *Writer)

// copier is what migration needs of a scalar's codec, whatever its Go type.
type copier interface {
	copy(*Reader, *Writer)
	putZero(*Writer)
}

func (c Codec[T]) copy(r *Reader, w *Writer) { c.Put(w, c.Get(r)) }

func (c Codec[T]) putZero(w *Writer) {
	var zero T
	c.Put(w, zero)
}

// scalarCopier returns nil if no scalar has that name.
func scalarCopier(name string) copier {
	switch name {
	case kindString, kindEnum, "bytes":
		return String()
	case "bool":
		return Bool()
	case "int32":
		return Int32()
	case "int64":
		return Int64()
	case "float64":
		return Float64()
	case "decimal":
		return Decimal()
	case "date", "timestamp":
		return Timestamp()
	}
	return nil
}

func putZero(w *Writer, t Type) {
	switch t.Kind {
	case kindNullable:
		w.Bool(false)
	case kindList, kindMap:
		w.Len(0)
	case kindEnum:
		w.String(t.Words[0])
	case kindRecord:
		for _, f := range t.Fields {
			putZero(w, f.Type)
		}
	default:
		scalarCopier(t.Kind).putZero(w)
	}
}

func makePresent(value rewriter) rewriter {
	return func(r *Reader, w *Writer) {
		w.Bool(true)
		value(r, w)
	}
}

// rewriteWord refuses a value that the enum lacks. The empty one is that of a field never set.
func rewriteWord(words []string, subject string) rewriter {
	return func(r *Reader, w *Writer) {
		word := r.String()
		if word != "" && !slices.Contains(words, word) {
			r.stop(fmt.Errorf("%s has the saved value %q, which is not a word of its enum; add that word", subject, word))
		}
		w.String(word)
	}
}

func rewriteNullable(value rewriter) rewriter {
	return func(r *Reader, w *Writer) {
		present := r.Bool()
		w.Bool(present)
		if present {
			value(r, w)
		}
	}
}

// rewriteEach rewrites a list, whose items have one part, or a map, whose items have two.
func rewriteEach(parts ...rewriter) rewriter {
	return func(r *Reader, w *Writer) {
		n := r.Len()
		w.Len(n)
		for ; n > 0 && r.err == nil; n-- {
			for _, part := range parts {
				part(r, w)
			}
		}
	}
}

// recordRewriter sorts the fields of an old record into the places that they have in the new one.
type recordRewriter struct {
	moves   []fieldMove // one for each old field
	fields  [][]byte    // one for each new field; those that no move targets keep their zero value
	scratch Writer
}

type fieldMove struct {
	rewrite rewriter
	target  int // -1 for a removed field
}

func (rr *recordRewriter) rewrite(r *Reader, w *Writer) {
	rr.scratch.Buf = rr.scratch.Buf[:0]
	for _, move := range rr.moves {
		start := len(rr.scratch.Buf)
		move.rewrite(r, &rr.scratch)
		if move.target >= 0 {
			rr.fields[move.target] = rr.scratch.Buf[start:]
		}
	}
	for _, field := range rr.fields {
		w.Buf = append(w.Buf, field...)
	}
}
