package csv

import (
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
)

// enoughRecords is how many lines in a row that look like rows, all within one quoted cell, show that its quote
// is a stray. The number is a judgement: fewer may be chance, and a followed file waits for them.
const enoughRecords = 3

// A record is a line, or the lines that a quoted cell joins.
type record struct {
	kind             recordKind
	start, end, next int // the text lies between its lead and its line ending
}

type recordKind uint8

const (
	unfinished  recordKind = iota // more text is needed to tell
	cellsRecord                   // a row, good or bad
	commentLine
	strayLine // a line whose open quote does not join it to the next
	unclosed  // the rest of the file
)

// record measures the record at from. Cutting and decoding both ask it about every line that leaves a
// quote open, and must agree although a block may end before the lines that showed a quote to be a
// stray. They do, because a quote that is still open at the end of the text is a stray too.
func (l *layout) record(text string, from int, atEOF bool) record {
	r := record{kind: cellsRecord, start: from + lex.Lead(text[from:])}
	d := l.Dialect
	if l.isComment(text[r.start:]) {
		r.kind, d = commentLine, lex.Dialect{PlainQuotes: true}
	}
	var whole bool
	r.end, r.next, whole = d.Line(text, r.start, atEOF)
	if !whole {
		return record{}
	}
	switch {
	case d.OpenQuote(text[r.start:r.end], 0) < 0:
		return r
	case l.Multiline == MultilineNever:
		r.kind = strayLine
		return r
	}
	return l.followQuote(text, r, atEOF)
}

// followQuote measures a record whose first line leaves a quote open.
func (l *layout) followQuote(text string, first record, atEOF bool) record {
	stray, r := first, first
	stray.kind = strayLine
	doubts := l.Multiline == MultilineIfClear
	even := doubts && l.fitsAlone(text[first.start:first.end]) // every line so far that says something fits
	for inARow := 0; r.next < len(text); {
		from := r.next
		var whole bool
		r.end, r.next, whole = l.Line(text, from, atEOF)
		if !whole {
			return record{}
		}
		line := text[from:r.end]
		if even && l.looksLikeRow(line) {
			return stray
		}
		even = even && (l.saysNothing(line) || l.fitsAlone(line))
		closing := l.ClosingQuote(line, 0)
		switch {
		case closing < 0:
			if doubts && l.looksLikeRow(line) {
				inARow++
			} else if !l.saysNothing(line) {
				inARow = 0
			}
			if inARow == enoughRecords {
				return stray
			}
		case doubts && !l.MayFollowQuote(line[closing+1:l.NextDelimiter(line, closing+1)]):
			return stray
		case l.OpenQuote(line, closing+1) >= 0:
			inARow = 0
		case doubts && !l.hasWidth(text[r.start:r.end]) && l.holdsRecord(text[first.next:r.end]):
			return stray
		default:
			return r
		}
	}
	switch {
	case !atEOF:
		return record{}
	case doubts:
		return stray
	}
	r.kind = unclosed
	return r
}

// fitsAlone reports whether a line has a row's cells, if quotes are text or the one it leaves open is a slip.
func (l *layout) fitsAlone(line string) bool {
	if !l.mayHaveWidth(line) {
		return false
	}
	mended := l.withoutOpenQuote(line)
	return !l.saysNothing(mended) && (l.plain.hasWidth(line) || l.hasWidth(mended))
}

// looksLikeRow reports whether a line within quotes may be a row that they have swallowed. Prose has
// commas and spaces in any number, so with those it must also have good values.
func (l *layout) looksLikeRow(line string) bool {
	if !l.fitsAlone(line) {
		return false
	}
	if strings.Contains(line, `""`) { // as a writer doubles the quotes within a cell
		return l.isRecord(l.withoutOpenQuote(line))
	}
	return l.Comma != "," && l.Comma != " " || l.plain.isRecord(line) || l.isRecord(l.withoutOpenQuote(line))
}

func (l *layout) withoutOpenQuote(line string) string {
	if open := l.OpenQuote(line, 0); open >= 0 {
		return line[:open] + line[open+1:]
	}
	return line
}

// holdsRecord reports whether any line of text is a good record.
func (l *layout) holdsRecord(text string) bool {
	for at := 0; at < len(text); {
		end, next, _ := l.Line(text, at, true)
		if l.isRecord(text[at:end]) {
			return true
		}
		at = next
	}
	return false
}

// isRecord reports whether one line, alone, is a good record.
func (l *layout) isRecord(line string) bool {
	return l.mayHaveWidth(line) && l.hasWidth(line) && l.decodes(line)
}

func (l *layout) mayHaveWidth(line string) bool {
	return strings.Count(line, l.Comma)+1 >= l.cells(l.named)
}

func (l *layout) hasWidth(record string) bool {
	n, named, loose := 0, l.cells(l.named), l.looseEnd
	for raw := range l.Split(record) {
		n++
		loose = loose && (n <= named || l.IsEmpty(raw))
	}
	return n == l.cells(l.width) || loose && n >= named
}

// saysNothing reports whether a line is blank, a comment, or a row of empty cells.
func (l *layout) saysNothing(line string) bool {
	line = line[lex.Lead(line):]
	if l.isDump() && l.NextDelimiter(line, 0) < len(line) {
		return l.isComment(line)
	}
	return l.isBlank(line) || l.isComment(line) || l.FirstText(line) == ""
}
