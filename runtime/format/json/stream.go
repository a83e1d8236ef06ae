package json

import (
	"bytes"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

// A streamDecoder reads objects that are pretty-printed, back to back or in arrays.
type streamDecoder[T any] struct {
	framer
	reader *Reader[T]
	*keyUsage
}

func (d streamDecoder[T]) Decode(block string, rows *format.Rows[T]) {
	text, known := d.comment.erase(block, false, true), len(rows.Bad)
	c := d.reader.collect(text, rows, d.keyUsage)
	defer c.finish()
	for number, previous, start := 0, 0, skipPunctuation(text, 0); start < len(text); {
		if !d.joined {
			number += d.lines.Count(bytesOf(text[previous:start]))
		}
		end := start + c.scanFirst(text[start:], c.next())
		if end < start {
			end = c.loadElement(text, start)
			c.add(number, start, text[start:end])
		} else {
			c.keep(number, start, text[start:end])
		}
		if d.joined {
			number++
		}
		previous = start
		start = skipPunctuation(text, end)
	}
	for i := known; d.joined && i < len(rows.Bad); i++ {
		rows.Bad[i].Reason += counted
	}
}

// loadElement puts the record at start on the tape, and returns where it ends.
func (c *collector[T]) loadElement(text string, start int) (end int) {
	if n := c.tape.loadFirst(text[start:]); n >= 0 {
		return start + n
	}
	end, found := matchValue(text, start, true)
	if found != whole {
		end = len(text) // it is a word, as only whole values get here
	}
	c.tape.load(text[start:end]) // so that the message shows no more than the record
	return end
}

// skipPunctuation returns the start of the next record. The framer has checked what lies before it.
func skipPunctuation(text string, i int) int {
	for led := false; ; i++ {
		i = skipGap(text, i)
		switch {
		case i == len(text):
			return i
		case text[i] == ']':
			led = false
		case !led && (text[i] == '[' || text[i] == ','):
			led = true
		default:
			return i
		}
	}
}

// Skip implements format.Skipper. The record ends with its last bracket, or where a line shows it to be broken.
func (f framer) Skip() format.SkipFunc {
	var s skipper
	return func(piece []byte) (format.Extent, bool) {
		piece = bytes.TrimSuffix(piece, []byte("\r")) // so that CRLF counts once
		for i, c := range piece {
			if s.brokenBefore(c) {
				return f.extent(view(piece[:i]), 1), true
			}
			if s.pass(c) {
				return f.extent(view(piece[:i+1]), 1), true
			}
		}
		return f.extent(view(piece), 0), false
	}
}

type skipper struct {
	depth                  int
	begun, quoted, escaped bool
	last                   byte // outside strings, and not a space
}

func (s *skipper) brokenBefore(c byte) bool {
	if s.quoted {
		return isLineEnd(c)
	}
	return s.begun && (s.depth == 0 && isLineEnd(c) || c == '{' && s.last != ':' && s.last != ',' && s.last != '[')
}

// pass reports whether c is the record's last byte.
func (s *skipper) pass(c byte) bool {
	switch {
	case s.escaped:
		s.escaped = false
		return false
	case s.quoted:
		s.quoted = c != '"'
		s.escaped = c == '\\'
		return !s.quoted && s.depth == 0
	case isSpace(c), !s.begun && (c == ',' || c == '['):
		return false
	case c == '"':
		s.quoted = true
	case c == '{' || c == '[':
		s.depth++
	case c == '}' || c == ']':
		s.depth--
	}
	s.begun = true
	s.last = c
	return s.depth <= 0 && (c == '}' || c == ']')
}
