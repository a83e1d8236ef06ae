// Package textline does the work common to formats that hold one record on each line.
package textline

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

var errNotUTF8 = errors.New(format.NotUTF8)

// A Cutter finds the lines of one file. They end in LF or CRLF. A lone CR ends lines only in a
// file whose first line ends in one; elsewhere it is part of the text.
type Cutter struct {
	loneCR bool
}

// Begin passes over a byte order mark and skipRows lines. It is not ready until the first line is
// whole, as are those to skip. The extent it gives until then is what it has passed so far.
func Begin(head []byte, atEOF bool, skipRows int) (c Cutter, skipped format.Extent, ready bool) {
	if bytes.HasPrefix(head, []byte(format.BOM)) {
		skipped.Bytes = len(format.BOM)
	}
	first := bytes.IndexAny(head, "\r\n")
	if !atEOF && (first < 0 || first == len(head)-1 && head[first] == '\r') {
		return c, skipped, false
	}
	c.loneCR = first >= 0 && head[first] == '\r' && !bytes.HasPrefix(head[first:], []byte("\r\n"))
	if skipRows == 0 {
		return c, skipped, true
	}
	if !atEOF {
		head = head[:c.lineStart(head)]
	}
	for text := string(head); skipped.Lines < skipRows && skipped.Bytes < len(text); skipped.Lines++ {
		_, skipped.Bytes = c.Line(text, skipped.Bytes)
	}
	return c, skipped, atEOF || skipped.Lines == skipRows
}

// Cut returns the extent of the whole lines at the front of text or, failing that, of its NUL bytes,
// which may run on for longer than any line.
func (c Cutter) Cut(text []byte) format.Extent {
	whole := text[:c.lineStart(text)]
	if len(whole) == 0 {
		return format.Extent{Bytes: len(text) - len(bytes.TrimLeft(text, "\x00"))}
	}
	return format.Extent{Bytes: len(whole), Lines: c.Count(whole)}
}

// lineStart returns the offset after the last line ending in text.
func (c Cutter) lineStart(text []byte) int {
	if !c.loneCR {
		return bytes.LastIndexByte(text, '\n') + 1
	}
	return bytes.LastIndexAny(bytes.TrimSuffix(text, []byte("\r")), "\r\n") + 1 // an LF may follow
}

// LastLine returns the last of whole lines, without its ending, and where it starts.
func (c Cutter) LastLine(lines []byte) (line []byte, start int) {
	lines = bytes.TrimSuffix(bytes.TrimSuffix(lines, []byte("\n")), []byte("\r"))
	start = bytes.LastIndexByte(lines, '\n') + 1
	if c.loneCR {
		start += bytes.LastIndexByte(lines[start:], '\r') + 1
	}
	return lines[start:], start
}

// Count returns the number of line endings in text.
func (c Cutter) Count(text []byte) int {
	lines := bytes.Count(text, []byte("\n"))
	if c.loneCR {
		lines += bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}

// Line returns where the line at start ends, and where the next one starts.
func (c Cutter) Line(text string, start int) (end, next int) {
	if c.loneCR {
		end = strings.IndexAny(text[start:], "\r\n")
	} else {
		end = strings.IndexByte(text[start:], '\n')
	}
	if end < 0 {
		end, next = len(text), len(text)
	} else {
		end += start
		next = end + 1
		if text[end] == '\r' && strings.HasPrefix(text[next:], "\n") {
			next++
		}
	}
	if end > start && text[end-1] == '\r' {
		end--
	}
	return end, next
}

// Content returns where the text of the line at block[start:end] begins, or end if it is blank.
// A power cut leaves NUL bytes before it, and files joined with cat keep their byte order marks.
func Content(block string, start, end int) int {
	line := block[start:end]
	if line != "" && line[0] > ' ' && line[0] < utf8.RuneSelf {
		return start
	}
	line = strings.TrimPrefix(strings.TrimLeft(line, "\x00"), format.BOM)
	if strings.TrimLeft(line, " \t\r") == "" {
		return end
	}
	return end - len(line)
}

// Decode appends to rows what parse makes of each line of block that is not blank.
func Decode[T any](c Cutter, block string, rows *format.Rows[T], parse func(line string) (T, error)) {
	valid := utf8.ValidString(block)
	for next, number := 0, int32(0); next < len(block); number++ {
		start, end := next, 0
		end, next = c.Line(block, start)
		start = Content(block, start, end)
		if start == end {
			continue
		}
		span := format.Span{Line: number, Start: int32(start), End: int32(end)}
		if !valid && !utf8.ValidString(block[start:end]) {
			rows.Bad = append(rows.Bad, format.BadRecord{Span: span, Reason: format.NotUTF8})
		} else if record, err := parse(block[start:end]); err != nil {
			rows.Bad = append(rows.Bad, format.BadRecord{Span: span, Reason: err.Error()})
		} else {
			rows.Records, rows.Spans = append(rows.Records, record), append(rows.Spans, span)
		}
	}
}

// Message returns a message as UTF-8, without a byte order mark or a final line ending.
func Message(message string, declared encoding.Encoding) (string, error) {
	if declared != nil || !utf8.ValidString(message) {
		var err error
		if transcoder := format.Transcoder([]byte(message), declared); transcoder != nil {
			message, _, err = transform.String(transcoder, message)
		}
		if err != nil || !utf8.ValidString(message) {
			return "", errNotUTF8
		}
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(message, format.BOM), "\n"), "\r"), nil
}
