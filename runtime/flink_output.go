//go:build streamgen_flink

package runtime

import (
	"context"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/internal/parts"
)

// fileSink is a sink, as a cluster uses it.
type fileSink interface {
	// destination returns no path for a sink that is not a file.
	destination() (path string, header []byte)
	// declaredPath is the schema's, with any variables.
	declaredPath() string
	unshared() string
	// divert has the sink leave the text of each epoch in text.
	divert(text *[]byte)
}

func (s *typedSink[T]) destination() (path string, header []byte) {
	return s.traits.File, s.traits.Header
}

func (s *typedSink[T]) declaredPath() string { return s.traits.Path }

func (s *typedSink[T]) unshared() string {
	return strings.ReplaceAll(s.traits.Unshared, "NAME", s.node.Name)
}

func (s *typedSink[T]) divert(text *[]byte) {
	s.writer = divertedWriter[T]{encode: s.traits.Encode, text: text}
}

// A divertedWriter has only the methods that an epoch calls.
type divertedWriter[T any] struct {
	connector.Writer[T]
	encode func([]byte, []T) ([]byte, int, error)
	text   *[]byte
}

func (w divertedWriter[T]) Encode(dst []byte, records []T) ([]byte, int, error) {
	return w.encode(dst, records)
}

func (w divertedWriter[T]) Write(_ context.Context, records []T, encoded []byte) (int, error) {
	*w.text = encoded
	return len(records), nil
}

// An output is a sink with its folder of parts, one for each ticket.
type output struct {
	sink
	*parts.Folder
	path   string
	header []byte
	text   []byte
}

func outputsOf(sinks []sink, run string) (outputs []*output) {
	for _, s := range sinks {
		path, header := s.(fileSink).destination()
		outputs = append(outputs, &output{sink: s, Folder: parts.New(path, run), path: path, header: header})
	}
	return outputs
}

// write runs the sink, and stores the ticket's part if that is up to this worker.
func (o *output) write(e *epoch, attempt string, ticket int64, mine bool) {
	o.text = nil
	o.sink.(fileSink).divert(&o.text)
	if o.run(e); !mine || e.run.failure.happened() {
		return
	}
	if err := o.Write(attempt, ticket+1, o.text); err != nil {
		e.fail(position{}, o.head().blame(err))
	}
}
