package csv

import (
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// Strings reads a column of strings. They are substrings of the block unless they had to be unescaped.
func (b *Batch) Strings(field int) []string {
	values := b.strings[:len(b.rows)]
	odd := b.cleanStrings(field)
	if b.Backslash {
		odd = b.addEscaped(field, odd)
	}
	for _, c := range settle(b, field, odd, values) {
		values[c.row] = c.text
	}
	return values
}

// Trimmed reads a column of text that the caller parses, and may Refuse.
func (b *Batch) Trimmed(field int) []string {
	values := b.Strings(field)
	for i, text := range values {
		values[i] = strings.TrimSpace(text)
	}
	return values
}

// Syntax says how the file spells its values.
func (b *Batch) Syntax() cell.Syntax { return b.syntax }

func (b *Batch) cleanStrings(field int) (odd int) {
	c, rows := b.column(field)
	text := b.block[b.offset:]
	for i, first := range rows {
		start, end := c.raw(first)
		if c.text.Byte(start) == '"' {
			start++
			end--
			if c.text.Byte(end) != '"' || hasQuote(c.text, start, end) {
				odd = b.setAside(odd, i)
				continue
			}
		} else if (lex.MayStartSpace[c.text.Byte(start)]|lex.MayEndSpace[c.text.Byte(end-1)])&uint8(swar.Bit(start != end)) != 0 {
			odd = b.setAside(odd, i)
		}
		b.strings[uint8(i)] = text[start:end]
	}
	return odd
}

// hasQuote looks for a quote before the one at end.
func hasQuote(text swar.Cursor, start, end int) bool {
	for ; end-start > 8; start += 8 {
		if swar.ZeroBytes(text.Word(start)^'"'*swar.Ones) != 0 {
			return true
		}
	}
	return swar.ZeroBytes(text.Word(end-8)^'"'*swar.Ones)&swar.KeepLast[(end-start)&15] != 0
}

// setAside adds a row to the odd ones and returns their new number.
func (b *Batch) setAside(odd, row int) int {
	b.odd[uint8(odd)] = uint8(row)
	return odd + 1
}

// Bools reads a column of booleans.
func (b *Batch) Bools(field int) []bool {
	values := b.bools[:len(b.rows)]
	for _, c := range settle(b, field, b.cleanBools(field), values) {
		var err error
		values[c.row], err = b.syntax.Bool(c.text)
		b.Refuse(field, c.row, err)
	}
	return values
}

func (b *Batch) cleanBools(field int) (odd int) {
	const (
		lower     = 0x20 * swar.Ones
		wordTrue  = ('t' | 'r'<<8 | 'u'<<16 | 'e'<<24) << 32
		wordFalse = ('f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32) << 24
	)
	c, rows := b.column(field)
	for i, first := range rows {
		start, end := c.unquote(c.raw(first))
		w := (c.text.Word(end-8) | lower) & swar.KeepLast[min(end-start, 8)&15]
		yes, no := swar.Bit(w == wordTrue), swar.Bit(w == wordFalse)
		if end-start == 1 {
			yes, no = swar.Bit(c.text.Byte(start) == '1'), swar.Bit(c.text.Byte(start) == '0')
		}
		b.bools[uint8(i)] = yes != 0
		if yes|no == 0 {
			odd = b.setAside(odd, i)
		}
	}
	return odd
}

// WithoutFormula returns 007 for ="007", which keeps a spreadsheet from reformatting a value.
func WithoutFormula(text string) string {
	if len(text) >= len(`=""`) && strings.HasPrefix(text, `="`) && strings.HasSuffix(text, `"`) {
		return strings.TrimSpace(text[2 : len(text)-1])
	}
	return text
}
