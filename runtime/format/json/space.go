package json

import (
	"strings"
	"unsafe"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

// view is valid only while text stays as it is.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// bytesOf must not be written to.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || isLineEnd(c) }

func hasLineEnd(text string) bool {
	return strings.IndexByte(text, '\n') >= 0 || strings.IndexByte(text, '\r') >= 0
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// trimSpace returns the offset of the end of text, less the space there.
func trimSpace(text string) int {
	end := len(text)
	for end > 0 && isSpace(text[end-1]) {
		end--
	}
	return end
}

// skipGap passes what may stand between records: space, the NUL bytes that a power cut leaves, and
// the byte order marks of files joined with cat.
func skipGap(text string, i int) int {
	for i < len(text) {
		switch c := text[i]; {
		case c == 0 || isSpace(c):
			i++
		case c == format.BOM[0] && strings.HasPrefix(text[i:], format.BOM):
			i += len(format.BOM)
		default:
			return i
		}
	}
	return i
}

// A comment is the prefix of the lines to skip, if any.
type comment string

// starts reports whether line is a comment.
func (c comment) starts(line string) bool {
	return c != "" && strings.HasPrefix(line[skipGap(line, 0):], string(c))
}

// erase returns text with spaces in place of its comments, so that offsets stay as they are. No
// string spans lines, so none can hide one. Unless text is all there is, the result stops short of
// what may yet become a comment or a byte order mark.
func (c comment) erase(text string, startsLine, atEOF bool) string {
	if !atEOF {
		text = strings.TrimSuffix(strings.TrimSuffix(text, format.BOM[:2]), format.BOM[:1])
	}
	if c == "" {
		return text
	}
	var erased []byte
	for start := 0; start < len(text); startsLine = true {
		line := text[start:]
		if n := strings.IndexAny(line, "\r\n"); n >= 0 {
			line = line[:n]
		}
		unsure := !atEOF && start+len(line) == len(text) && strings.HasPrefix(string(c), line[skipGap(line, 0):])
		if startsLine && (unsure || c.starts(line)) {
			if erased == nil {
				erased = []byte(text)
			}
			for i := range len(line) {
				erased[start+i] = ' '
			}
		}
		start += len(line) + 1
	}
	if erased == nil {
		return text
	}
	return view(erased)
}
