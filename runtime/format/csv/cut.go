package csv

import (
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// cutAll returns the extent of the whole records at the front of text, to which more may be added.
func (l *layout) cutAll(text string) format.Extent {
	whole := l.cut(text, len(strings.TrimSuffix(text, "\r")), false) // it may be half of a CRLF
	if whole.Bytes == 0 {
		// A run of NUL bytes may be longer than any record.
		whole.Bytes = len(text) - len(strings.TrimLeft(text, "\x00"))
	}
	return whole
}

// cut returns the extent of the whole records in text[:stop]. What follows may show a quote to be a stray.
func (l *layout) cut(text string, stop int, atEOF bool) (whole format.Extent) {
	add := func(more format.Extent) {
		whole.Bytes += more.Bytes
		whole.Lines += more.Lines
	}
	for {
		if len(l.Comma) == 1 && !l.Backslash && !l.PlainQuotes {
			add(lex.CutVector(text[whole.Bytes:stop], l.Comma[0]))
		}
		// Up to the next quote, every line is a record.
		quote := l.NextQuote(text[:stop], whole.Bytes)
		if quote < 0 {
			add(lex.ExtentOf(text[whole.Bytes:l.LineStart(text, whole.Bytes, stop)]))
			return whole
		}
		start := l.LineStart(text, whole.Bytes, quote)
		r := l.record(text, start, atEOF)
		if r.kind == unfinished || r.next > stop {
			add(lex.ExtentOf(text[whole.Bytes:start]))
			return whole
		}
		add(lex.ExtentOf(text[whole.Bytes:r.next]))
	}
}

// A longRecord is the state of passing over a record that is too long to hold.
type longRecord struct {
	*layout
	quoted, escaped bool
	inCell          bool // so a quote opens none
}

// skip is a format.SkipFunc. Only multiline: true lets quotes take it past a line ending, since
// nothing here could show one to be a stray.
func (r *longRecord) skip(piece []byte) (passed format.Extent, ended bool) {
	text := strings.TrimSuffix(swar.View(piece), "\r")
	for i := range len(text) {
		switch c := text[i]; {
		case r.escaped:
			r.escaped = strings.HasPrefix(text[i:], "\r\n")
		case c == '\\' && (r.BackslashUnquoted || r.Backslash && r.quoted):
			r.escaped, r.inCell = true, true
		case r.quoted:
			r.quoted = c != '"'
			r.inCell = false
		case c == '\n', c == '\r' && !r.KeepsCR && !strings.HasPrefix(text[i:], "\r\n"):
			return lex.ExtentOf(text[:i+1]), true
		case c == '"' && !r.inCell:
			r.quoted = r.Multiline == MultilineAlways && !r.PlainQuotes
			r.inCell = true
		case !r.IsPadding(c):
			r.inCell = c != r.Comma[len(r.Comma)-1]
		}
	}
	return lex.ExtentOf(text), false
}
