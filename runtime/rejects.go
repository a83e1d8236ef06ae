package runtime

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/connector/file"
	"github.com/streamgen-dev/streamgen/runtime/internal/status"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A reject is a bad record. Rejects are a stream like any other, so they keep the order of the run.
type reject = connector.Reject

var rejectCodec = wire.Codec[reject]{
	Type: wire.Record(
		wire.Field{Name: "source", Type: stringLayout}, wire.Field{Name: "file", Type: stringLayout},
		wire.Field{Name: "line", Type: int64Layout},
		wire.Field{Name: "reason", Type: stringLayout}, wire.Field{Name: "raw", Type: stringLayout},
		wire.Field{Name: "original", Type: stringLayout}),
	Put: func(w *wire.Writer, r reject) {
		w.String(r.Source)
		w.String(r.File)
		w.Int64(r.Line)
		w.String(r.Reason)
		w.String(r.Raw)
		w.Bytes(r.RawBytes)
	},
	Get: func(r *wire.Reader) reject {
		return reject{Source: r.String(), File: r.String(), Line: r.Int64(), Reason: r.String(), Raw: r.String(), RawBytes: r.Bytes()}
	},
}

// noteReject keeps the latest bad record's place and reason for the status page.
func (s *typedSource[T]) noteReject(r reject) {
	reason := "the parse function refused it"
	if !s.traits.OwnReasons || s.timed && strings.HasPrefix(r.Reason, fmt.Sprintf("column %q: ", s.Time.Column)) {
		reason = status.Redact(r.Reason)
	}
	s.lastReject.Store(&status.Reject{At: time.Now(), File: r.File, Line: r.Line, Reason: reason})
}

// rejectsNode names the sink of rejects. No node of a schema can have this name.
const rejectsNode = "-rejects"

// collectRejects sends every source's rejects to the file that the options name, if any.
func (r *run) collectRejects() {
	n := &Node{Name: rejectsNode, UID: rejectsNode, Kind: "sink", graph: r.graph}
	for _, s := range r.graph.sources {
		n.inputs = append(n.inputs, edge{from: s.common().rejects.out})
		n.health = cmp.Or(n.health, s.common().node.health) // the status has no node for rejects
	}
	if r.options.rejects == "" {
		r.fatalRejects = mainInputs[reject](n)
		return
	}
	AddSink(n, Sink[reject]{Connector: file.Rejects(r.options.rejects)})
}

// failAtReject stops the run at the epoch's first bad record, unless those have somewhere to go.
func (r *run) failAtReject(e *epoch) {
	if r.fatalRejects == nil {
		return
	}
	if bad := r.fatalRejects.gather(e); len(bad.Records) > 0 {
		first := bad.Records[0]
		e.fail(e.positions[bad.Steps[0]],
			fmt.Errorf("%s:%d: %s; fix the row, or divert such rows with -rejects FILE", first.File, first.Line, first.Reason))
	}
}
