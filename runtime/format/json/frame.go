package json

import (
	"strings"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/internal/textline"
)

// A framer finds the records of a file that is not JSON Lines.
//
// It keeps nothing from one call to the next, so a run can resume at any block. A block ends just
// after a record, and the next token says where that is: a comma, inside an array; anything else,
// outside. Only whole values get into blocks. Each fault of structure is a frame of its own.
type framer struct {
	lines   textline.Cutter
	comment comment
	// joined has records counted in place of lines. The runtime orders records by those numbers, so
	// records that share one must share a block, and here one line may be the whole file.
	joined bool

	// These help to find the record after a broken one.
	array    bool
	indent   int    // of the line on which the first object starts
	firstKey string // how that object starts, if the file is joined
}

const (
	notClosed = "invalid JSON: the file ends before the array is closed; was it written to the end?"
	noComma   = `invalid JSON: the array is not closed, as neither "," nor "]" follows its next element`
	noElement = "invalid JSON: the array has a comma too many"
	counted   = " (objects share lines in this file, so the number counts objects)"
)

// A unit is a record with the punctuation around it, or a fault.
type unit struct {
	found      outcome
	start, end int    // of the record, or of the fault; where it breaks, if it has no reason yet
	next       int    // after a whole one
	reason     string // of a fault in an array's punctuation
}

// Cut is for a buffer that is full, so it parts records that share a line.
func (f framer) Cut(text []byte) format.Extent {
	_, all, _ := f.records(f.comment.erase(view(text), false, false), false, false)
	return all
}

// Frame implements format.Framer.
func (f framer) Frame(raw []byte, atEOF, live bool) format.Frame {
	text := f.comment.erase(view(raw), false, atEOF)
	apart, all, next := f.records(text, atEOF, live)
	switch {
	case next.found == partial && !atEOF:
		return format.Frame{Extent: apart}
	case next.found == partial || all.Bytes > 0:
		return format.Frame{Extent: all}
	case next.start > 0:
		return format.Frame{Extent: f.extent(text[:next.start], 0), Skip: true}
	}
	if next.reason == "" {
		var ended bool
		next.end, ended = f.endOfBroken(text, next.end, atEOF)
		if !ended {
			return format.Frame{}
		}
		next.reason = whyBroken(text[:next.end])
	}
	if f.joined {
		next.reason += counted
	}
	return format.Frame{Extent: f.extent(text[:next.end], 1), Reason: next.reason}
}

// records measures the whole units at the front of text: all of them, and those after which no record
// can start on the same line. It also returns the unit that follows.
func (f framer) records(text string, atEOF, live bool) (apart, all format.Extent, next unit) {
	var endApart, end, count int
	for next = unitAt(text, 0, atEOF, live); next.found == whole; next = unitAt(text, end, atEOF, live) {
		end = next.next
		if next.end > next.start {
			count++
		}
		if f.joined || endsLine(text[end:]) || hasLineEnd(text[next.start:next.end]) {
			endApart = end
		}
	}
	return f.extent(text[:endApart], count), f.extent(text[:end], count), next
}

func endsLine(text string) bool {
	text = strings.TrimLeft(text, " \t,[]")
	return text != "" && isLineEnd(text[0])
}

func (f framer) extent(text string, records int) format.Extent {
	if f.joined {
		return format.Extent{Bytes: len(text), Lines: records}
	}
	return format.Extent{Bytes: len(text), Lines: f.lines.Count(bytesOf(text))}
}

// unitAt reads the unit from i on. In a live file an array need never close, and no record may wait
// for what follows it.
func unitAt(text string, i int, atEOF, live bool) unit {
	i = skipGap(text, i)
	if i == len(text) {
		return unit{found: partial}
	}
	switch c := text[i]; {
	case c == '{':
		end, found := matchValue(text, i, atEOF)
		return unit{found: found, start: i, end: end, next: end}
	case c == ']' && live:
		return unit{start: i, end: i, next: i + 1}
	case c == ',', c == '[' && opensArray(text, i, skipGap(text, i+1)):
		return element(text, i, atEOF, live)
	}
	return unit{found: broken, start: i, end: i}
}

// element reads what follows the bracket or comma at lead. If the array goes wrong after a whole
// element, it is the lead that is refused, and the element is then read as if it stood alone.
func element(text string, lead int, atEOF, live bool) unit {
	refuse := func(reason string) unit { return unit{found: broken, start: lead, end: lead + 1, reason: reason} }
	start := skipGap(text, lead+1)
	switch {
	case start == len(text) && atEOF:
		return refuse(notClosed)
	case start == len(text):
		return unit{found: partial}
	case text[start] == ']' && text[lead] == '[':
		return unit{start: start, end: start, next: start + 1}
	case text[start] == ']':
		return unit{found: broken, start: lead, end: start + 1, reason: noElement}
	case text[start] == ',':
		return refuse(noElement)
	}
	end, found := matchValue(text, start, atEOF)
	u := unit{found: found, start: start, end: end, next: end}
	if found != whole || live {
		return u
	}
	switch after := skipGap(text, end); {
	case after == len(text) && atEOF:
		return refuse(notClosed)
	case after == len(text):
		u.found = partial
	case text[after] == ']':
		u.next = after + 1
	case text[after] != ',':
		return refuse(noComma)
	}
	return u
}

// endOfBroken returns the end of the record that text starts with, and that breaks at fault. It lasts
// while lines are indented further than records are or, in a joined file, until an object seems to start.
func (f framer) endOfBroken(text string, fault int, atEOF bool) (end int, ended bool) {
	for i := 1; i < len(text); i++ {
		switch {
		case isLineEnd(text[i]):
			first := i + 1 + indentOf(text[i+1:])
			switch {
			case first == len(text) || isLineEnd(text[first]) || first-i-1 > f.indent:
			case text[first] == '}' || text[first] == ']':
				return f.pastClosers(text, first+1, atEOF)
			default:
				return beforeComma(text, first), true
			}
		case text[i] == '{' && f.joined && i >= fault-len(`{"`): // an open string ends at the next object's first quote
			if len(text)-i < len(f.firstKey) && !atEOF {
				return 0, false
			}
			if f.startsRecord(text, i, fault) {
				return beforeComma(text, i), true
			}
		}
	}
	return trimSpace(text), atEOF
}

// pastClosers lets a broken element take the end of its array with it, which would be a second fault.
func (f framer) pastClosers(text string, end int, atEOF bool) (_ int, ended bool) {
	if !f.array || text[end-1] == ']' {
		return end, true
	}
	after := skipGap(text, end)
	if after < len(text) && text[after] == ']' {
		return after + 1, true
	}
	return end, after < len(text) || atEOF
}

func (f framer) startsRecord(text string, i, fault int) bool {
	switch before := text[trimSpace(text[:i])-1]; {
	case before == '}':
		return true
	case before == ':' || before == '[' || before == ',' && !f.array && i != fault:
		return false
	}
	return f.firstKey != "" && strings.HasPrefix(text[i:], f.firstKey)
}

// beforeComma returns where the record before next ends. In an array, the comma is left for the next.
func beforeComma(text string, next int) int {
	end := trimSpace(text[:next])
	if end > 1 && text[end-1] == ',' && text[trimSpace(text[:end-1])-1] == '}' {
		return end - 1
	}
	return end
}

func whyBroken(text string) string {
	if !utf8.ValidString(text) {
		return format.NotUTF8
	}
	var s scanner
	if i := s.open(text); i >= 0 {
		end, _ := s.value(i, 0)
		s.close(end)
	}
	return s.err.Error() // what the scanner takes has matching brackets
}
