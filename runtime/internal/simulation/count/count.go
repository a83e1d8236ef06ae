// Package count is the simulation's untimed pipeline.
package count

import "github.com/streamgen-dev/streamgen/runtime/internal/simulation/pace"

//go:generate go tool streamgen generate

// Count numbers the rows of each key, so that state which loses or repeats a row shows in the output.
type Count struct{}

// ProcessElement passes a row on with its number.
func (*Count) ProcessElement(ctx *CountContext, row Row, out *CountCollector) error {
	pace.Work()
	seen, _ := ctx.Seen().Get()
	ctx.Seen().Set(seen + 1)
	out.Collect(Counted{ID: row.ID, Key: row.Key, Note: row.Note, Nth: seen + 1})
	return nil
}
