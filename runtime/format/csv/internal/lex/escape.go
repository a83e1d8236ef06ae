package lex

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// Escapes are the kinds of escape in a cell.
type Escapes uint8

// The kinds of escape.
const (
	doubledQuotes Escapes = 1 << iota
	Backslashes
)

// EscapedNull is how a file with backslash escapes spells null.
const EscapedNull = `\N`

// The letters that MySQL or PostgreSQL write after a backslash, and what each stands for.
const (
	escapeLetters = "0bfnrtvZ"
	escapedBytes  = "\x00\b\f\n\r\t\v\x1A"
)

// isEscaped reports whether a backslash makes text[i] data.
func (d Dialect) isEscaped(text string, i int) bool {
	return d.Backslash && (i-len(strings.TrimRight(text[:i], `\`)))%2 == 1
}

// isEscapedSeparator is isEscaped for a delimiter or a line ending outside quotes.
func (d Dialect) isEscapedSeparator(text string, i int) bool {
	return d.BackslashUnquoted && d.isEscaped(text, i)
}

// isNeverEscaped reports whether a backslash before c is text, whichever program wrote it.
func isNeverEscaped(c byte) bool {
	return strings.IndexByte(escapeLetters, c) < 0 && (c >= utf8.RuneSelf || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)))
}

// HasDoubtfulEscape reports whether an unquoted cell has a backslash that Spark would mean as text and
// a database as an escape. Tabs between cells speak for a database.
func (d Dialect) HasDoubtfulEscape(text string) bool {
	for {
		_, rest, _ := strings.Cut(text, `\`)
		if rest == "" {
			return false
		}
		c := rest[0]
		dumped := d.Comma == "\t" && strings.IndexByte(escapeLetters+`\`, c) >= 0
		if c != d.Comma[0] && !IsBreak(c) && !isNeverEscaped(c) && !dumped {
			return true
		}
		text = rest[1:]
	}
}

// Unescape writes what text says, which is never longer than text.
func (d Dialect) Unescape(to *strings.Builder, text string, kinds Escapes) {
	marks := [...]string{doubledQuotes: `"`, Backslashes: `\`, doubledQuotes | Backslashes: `"\`}[kinds]
	for i := strings.IndexAny(text, marks); i >= 0 && i+1 < len(text); i = strings.IndexAny(text, marks) {
		to.WriteString(text[:i])
		c := text[i+1]
		switch letter := strings.IndexByte(escapeLetters, c); {
		case c == d.Comma[0]:
		case letter >= 0:
			c = escapedBytes[letter]
		case isNeverEscaped(c):
			to.WriteByte('\\')
		}
		to.WriteByte(c)
		text = text[i+2:]
	}
	to.WriteString(text)
}

// Filler is a byte that means nothing to the scanners, and is part of no clean value.
func (d Dialect) Filler() byte {
	if d.Comma == "@" {
		return '`'
	}
	return '@'
}

// Mask overwrites what would mislead the scanners in a copy of some records, so that they need know
// only one dialect. It returns how many CRs and LFs it has hidden.
func (d Dialect) Mask(text []byte) (breaks int) {
	filler := d.Filler()
	if d.Backslash {
		for at := range indexes(text, '\\') {
			size := 2
			switch rest := swar.View(text[at+1:]); {
			case !d.BackslashUnquoted && !strings.HasPrefix(rest, `\`) && !strings.HasPrefix(rest, `"`):
				size = 1 // a separator after it is one, unless it is in quotes
			case strings.HasPrefix(rest, "\r\n"):
				size = 3
			}
			for i := at; i < min(at+size, len(text)); i++ {
				breaks += swar.Bit(IsBreak(text[i]))
				if text[i] < utf8.RuneSelf || text[i] == d.Comma[0] {
					text[i] = filler
				}
			}
		}
	}
	if d.KeepsCR {
		for at := range indexes(text, '\r') {
			if !bytes.HasPrefix(text[at:], []byte("\r\n")) {
				text[at] = filler
				breaks++
			}
		}
	}
	if d.PlainQuotes {
		for at := range indexes(text, '"') {
			text[at] = filler
		}
	}
	return breaks
}

// indexes yields where c is in text, which may change on the way.
func indexes(text []byte, c byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			n := bytes.IndexByte(text[at:], c)
			if n < 0 || !yield(at+n) {
				return
			}
			at += n
		}
	}
}
