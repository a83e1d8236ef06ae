package input

import (
	"fmt"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/status"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// Rejects are a stream like any other, so they keep the order of the run.

var (
	stringLayout = wire.String().Type
	int64Layout  = wire.Int64().Type
)

var rejectCodec = wire.Codec[connector.Reject]{
	Type: wire.Record(
		wire.Field{Name: "source", Type: stringLayout}, wire.Field{Name: "file", Type: stringLayout},
		wire.Field{Name: "line", Type: int64Layout},
		wire.Field{Name: "reason", Type: stringLayout}, wire.Field{Name: "raw", Type: stringLayout},
		wire.Field{Name: "original", Type: stringLayout}),
	Put: func(w *wire.Writer, r connector.Reject) {
		w.String(r.Source)
		w.String(r.File)
		w.Int64(r.Line)
		w.String(r.Reason)
		w.String(r.Raw)
		w.Bytes(r.RawBytes)
	},
	Get: func(r *wire.Reader) connector.Reject {
		return connector.Reject{Source: r.String(), File: r.String(), Line: r.Int64(), Reason: r.String(), Raw: r.String(), RawBytes: r.Bytes()}
	},
}

// noteReject keeps the latest bad record's place and reason for the status page, which shows no data.
func (s *Source) noteReject(r connector.Reject, ownReason bool) {
	reason := "the parse function refused it"
	if !ownReason {
		reason = status.Redact(r.Reason)
	}
	s.lastReject.Store(&status.Reject{At: time.Now(), File: r.File, Line: r.Line, Reason: reason})
}

// AllRejects returns an inlet with the rejects of every source.
func (r *Reader) AllRejects() *flow.Inlet {
	inlet := new(flow.Inlet)
	for _, s := range r.Sources {
		inlet.From = append(inlet.From, s.Rejects)
	}
	return inlet
}

// FailAtRejects has the first bad record stop the run.
func (r *Reader) FailAtRejects() {
	r.fatalRejects = flow.NewInput[connector.Reject](r.Sources[0].Node, r.AllRejects())
}

func (r *Reader) failAtReject(e *flow.Epoch) {
	if r.fatalRejects == nil {
		return
	}
	if bad := r.fatalRejects.Ready(e); bad.Len() > 0 {
		first := bad.Records[0]
		e.Fail(e.Positions[bad.Steps[0]], 0,
			fmt.Errorf("%s:%d: %s; fix the row, or divert such rows with -rejects FILE", first.File, first.Line, first.Reason))
	}
}
