package csv

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

const (
	// windowSize keeps a window, its index and its records in the processor's nearest caches.
	windowSize = 8 << 10
	// smallWindow is the size after a line that cut a window short, since more of them may follow.
	smallWindow = 256
	// hole is so many NUL bytes that they are taken for lost text even within quotes.
	hole = "\x00\x00\x00\x00"
	// margin is how far outside a window the parsers may read.
	margin = 64
)

// A window is an indexed stretch of a block that starts at a row and may end anywhere.
type window struct {
	*layout
	block  string
	offset int    // of the window in the block
	size   int    // of the next window
	final  bool   // the window reaches the end of the block
	padded []byte // a masked copy between margins; if final, with one more LF
	// seps holds -1 and then the position of each separator, so cell k lies between seps[k] and
	// seps[k+1]. A CRLF or a long delimiter has one for each byte, with empty cells between them.
	seps   []int32
	breaks int  // CRs and LFs in the window
	valid  bool // it is all UTF-8, with no NUL

	head int   // the first cell that is not yet in a row
	line int32 // of that cell
	bad  []format.BadRecord

	// The rows found in the window that have the right shape.
	firsts []int32 // each one's first cell
	places []format.Span
}

// advance moves to the next window that has a whole row, and finds its rows.
func (w *window) advance() bool {
	if w.head > 0 {
		w.offset += int(w.seps[w.head]) + 1
		w.head = 0
	}
	for w.offset < len(w.block) {
		if w.findRows(w.size) || w.takeRecord() {
			w.size = min(2*w.size, windowSize)
			return true
		}
		w.size = smallWindow
	}
	return false
}

// findRows indexes so many bytes, and reports whether they start with a row.
func (w *window) findRows(size int) bool {
	w.load(size)
	if !w.valid || !w.regularRows() {
		w.irregularRows()
	}
	return w.head > 0
}

// takeRecord deals with what findRows could not: it makes a window of one long row and reports true,
// or else moves past something that is not a row.
func (w *window) takeRecord() bool {
	if n := lex.Lead(w.block[w.offset:]); n > 0 {
		w.offset += n
		return false
	}
	r := w.record(w.block, w.offset, true)
	text := strings.TrimRight(w.block[r.start:r.end], "\r\n")
	place := format.Span{Line: w.line, Start: int32(r.start), End: int32(r.start + len(text))}
	switch {
	case r.kind == commentLine:
	case r.kind != cellsRecord:
		w.reject(place, w.openQuoteReason(text))
	case len(text) < lex.MaxColumns || w.CountCells(text) <= lex.MaxColumns:
		if w.findRows(r.next - r.start) {
			return true
		}
		w.reject(place, w.openQuoteReason(text))
	case !w.saysNothing(text):
		w.reject(place, w.wrongWidth(w.separators(w.CountCells(text))))
	}
	w.line += int32(lex.CountLines(w.block[r.start:r.next]))
	w.offset = r.next
	return false
}

func (w *window) load(size int) {
	text := w.block[w.offset:]
	if size < len(text) && text[size-1] == '\r' && text[size] == '\n' {
		size++
	}
	w.final = len(text) <= size
	text = text[:min(size, len(text))]
	scanned := (len(text) + lex.Chunk) &^ (lex.Chunk - 1)
	w.padded = slices.Grow(w.padded[:0], margin+scanned+margin)[:margin+scanned+margin]
	copied := w.padded[margin : margin+scanned]
	copy(copied, text)
	hidden := w.Mask(copied[:len(text)])
	after, filler := swar.CursorAt(copied[len(text):]), uint64(w.Filler())*swar.Ones
	for i := 0; i < lex.Chunk; i += 8 {
		after.SetWord(i, filler)
	}
	if w.final && !lex.IsBreak(copied[len(text)-1]) {
		copied[len(text)] = '\n'
	}
	w.seps = slices.Grow(w.seps[:0], 1+scanned+lex.Chunk)[:1+scanned+lex.Chunk]
	found := w.Index(copied, w.seps[1:])
	w.seps[0] = -1
	w.seps = w.seps[:1+found.Separators]
	w.breaks = found.Breaks + hidden
	w.head = 0
	if !w.final {
		text = text[:lex.LastBreak(text)+1] // the window may end within a character
	}
	// Masking may have hidden some of what the index looks out for.
	w.valid = found.Plain && !w.Backslash || strings.IndexByte(text, 0) < 0 && utf8.ValidString(text)
}

func (w *window) text() swar.Cursor { return swar.CursorAt(w.padded[margin:]) }

// raw returns cell k as the file has it.
func (w *window) raw(k int) string {
	return w.block[w.offset+int(w.seps[k])+1 : w.offset+int(w.seps[k+1])]
}

// regularRows finds the rows if each is one line of the right width, by looking only at their ends.
func (w *window) regularRows() bool {
	most := len(w.seps) / w.width
	firsts, places := slices.Grow(w.firsts[:0], most)[:most], slices.Grow(w.places[:0], most)[:most]
	w.firsts, w.places = firsts, places
	text, seps, offset := w.text(), w.seps, int32(w.offset)
	n, k, suspects := 0, 0, false
	for ; k+w.width < len(seps); n++ {
		start, end := seps[k]+1, seps[k+w.width]
		firsts[n] = int32(k)
		places[n] = format.Span{Line: w.line + int32(n), Start: offset + start, End: offset + end}
		k += w.width
		if c := text.Byte(int(end)); c != '\n' {
			if c != '\r' {
				return false
			}
			if text.Byte(int(end)+1) == '\n' {
				k++
			}
		}
		if w.mayStartOdd[text.Byte(int(start))] {
			suspects = true
		}
	}
	// Any line ending not yet seen is within one of these rows, or ends a short one after them.
	if seen := k - n*(w.width-1); seen != w.breaks || w.final && w.offset+int(seps[k])+1 < len(w.block) {
		return false
	}
	if suspects && slices.ContainsFunc(firsts[:n], func(k int32) bool { return w.isOdd(int(k), w.width) }) {
		return false
	}
	w.firsts = firsts[:n]
	w.places = places[:n]
	w.head = k
	w.line += int32(n)
	return true
}

