// Package report tells the person at the terminal how a run is going, and words its counts.
package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

// RecordsRead adds up what the sources have read.
func RecordsRead(run status.Run) int64 {
	var total int64
	for _, node := range run.Nodes {
		if len(node.Inputs) == 0 {
			total += node.In
		}
	}
	return total
}

// Grouped writes a count exactly: 1,234,567.
func Grouped(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Counted writes a count with its noun: 2 rows.
func Counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// Rate writes records a second to three digits: 1.23M/s.
func Rate(n int64, elapsed time.Duration) string {
	perSecond := float64(n) / max(elapsed, time.Microsecond).Seconds()
	if n > 0 && perSecond < 0.01 {
		return "<0.01/s"
	}
	units := []string{"", "k", "M", "G"}
	for perSecond >= 999.5 && len(units) > 1 {
		perSecond, units = perSecond/1000, units[1:]
	}
	return fmt.Sprintf("%.3g%s/s", perSecond, units[0])
}

// Duration drops the digits that nobody reads.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return d.Round(100 * time.Microsecond).String()
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(10 * time.Millisecond).String()
	default:
		return d.Round(time.Second).String()
	}
}
