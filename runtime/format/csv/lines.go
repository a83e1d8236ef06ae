package csv

import (
	"math/bits"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

// ctrlZ is the mark that DOS puts at the end of a file.
const ctrlZ = "\x1A"

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

func breaksIn(word uint64) uint64 { return zeroBytes(word^'\n'*ones) | zeroBytes(word^'\r'*ones) }

// nextBreak returns the index of the first CR or LF at or after from, or len(text).
func nextBreak(text string, from int) int {
	for at := cursorAtString(text); from+8 <= len(text); from += 8 {
		if found := breaksIn(at.word(from)); found != 0 {
			return from + bits.TrailingZeros64(found)/8
		}
	}
	for from < len(text) && !isBreak(text[from]) {
		from++
	}
	return from
}

// lastBreak returns the index of the last CR or LF, or -1.
func lastBreak(text string) int {
	end := len(text)
	for at := cursorAtString(text); end >= 8 && breaksIn(at.word(end-8)) == 0; {
		end -= 8
	}
	for end > 0 && !isBreak(text[end-1]) {
		end--
	}
	return end - 1
}

// endsLine reports whether text[i] is a CR or LF that is not data, were it outside quotes.
func (d dialect) endsLine(text string, i int) bool {
	if !d.escapeUnquoted || !isBreak(text[i]) {
		return isBreak(text[i])
	}
	if text[i] == '\n' && i > 0 && text[i-1] == '\r' {
		i--
	}
	lone := text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n")
	return !d.isEscaped(text, i) && (!lone || !d.keepsCR)
}

// line returns where the line at start ends, quotes or no quotes, and where the next one starts.
// It is not whole if more text could change that.
func (d dialect) line(text string, start int, atEOF bool) (end, next int, whole bool) {
	end = nextBreak(text, start)
	for end < len(text) && !d.endsLine(text, end) {
		end = nextBreak(text, end+1)
	}
	switch rest := text[end:]; {
	case rest == "" || rest == "\r":
		return end, len(text), atEOF
	case strings.HasPrefix(rest, "\r\n"):
		return end, end + 2, true
	}
	return end, end + 1, true
}

// plainLine is [dialect.line] for text that is not CSV, such as a comment.
func plainLine(text string, start int, atEOF bool) (end, next int, whole bool) {
	return dialect{}.line(text, start, atEOF)
}

// lineStart returns where the line that holds text[at] starts, or from if that is later.
func (d dialect) lineStart(text string, from, at int) int {
	for {
		i := from + lastBreak(text[from:at])
		if i < from || d.endsLine(text, i) {
			return i + 1
		}
		at = i
	}
}

// lead measures what is no part of a line though it starts it: the NUL bytes that a power cut
// leaves, and the byte order mark or the last Ctrl-Z of a file that was joined to another.
func lead(line string) int {
	for n := 0; ; {
		switch {
		case n < len(line) && (line[n] == 0 || line[n] == ctrlZ[0]):
			n++
		case strings.HasPrefix(line[n:], format.BOM):
			n += len(format.BOM)
		default:
			return n
		}
	}
}

// withoutLead drops what joining two files leaves between them from the end of text.
func withoutLead(text string) string {
	return strings.TrimRight(strings.TrimSuffix(text, format.BOM), ctrlZ)
}

func (s *source) isComment(line string) bool {
	return s.Comment != "" && strings.HasPrefix(line, s.Comment)
}

// isBlank reports whether a line has only spaces, the mark that DOS or PostgreSQL puts at the end of
// a file, or a fence that was copied out of Markdown with the table.
func (s *source) isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line == ctrlZ || line == "```" || s.escapesUnquoted() && line == `\.`
}

// countLines counts the line endings in text.
func countLines(text string) int {
	n := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		n += returns - strings.Count(text, "\r\n")
	}
	return n
}

func extentOf(text string) format.Extent {
	return format.Extent{Bytes: len(text), Lines: countLines(text)}
}