// irregularRows finds the rows by looking at every separator. It stops at a line for which the index
// may be wrong.
func (w *window) irregularRows() {
	w.firsts, w.places = w.firsts[:0], w.places[:0]
	text := w.text()
	unquotedBreaks := 0
	for _, at := range w.seps[1:] {
		if lex.IsBreak(text.Byte(int(at))) {
			unquotedBreaks++
		}
	}
	for k := 1; k < len(w.seps); k++ {
		end := int(w.seps[k])
		if !lex.IsBreak(text.Byte(end)) {
			continue
		}
		start := w.offset + int(w.seps[w.head]) + 1
		place := format.Span{Line: w.line, Start: int32(start), End: int32(w.offset + end)}
		lines := 1
		if unquotedBreaks != w.breaks {
			lines += lex.CountLines(w.block[place.Start:place.End])
		}
		if w.hasPrefix(w.head) || lines > 1 && w.record(w.block, start, true).kind != cellsRecord {
			return
		}
		w.addRow(w.head, k-w.head, lines, place)
		w.line += int32(lines)
		if text.Byte(end) == '\r' && text.Byte(end+1) == '\n' {
			k++
		}
		w.head = k
	}
}

func (w *window) addRow(first, cells, lines int, place format.Span) {
	if w.skips(first, cells) {
		return
	}
	if !w.valid && !utf8.ValidString(w.block[place.Start:place.End]) {
		w.reject(place, format.NotUTF8)
		return
	}
	if !w.valid && w.hasHole(first, cells) {
		w.reject(place, hasNULs)
		return
	}
	if cells > w.width && w.dropGluedHeader(first, &place) {
		cells = w.width
	}
	fits := cells == w.width || w.looseEnd && cells >= w.named && w.allEmpty(first+w.named, first+cells)
	// A quote left open swallows the rows up to the next one, even in a column that is not read.
	for k := first; k < first+cells && (!fits || lines > 1); k++ {
		if _, _, ok := w.Content(w.raw(k)); !ok {
			w.reject(place, w.columnName(k-first)+": "+afterQuote(w.raw(k)))
			return
		}
	}
	if !fits {
		w.reject(place, w.wrongWidth(cells))
		return
	}
	w.firsts, w.places = append(w.firsts, int32(first)), append(w.places, place)
}

// hasHole reports whether a row has NUL bytes, other than a few in quotes as a sink writes them.
func (w *window) hasHole(first, cells int) bool {
	for k := first; k < first+cells; k++ {
		if raw := w.raw(k); strings.IndexByte(raw, 0) >= 0 && (w.StartingQuote(raw) < 0 || strings.Contains(raw, hole)) {
			return true
		}
	}
	return false
}

// dropGluedHeader ends a row where a header starts within its last cell, if one does.
func (w *window) dropGluedHeader(first int, place *format.Span) bool {
	size := w.gluedHeader(w.block[place.Start:place.End])
	end, last := place.Start+int32(size-w.offset), first+w.width-1
	if size <= 0 || end <= w.seps[last] || end > w.seps[last+1] {
		return false
	}
	// Like any repeated header, it is a bad record until review drops it.
	w.reject(format.Span{Line: place.Line, Start: place.End - int32(len(w.header.text)), End: place.End}, otherColumns)
	w.seps[last+1], place.End = end, place.Start+int32(size)
	return true
}

// isOdd reports whether a line of the right width may yet be no row.
func (w *window) isOdd(first, cells int) bool {
	text, start := w.text(), int(w.seps[first])+1
	if c := text.Byte(start); !w.mayStartOdd[c] || c == '"' && text.Byte(start+1) != '"' && w.Comment == "" {
		return false
	}
	return w.hasPrefix(first) || w.skips(first, cells)
}

// hasPrefix reports whether a line has a lead, or is a comment.
func (w *window) hasPrefix(first int) bool {
	start := int(w.seps[first]) + 1
	if !w.mayStartOdd[w.text().Byte(start)] {
		return false
	}
	line := w.block[w.offset+start:]
	return lex.Lead(line) > 0 || w.isComment(line)
}

// skips reports whether a row is only there for its looks.
func (w *window) skips(first, cells int) bool {
	text, start := w.text(), int(w.seps[first])+1
	switch {
	case !w.mayStartOdd[text.Byte(start)], text.Byte(start) == '"' && text.Byte(start+1) != '"':
		return false
	case w.isDump() && (cells > 1 || w.width == 1):
		return cells == 1 && w.BackslashUnquoted && w.raw(first) == `\.`
	case cells == 1 && w.width == 1 && w.sparse:
		return w.raw(first) == "" || w.Trim && strings.TrimSpace(w.raw(first)) == "" || w.BackslashUnquoted && w.raw(first) == `\.`
	case cells == 1:
		return w.isBlank(w.raw(first))
	}
	// A sink marks an empty record by quoting its first cell.
	return (!w.sparse || text.Byte(start) != '"') && w.allEmpty(first, first+cells)
}

func (w *window) allEmpty(from, to int) bool {
	for k := from; k < to; k++ {
		if !w.IsEmpty(w.raw(k)) {
			return false
		}
	}
	return true
}

func (w *window) reject(place format.Span, reason string) {
	w.bad = append(w.bad, format.BadRecord{Span: place, Reason: reason})
}
