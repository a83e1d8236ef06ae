package file

import (
	"bytes"
	"context"
	"fmt"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

func (s Sink[T]) openArray(ctx context.Context, w connector.Writing) (connector.Writer[T], error) {
	if w.Live {
		return nil, fmt.Errorf("%s would be one JSON array, which a live run never ends; name a .jsonl file for one object a line", s.Path)
	}
	opened, err := Sink[T]{Path: s.Path, Formats: []format.Output[T]{elements[T]{s.Formats[0]}}}.open(ctx, w)
	if err != nil {
		return nil, err
	}
	a := &arrayWriter[T]{writer: opened.(writer[T])}
	a.begun = true // the first element brings the bracket
	// Open has checked the mark of a file, and a pipe that another kind of sink wrote starts anew.
	if m, err := decodeMark(w.Saved, s.Path, a.header); err == nil {
		a.opened = m.length > 0 || len(m.member) > 0
		a.length = m.length
	}
	return a, nil
}

// elements turns JSON Lines into the elements of an array. Each has a comma before it, so that
// batches can be encoded side by side, without knowing which is the first.
type elements[T any] struct{ format.Output[T] }

// Header is not written, but tells an array's checkpoint from that of JSON Lines.
func (elements[T]) Header() []byte { return []byte("[") }

func (e elements[T]) Append(dst []byte, records []T) ([]byte, int, error) {
	start := len(dst)
	dst, written, err := e.Output.Append(dst, records)
	// From the last line back, each moves up to make room for the commas before it.
	end := len(dst)
	dst = append(dst, make([]byte, written)...)
	for n := written; n > 0; n-- {
		line := start + bytes.LastIndexByte(dst[start:end-1], '\n') + 1
		copy(dst[line+n+1:], dst[line:end-1])
		copy(dst[line+n-1:], ",\n")
		end = line
	}
	return dst, written, err
}

// An arrayWriter puts brackets around elements.
type arrayWriter[T any] struct {
	writer[T]
	opened bool
}

func (a *arrayWriter[T]) Write(ctx context.Context, records []T, encoded []byte) (int, error) {
	if !a.opened && len(encoded) > 0 {
		encoded[0] = '[' // in place of the first comma
		a.opened = true
	}
	return a.writer.Write(ctx, records, encoded)
}

// Flush writes nothing before the first element, not even an empty member of an archive.
func (a *arrayWriter[T]) Flush(ctx context.Context) error {
	if !a.opened {
		return nil
	}
	return a.writer.Flush(ctx)
}

func (a *arrayWriter[T]) Finish(ctx context.Context) error {
	var end string
	switch {
	case a.Finished: // the run that this one resumes has closed it
	case a.opened:
		end = "\n]\n"
	default:
		end = "[]\n"
	}
	if err := a.write([]byte(end)); err != nil {
		return err
	}
	return a.writer.Finish(ctx)
}
