package framing

import (
	"log/slog"
	"sync"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// Warnings logs the signs that a source's files were misread: once for each field, as there may be thousands of files.
type Warnings struct {
	Log    *slog.Logger
	fields sync.Map
}

func (w *Warnings) warn(file string, found []format.Warning) {
	for _, warning := range found {
		if _, known := w.fields.LoadOrStore(warning.Field, true); !known {
			w.Log.Warn(warning.Reason, "file", file, "field", warning.Field)
		}
	}
}

// reviewWhenDecoded has the file reviewed once all its blocks are decoded, which happens in any order.
func (c *Cutter[T]) reviewWhenDecoded(block *connector.Block[T]) {
	reviewer, ok := c.decoder.(format.Reviewer)
	if !ok || c.Warnings == nil {
		return
	}
	release := func() {
		if c.undecoded.Add(-1) == -1 {
			c.Warnings.warn(c.Name, reviewer.Review())
		}
	}
	if block.Text != "" {
		c.undecoded.Add(1)
		decode := block.Decode
		block.Decode = func(text string, rows *format.Rows[T]) {
			decode(text, rows)
			release()
		}
	}
	if c.Done {
		release()
	}
}
