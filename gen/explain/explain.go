// Package explain shows a plan to people and to programs.
package explain

import (
	"fmt"
	"io"
	"strings"

	"github.com/streamgen-dev/streamgen/gen/plan"
)

// Formats lists the formats that [Write] takes.
func Formats() []string { return []string{"text", "json", "mermaid", "dot"} }

// Write describes p in one of [Formats].
func Write(w io.Writer, p *plan.Plan, format string) error {
	if err := p.Pipeline.CheckRuns(); err != nil {
		return err
	}
	var b strings.Builder
	switch format {
	case "text":
		writeText(&b, p)
	case "json":
		return writeJSON(w, p)
	case "mermaid":
		writeMermaid(&b, p)
	case "dot":
		writeDot(&b, p)
	default:
		return fmt.Errorf("unknown format %q; the formats are %s", format, strings.Join(Formats(), ", "))
	}
	_, err := io.WriteString(w, b.String())
	return err
}
