package file

import (
	"context"
	"fmt"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// enclose calls open, and puts the format's Enclosure, if it has one, around what that writes.
func enclose[T any](output format.Output[T], name string, w connector.Writing, open func() (connector.Writer[T], error)) (connector.Writer[T], error) {
	enclosed, ok := output.(format.Enclosed)
	if !ok {
		return open()
	}
	enclosure := enclosed.Enclosure()
	if w.Live {
		return nil, fmt.Errorf("%s %s", name, enclosure.NotLive)
	}
	opened, err := open()
	if err != nil {
		return nil, err
	}
	e := &enclosedWriter[T]{writer: opened.(writer[T]), enclosure: enclosure}
	e.hasHeader = true // the first record brings what opens the file
	// Open has checked the mark of a file, and a pipe that another kind of sink wrote starts anew.
	if m, err := decodeMark(w.Saved, name, e.header); err == nil {
		e.opened = m.length > 0 || len(m.member) > 0
		e.length = m.length
	}
	return e, nil
}

// An enclosedWriter puts a format's Enclosure around the records.
type enclosedWriter[T any] struct {
	writer[T]
	enclosure format.Enclosure
	opened    bool
}

func (e *enclosedWriter[T]) Write(ctx context.Context, records []T, encoded []byte) (int, error) {
	if !e.opened && len(encoded) > 0 {
		e.enclosure.Open(encoded)
		e.opened = true
	}
	return e.writer.Write(ctx, records, encoded)
}

// Flush writes nothing before the first record, not even an empty member of an archive.
func (e *enclosedWriter[T]) Flush(ctx context.Context) error {
	if !e.opened {
		return nil
	}
	return e.writer.Flush(ctx)
}

func (e *enclosedWriter[T]) Finish(ctx context.Context) error {
	var end string
	switch {
	case e.Finished: // the run that this one resumes has closed it
	case e.opened:
		end = e.enclosure.Close
	default:
		end = e.enclosure.Empty
	}
	if err := e.write([]byte(end)); err != nil {
		return err
	}
	return e.writer.Finish(ctx)
}
