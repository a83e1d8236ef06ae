package csv

import (
	"cmp"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/cell"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// totalsLabels are what a row of totals starts with.
var totalsLabels = []string{"total", "totals", "grand total", "sum"}

// doubtsTotals reports whether skip_footer is unset, so that a last row of totals has two readings.
func (s *source) doubtsTotals() bool { return s.SkipFooter == 0 && !s.NoFooter }

// totalsReason says why a last line is a bad record, if it looks like a row of totals.
func (l *layout) totalsReason(line string) string {
	label := strings.TrimSpace(l.firstText(line))
	word := strings.TrimSpace(strings.TrimSuffix(label, ":"))
	if !slices.ContainsFunc(totalsLabels, func(s string) bool { return strings.EqualFold(s, word) }) || l.compare(line) == sameHeader {
		return ""
	}
	return "the last row starts with " + cell.Quote(label) +
		", so it may hold the totals of the others; set `skip_footer: 1` to drop it, or `skip_footer: 0` if it is data"
}

// frameTotals is ok if the last row so far looks like a row of totals. It holds that row back, so
// that it shares a block with the line under it.
func (l *layout) frameTotals(text string, atEOF bool) (frame format.Frame, ok bool) {
	start := l.lastLines(text, 1, atEOF)
	end, next, _ := plainLine(text, start, atEOF)
	start += lead(text[start:end])
	reason := l.totalsReason(text[start:end])
	if reason == "" {
		return frame, false
	}
	if start > 0 && start == lead(text) {
		return format.Frame{Extent: format.Extent{Bytes: start}, Skip: true}, true
	}
	if atEOF && start == 0 {
		return format.Frame{Extent: extentOf(text[:next]), Reason: reason}, true
	}
	// The line may also be the last of a quoted cell.
	start = lastBreak(text[:start]) + 1
	before := l.cut(text, start, atEOF)
	return format.Frame{Extent: before}, !atEOF || before.Bytes == start
}

// joinedTotals returns those of a block's good rows that look like totals and stand above a repeated
// header. Each was the last row of a file that has been joined to another. The headers are among bad.
func (l *layout) joinedTotals(block string, good []format.Span, bad []format.BadRecord) (totals []format.BadRecord) {
	for _, r := range bad {
		text := block[r.Start:r.End]
		// The row is held back for one more line, so a header of several may be in another block.
		if l.compare(text) != sameHeader || countLines(text) > 0 {
			continue
		}
		start := l.lastLines(block[:r.Start], 1, true)
		start += lead(block[start:r.Start])
		i, found := slices.BinarySearchFunc(good, int32(start), func(s format.Span, start int32) int { return cmp.Compare(s.Start, start) })
		if !found {
			continue
		}
		row := block[start:good[i].End]
		if reason := l.totalsReason(row[:nextBreak(row, 0)]); reason != "" {
			totals = append(totals, format.BadRecord{Span: good[i], Reason: reason})
		}
	}
	return totals
}
