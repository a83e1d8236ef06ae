package csv

import (
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
)

// frame is cutAll, but holds back the lines that would not be data if the file ended after them.
func (l *layout) frame(text string, atEOF, live bool) format.Frame {
	// Files that were joined into one each have their titles, their rows under the header and their
	// footer. A followed file holds no line back for titles, and leaves those that matter to review.
	joined := false
	titled := l.titles.count() > 0 && !live
	if titled || l.SkipFooter > 0 || l.SkipAfterHeader > 0 && !l.titles.decode {
		start, end := l.nextHeader(text, atEOF)
		isClear := true
		if titled && start >= 0 {
			start, isClear = l.titlesAbove(text[:start])
		}
		switch {
		case start == 0 && lex.Lead(text) > 0:
			return format.Frame{Extent: format.Extent{Bytes: lex.Lead(text)}, Skip: true}
		case start == 0 && !isClear:
			return format.Frame{Extent: lex.ExtentOf(text[:end]), Reason: otherTitles, Fatal: true}
		case start == 0:
			return l.frameHeader(text, end, atEOF)
		case start > 0:
			text = text[:start]
			atEOF = true
			joined = true
		case !atEOF && titled:
			text = l.withoutTitles(text[:l.unfinishedHeader(text)])
		case !atEOF:
			text = text[:l.unfinishedHeader(text)]
		}
	}
	if l.SkipFooter > 0 {
		return l.frameFooter(text, atEOF)
	}
	if l.doubtsTotals() && !live {
		if frame, ok := l.frameTotals(text, atEOF); ok {
			return frame
		}
	}
	switch {
	case joined:
		return format.Frame{Extent: lex.ExtentOf(text)}
	case atEOF && !live:
		return format.Frame{} // a last line with no ending stays with the row above, which may be of totals
	}
	return format.Frame{Extent: l.cutAll(text)}
}

// frameHeader skips a repeated header, which ends at end, and the rows under it.
func (l *layout) frameHeader(text string, end int, atEOF bool) format.Frame {
	p := preamble{source: l.source, text: text, atEOF: atEOF, delimiters: l.Comma}
	end = p.skipUnderHeader(end, l.Dialect, l.cells(l.named))
	if p.starved {
		return format.Frame{}
	}
	return format.Frame{Extent: lex.ExtentOf(text[:end]), Skip: true}
}

func (l *layout) frameFooter(text string, atEOF bool) format.Frame {
	rows := text[:l.lastLines(text, l.SkipFooter, atEOF)]
	switch {
	case !atEOF:
		return format.Frame{Extent: l.cutAll(rows)}
	case rows == "":
		return format.Frame{Extent: lex.ExtentOf(text), Skip: true}
	}
	return format.Frame{Extent: lex.ExtentOf(rows)}
}

// lastLines returns where the last n whole lines that say something start, or 0 if there are fewer.
func (l *layout) lastLines(text string, n int, atEOF bool) int {
	end := len(text)
	if !atEOF {
		end = lex.LastBreak(strings.TrimSuffix(text, "\r")) // as for nextHeader, that line is not yet whole
	}
	for end > 0 {
		start := lex.LastBreak(text[:end]) + 1
		if !l.saysNothing(text[start:end]) {
			n--
		}
		if n == 0 {
			return start
		}
		end = start - 1
	}
	return 0
}
