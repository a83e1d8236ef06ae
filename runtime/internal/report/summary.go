// Package report tells the person at the terminal how a run is going and how it went.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

// Summary writes each node's counts, then the run's time and rate.
// A failed write is ignored, since it does not make the run a failure.
func Summary(w io.Writer, run status.Run) {
	elapsed := time.Since(run.Started)
	var b strings.Builder
	writeTable(&b, run.Nodes)
	for _, node := range run.Nodes {
		if node.EmptyFiles > 0 {
			fmt.Fprintf(&b, "%s: passed over %s\n", node.Name, counted(node.EmptyFiles, "empty file"))
		}
		for _, lookup := range node.Lookups {
			if lookup.Replaced > 0 {
				fmt.Fprintf(&b, "%s: lookup %s: %s replaced an earlier one with the same key\n",
					node.Name, lookup.Name, counted(lookup.Replaced, "row"))
			}
		}
	}
	read := recordsRead(run)
	fmt.Fprintf(&b, "%s: read %s in %s (%s)\n", run.Name, counted(read, "record"), duration(elapsed), rate(read, elapsed))
	_, _ = io.WriteString(w, b.String())
}

// A column gives a node's cell, which is empty where there is nothing to tell.
type column struct {
	title string
	cell  func(status.Node) string
}

var columns = []column{
	{"node", func(n status.Node) string { return n.Name }},
	{"in", func(n status.Node) string { return grouped(n.In) }},
	{"out", func(n status.Node) string { return grouped(n.Out) }},
	{"broadcast", func(n status.Node) string { return unlessZero(n.Broadcast) }},
	{"rejected", func(n status.Node) string { return unlessZero(n.Rejected) }},
	{"late", func(n status.Node) string { return unlessZero(n.Late) }},
}

func unlessZero(n int64) string {
	if n == 0 {
		return ""
	}
	return grouped(n)
}

// writeTable aligns names left and counts right, which text/tabwriter cannot mix.
func writeTable(b *strings.Builder, nodes []status.Node) {
	lines := make([]string, 1+len(nodes))
	for i, c := range columns {
		if !slices.ContainsFunc(nodes, func(n status.Node) bool { return c.cell(n) != "" }) {
			continue
		}
		cells, width := []string{c.title}, len(c.title)
		for _, node := range nodes {
			cell := c.cell(node)
			cells, width = append(cells, cell), max(width, utf8.RuneCountInString(cell))
		}
		if i == 0 {
			width = -width
		}
		for row, cell := range cells {
			lines[row] += fmt.Sprintf("%*s  ", width, cell)
		}
	}
	for _, line := range lines {
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}
