// Package lex finds the lines, cells, quotes and escapes of CSV text in a known dialect.
// It knows nothing of headers, fields or types.
package lex

import (
	"iter"
	"strings"
	"unicode"
)

// MaxColumns bounds the memory that a line of nothing but delimiters can take.
const MaxColumns = 1 << 20

// A Dialect says how one file's text divides into cells.
//
// A record ends at LF, CRLF or a lone CR. A quote opens a quoted cell only at the start of a cell,
// and is an ordinary character anywhere else.
type Dialect struct {
	Comma       string // the delimiter: one character
	Trim        bool
	PlainQuotes bool // a quote is an ordinary character
	Backslash   bool // a backslash escapes the next character
	// BackslashUnquoted is set if Backslash holds outside quotes too.
	BackslashUnquoted bool
	// KeepsCR makes a lone CR data, since MySQL escapes only the LF of a CRLF within a cell.
	KeepsCR bool
}

// IsPadding reports whether c may stand between a separator and an opening quote.
func (d Dialect) IsPadding(c byte) bool {
	return d.Trim && (c == ' ' || c == '\t') && c != d.Comma[0]
}

// opens reports whether the quote at text[i], which is outside any quoted cell, opens one.
func (d Dialect) opens(text string, i int) bool {
	if i > 0 && d.formulaSize(text[i-1:]) > 0 {
		return d.startsCell(text, i-1)
	}
	for i > 0 && d.IsPadding(text[i-1]) {
		i--
	}
	return d.startsCell(text, i)
}

func (d Dialect) startsCell(text string, i int) bool {
	if strings.HasSuffix(text[:i], d.Comma) {
		return !d.isEscapedSeparator(text, i-len(d.Comma))
	}
	return i == 0 || d.EndsLine(text, i-1)
}

// NextQuote returns the index of the first quote at or after from that is not data, or -1.
func (d Dialect) NextQuote(text string, from int) int {
	for ; !d.PlainQuotes; from++ {
		n := strings.IndexByte(text[from:], '"')
		if n < 0 {
			break
		}
		from += n
		if !d.isEscaped(text, from) {
			return from
		}
	}
	return -1
}

// ClosingQuote returns the index of the quote that closes a cell that is open at from, or -1.
func (d Dialect) ClosingQuote(text string, from int) int {
	i := d.NextQuote(text, from)
	for i >= 0 && i+1 < len(text) && text[i+1] == '"' {
		i = d.NextQuote(text, i+2)
	}
	return i
}

// OpenQuote returns the index of the quote at or after from that a line leaves open, or -1.
func (d Dialect) OpenQuote(line string, from int) int {
	for {
		open := d.NextQuote(line, from)
		if open < 0 {
			return -1
		}
		from = open + 1
		if !d.opens(line, open) {
			continue
		}
		closing := d.ClosingQuote(line, from)
		if closing < 0 {
			return open
		}
		from = closing + 1
	}
}

// StartingQuote returns the index of the quote that opens the cell at the front of text, or -1.
func (d Dialect) StartingQuote(text string) int {
	i := 0
	for i < len(text) && d.IsPadding(text[i]) {
		i++
	}
	if i == len(text) || text[i] != '"' || d.PlainQuotes {
		return -1
	}
	return i
}

// NextDelimiter returns the index of the first delimiter at or after from that is not escaped, or len(text).
func (d Dialect) NextDelimiter(text string, from int) int {
	for ; ; from += len(d.Comma) {
		n := strings.Index(text[from:], d.Comma)
		if n < 0 {
			return len(text)
		}
		from += n
		if !d.isEscapedSeparator(text, from) {
			return from
		}
	}
}

// Split yields the raw cells of one record. It is for the few records that are read without an index.
func (d Dialect) Split(record string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := record; ; {
			from := d.formulaSize(rest)
			if open := d.StartingQuote(rest); open >= 0 {
				from = d.ClosingQuote(rest, open+1)
				if from < 0 {
					from = len(rest)
				}
			}
			end := d.NextDelimiter(rest, from)
			if !yield(rest[:end]) || end == len(rest) {
				return
			}
			rest = rest[end+len(d.Comma):]
		}
	}
}

// CountCells returns how many cells a record has.
func (d Dialect) CountCells(record string) (n int) {
	for range d.Split(record) {
		n++
	}
	return n
}

// Texts returns what the cells of one record say, or nil if it is malformed or too wide.
func (d Dialect) Texts(record string) []string {
	n := d.CountCells(record)
	if n > MaxColumns {
		return nil
	}
	texts := make([]string, 0, n)
	for raw := range d.Split(record) {
		text, escapes, ok := d.Content(raw)
		if !ok {
			return nil
		}
		if escapes != 0 {
			var plain strings.Builder
			d.Unescape(&plain, text, escapes)
			text = plain.String()
		}
		texts = append(texts, text)
	}
	return texts
}

// Content returns what a raw cell says, but for the escapes that it still has. A cell is not ok if
// its quote never closes, or text follows that.
func (d Dialect) Content(raw string) (text string, left Escapes, ok bool) {
	text = raw
	open := d.StartingQuote(raw)
	if open >= 0 {
		end := d.ClosingQuote(raw, open+1)
		if end < 0 || end+1 < len(raw) && !d.MayFollowQuote(raw[end+1:]) {
			return raw, 0, false
		}
		text = raw[open+1 : end]
		if strings.IndexByte(text, '"') >= 0 {
			left = doubledQuotes
		}
	} else if d.Trim {
		text = strings.TrimSpace(raw)
	}
	if d.Backslash && strings.IndexByte(text, '\\') >= 0 && (open >= 0 || d.BackslashUnquoted || text == EscapedNull) {
		left |= Backslashes
	}
	return text, left, true
}

// MayFollowQuote reports whether text may stand between a closing quote and the end of its cell.
func (d Dialect) MayFollowQuote(text string) bool {
	return text == "" || d.Trim && strings.TrimSpace(text) == ""
}

// IsEmpty reports whether a raw cell says nothing.
func (d Dialect) IsEmpty(raw string) bool {
	text, _, _ := d.Content(raw)
	return text == ""
}

// FirstText returns the content of a record's first cell that has any.
func (d Dialect) FirstText(record string) string {
	for raw := range d.Split(record) {
		if text, _, _ := d.Content(raw); text != "" {
			return text
		}
	}
	return ""
}

// MayStartSpace and mayEndSpace are 1 for the first and last bytes of Unicode's spaces.
var MayStartSpace, MayEndSpace = func() (first, last [256]uint8) { //nolint:revive // one pass fills both
	for _, span := range unicode.White_Space.R16 {
		for r := span.Lo; r <= span.Hi; r += span.Stride {
			space := string(rune(r))
			first[space[0]], last[space[len(space)-1]] = 1, 1
		}
	}
	return first, last
}()

// formulaSize measures a cell such as ="1,234" at the front of text, or returns 0. It must be whole
// and on one line, so that no stray quote is taken for its start.
func (d Dialect) formulaSize(text string) int {
	inside, found := strings.CutPrefix(text, `="`)
	if !found || d.PlainQuotes || d.Backslash {
		return 0
	}
	end := strings.IndexAny(inside, "\"\r\n")
	if end < 0 || inside[end] != '"' {
		return 0
	}
	if rest := inside[end+1:]; rest != "" && !IsBreak(rest[0]) && !strings.HasPrefix(rest, d.Comma) {
		return 0
	}
	return end + len(`=""`)
}
