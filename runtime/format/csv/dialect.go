package csv

import (
	"iter"
	"strings"
	"unicode"
)

// maxColumns bounds the memory that a line of nothing but delimiters can take.
const maxColumns = 1 << 20

// A dialect says how one file's text divides into cells.
//
// A record ends at LF, CRLF or a lone CR. A quote opens a quoted cell only at the start of a cell,
// and is an ordinary character anywhere else.
type dialect struct {
	delimiter string // one character
	trim      bool
	noQuote   bool
	escape    bool
	// escapeUnquoted is set if escape holds outside quotes too.
	escapeUnquoted bool
	// keepsCR makes a lone CR data, since MySQL escapes only the LF of a CRLF within a cell.
	keepsCR bool
}

// isPadding reports whether c may stand between a separator and an opening quote.
func (d dialect) isPadding(c byte) bool {
	return d.trim && (c == ' ' || c == '\t') && c != d.delimiter[0]
}

// opens reports whether the quote at text[i], which is outside any quoted cell, opens one.
func (d dialect) opens(text string, i int) bool {
	if i > 0 && d.formulaSize(text[i-1:]) > 0 {
		return d.startsCell(text, i-1)
	}
	for i > 0 && d.isPadding(text[i-1]) {
		i--
	}
	return d.startsCell(text, i)
}

func (d dialect) startsCell(text string, i int) bool {
	if strings.HasSuffix(text[:i], d.delimiter) {
		return !d.isEscapedSeparator(text, i-len(d.delimiter))
	}
	return i == 0 || d.endsLine(text, i-1)
}

// nextQuote returns the index of the first quote at or after from that is not data, or -1.
func (d dialect) nextQuote(text string, from int) int {
	for ; !d.noQuote; from++ {
		n := strings.IndexByte(text[from:], '"')
		if n < 0 {
			break
		}
		if from += n; !d.isEscaped(text, from) {
			return from
		}
	}
	return -1
}

// closingQuote returns the index of the quote that closes a cell that is open at from, or -1.
func (d dialect) closingQuote(text string, from int) int {
	i := d.nextQuote(text, from)
	for i >= 0 && i+1 < len(text) && text[i+1] == '"' {
		i = d.nextQuote(text, i+2)
	}
	return i
}

// openQuote returns the index of the quote at or after from that a line leaves open, or -1.
func (d dialect) openQuote(line string, from int) int {
	for {
		open := d.nextQuote(line, from)
		if open < 0 {
			return -1
		}
		from = open + 1
		if !d.opens(line, open) {
			continue
		}
		closing := d.closingQuote(line, from)
		if closing < 0 {
			return open
		}
		from = closing + 1
	}
}

// startingQuote returns the index of the quote that opens the cell at the front of text, or -1.
func (d dialect) startingQuote(text string) int {
	i := 0
	for i < len(text) && d.isPadding(text[i]) {
		i++
	}
	if i == len(text) || text[i] != '"' || d.noQuote {
		return -1
	}
	return i
}

// nextDelimiter returns the index of the first delimiter at or after from that is not escaped, or len(text).
func (d dialect) nextDelimiter(text string, from int) int {
	for ; ; from += len(d.delimiter) {
		n := strings.Index(text[from:], d.delimiter)
		if n < 0 {
			return len(text)
		}
		if from += n; !d.isEscapedSeparator(text, from) {
			return from
		}
	}
}

// split yields the raw cells of one record. It is for the few records that are read without an index.
func (d dialect) split(record string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := record; ; {
			from := d.formulaSize(rest)
			if open := d.startingQuote(rest); open >= 0 {
				if from = d.closingQuote(rest, open+1); from < 0 {
					from = len(rest)
				}
			}
			end := d.nextDelimiter(rest, from)
			if !yield(rest[:end]) || end == len(rest) {
				return
			}
			rest = rest[end+len(d.delimiter):]
		}
	}
}

func (d dialect) countCells(record string) (n int) {
	for range d.split(record) {
		n++
	}
	return n
}

// texts returns what the cells of one record say, or nil if it is malformed or too wide.
func (d dialect) texts(record string) []string {
	n := d.countCells(record)
	if n > maxColumns {
		return nil
	}
	texts := make([]string, 0, n)
	for raw := range d.split(record) {
		text, escapes, ok := d.content(raw)
		if !ok {
			return nil
		}
		if escapes != 0 {
			var plain strings.Builder
			d.unescape(&plain, text, escapes)
			text = plain.String()
		}
		texts = append(texts, text)
	}
	return texts
}

// content returns what a raw cell says, but for the escapes that it still has. A cell is not ok if
// its quote never closes, or text follows that.
func (d dialect) content(raw string) (text string, left escapes, ok bool) {
	text = raw
	open := d.startingQuote(raw)
	if open >= 0 {
		end := d.closingQuote(raw, open+1)
		if end < 0 || end+1 < len(raw) && !d.mayFollowQuote(raw[end+1:]) {
			return raw, 0, false
		}
		if text = raw[open+1 : end]; strings.IndexByte(text, '"') >= 0 {
			left = doubledQuotes
		}
	} else if d.trim {
		text = strings.TrimSpace(raw)
	}
	if d.escape && strings.IndexByte(text, '\\') >= 0 && (open >= 0 || d.escapeUnquoted || text == escapedNull) {
		left |= backslashes
	}
	return text, left, true
}

// mayFollowQuote reports whether text may stand between a closing quote and the end of its cell.
func (d dialect) mayFollowQuote(text string) bool {
	return text == "" || d.trim && strings.TrimSpace(text) == ""
}

// isEmpty reports whether a raw cell says nothing.
func (d dialect) isEmpty(raw string) bool {
	text, _, _ := d.content(raw)
	return text == ""
}

// firstText returns the content of a record's first cell that has any.
func (d dialect) firstText(record string) string {
	for raw := range d.split(record) {
		if text, _, _ := d.content(raw); text != "" {
			return text
		}
	}
	return ""
}

// mayStartSpace and mayEndSpace are 1 for the first and last bytes of Unicode's spaces.
var mayStartSpace, mayEndSpace = func() (first, last [256]uint8) {
	for _, span := range unicode.White_Space.R16 {
		for r := span.Lo; r <= span.Hi; r += span.Stride {
			space := string(rune(r))
			first[space[0]], last[space[len(space)-1]] = 1, 1
		}
	}
	return first, last
}()
