package flink

import (
	"fmt"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/internal/parts"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// The committer takes the tickets in order, after all other vertices.
type committer struct {
	*worker
	name     string // of the run
	attempts []parts.Attempt
}

func (c *committer) states() []checkpoint.State {
	text, integer := wire.String().Type, wire.Int64().Type
	return []checkpoint.State{{
		Owner: checkpoint.RunOwner, Name: "commit",
		Layout: wire.Record(
			wire.Field{Name: "run", Type: text}, wire.Field{Name: "elapsed", Type: integer},
			wire.Field{Name: "complete", Type: wire.Bool().Type}, wire.Field{Name: "counts", Type: wire.Map(text, integer)}),
		Save: func(w *wire.Writer) {
			w.String(c.name)
			w.Int64(int64(time.Since(c.Started)))
			w.Bool(c.sawLast)
			w.Len(len(c.counters))
			for _, counter := range c.counters {
				w.String(counter.name)
				w.Int64(counter.Load())
			}
		},
		Load: func(r *wire.Reader) {
			c.name = r.String()
			c.Started = time.Now().Add(-time.Duration(r.Int64()))
			c.sawLast = r.Bool()
			for range r.Len() {
				name, count := r.String(), r.Int64()
				if i := slices.IndexFunc(c.counters, func(c counter) bool { return c.name == name }); i >= 0 {
					c.counters[i].Store(count)
				}
			}
		},
	}, {
		Owner: checkpoint.RunOwner, Name: "attempts",
		Layout: wire.Record(wire.Field{Name: "name", Type: text}, wire.Field{Name: "first", Type: integer}, wire.Field{Name: "last", Type: integer}),
		Save: func(w *wire.Writer) {
			for _, a := range c.attempts {
				w.String(a.Name)
				w.Int64(a.First)
				w.Int64(a.Last)
			}
		},
		Load: func(r *wire.Reader) {
			c.attempts = append(c.attempts, parts.Attempt{Name: r.String(), First: r.Int64(), Last: r.Int64()})
		},
	}}
}

func (c *committer) open() error { return nil }

// take replies with a line of progress.
func (c *committer) take(messages [][]byte) ([][]byte, error) {
	t, _, err := c.receive(messages)
	if err != nil {
		return nil, err
	}
	if t.fault != nil {
		return nil, t.fault.Err
	}
	if t.number == t.first {
		c.attempts = append(c.attempts, parts.Attempt{Name: t.attempt, First: t.number + 1})
	}
	c.name = t.run
	c.attempts[len(c.attempts)-1].Last = t.number + 1
	c.counters.add(t.counts)
	status := c.Status()
	return [][]byte{fmt.Appendf(nil, "%d%% of the input is done", 100*min(status.Consumed, status.Size)/max(status.Size, 1))}, nil
}

// publish replies with the summary, or with nothing if the job was stopped short of its end.
func (c *committer) publish() ([][]byte, error) {
	if !c.sawLast {
		return nil, nil
	}
	for _, s := range c.Sinks {
		if err := parts.New(s.File, c.name).Publish(c.attempts); err != nil {
			return nil, s.Node.Blame(err)
		}
	}
	var summary []byte
	if c.Options.Report != nil {
		summary = []byte(c.Options.Report(c.Status()))
	}
	return [][]byte{summary}, nil
}
