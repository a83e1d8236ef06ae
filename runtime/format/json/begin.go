package json

import (
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/internal/textline"
)

// An arrangement is how a file lays out its objects. The first of them shows it.
type arrangement uint8

const (
	undecided arrangement = iota
	byLine                // JSON Lines
	spread                // pretty-printed, or in an array of several lines
	joined                // several on the first line, which may be the only one
)

// Begin implements format.Input.
func (r *Reader[T]) Begin(head []byte, atEOF bool) (format.Decoder[T], format.Extent, error) {
	lines, skipped, ready := textline.Begin(head, atEOF, r.options.SkipRows)
	if !ready && r.options.SkipRows > 0 {
		return nil, format.Extent{}, nil
	}
	comment := comment(r.options.Comment)
	text := comment.erase(view(head[skipped.Bytes:]), true, atEOF)
	start := skipGap(text, 0)
	arranged, first := arrange(text, start, atEOF)
	keys := &keyUsage{layouts: r.layouts, keys: newFileKeys(r.layouts)}
	switch {
	case arranged == undecided, arranged != joined && !ready:
		return nil, format.Extent{}, nil
	case arranged == byLine:
		return lineDecoder[T]{lines, comment, r, keys}, skipped, nil
	}
	f := framer{comment: comment, joined: arranged == joined, array: text[start] == '['}
	f.indent = indentOf(text[strings.LastIndexAny(text[:first], "\r\n")+1:])
	if f.joined {
		f.firstKey = strings.Clone(firstKey(text, first))
		return streamDecoder[T]{f, r, keys}, format.Extent{Bytes: skipped.Bytes + start}, nil
	}
	f.lines = lines
	skipped.Lines += lines.Count(head[skipped.Bytes:][:start])
	skipped.Bytes += start
	return streamDecoder[T]{f, r, keys}, skipped, nil
}

// arrange looks at the text from start on, and also returns where its first object is.
func arrange(text string, start int, atEOF bool) (_ arrangement, first int) {
	switch {
	case start == len(text) && !atEOF:
		return undecided, start
	case start < len(text) && text[start] == '{':
		return arrangeObjects(text, start, atEOF), start
	case start == len(text) || text[start] != '[':
		return byLine, start
	}
	first = skipGap(text, start+1)
	switch {
	case first == len(text) && !atEOF:
		return undecided, first
	case !opensArray(text, start, first):
		return byLine, first
	}
	end, found := matchValue(text, first, atEOF)
	switch {
	case found == partial:
		return undecided, first
	case found == broken || hasLineEnd(text[first:end]):
		return spread, first
	}
	switch rest := strings.TrimLeft(text[end:], " \t,[]"); {
	case rest == "" && !atEOF:
		return undecided, first
	case rest == "" || isLineEnd(rest[0]):
		return spread, first
	}
	return joined, first
}

func arrangeObjects(text string, start int, atEOF bool) arrangement {
	end, found := matchValue(text, start, atEOF)
	lineEnd := len(text)
	if n := strings.IndexAny(text[start:], "\r\n"); n >= 0 {
		lineEnd = start + n
	}
	switch {
	case found == partial:
		return undecided
	case found == whole && end > lineEnd:
		return spread
	case end > lineEnd:
		// What follows a broken line of JSON Lines is another object, not more of the same.
		if next := strings.TrimLeft(text[lineEnd:], "\r\n"); next == "" || next[0] == '{' {
			return byLine
		}
		return spread
	}
	switch rest := text[end:lineEnd]; {
	case found == whole && strings.HasPrefix(strings.TrimLeft(rest, " \t"), "{"), found == broken && strings.Contains(rest, "}{"):
		return joined
	case lineEnd == len(text) && !atEOF:
		return undecided
	}
	return byLine
}

// firstKey returns the object at start up to the end of its first key, or nothing if it is broken.
func firstKey(text string, start int) string {
	end, found := matchValue(text, start, true)
	if key, _, ok := strings.Cut(text[start:end], `":`); ok && found == whole && text[start] == '{' {
		return text[start:][:len(key)+1]
	}
	return ""
}
