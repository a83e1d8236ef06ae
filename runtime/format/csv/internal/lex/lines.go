package lex

import (
	"math/bits"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// CtrlZ is the mark that DOS puts at the end of a file.
const CtrlZ = "\x1A"

// IsBreak reports whether c is a CR or an LF.
func IsBreak(c byte) bool { return c == '\n' || c == '\r' }

func breaksIn(word uint64) uint64 {
	return swar.ZeroBytes(word^'\n'*swar.Ones) | swar.ZeroBytes(word^'\r'*swar.Ones)
}

// NextBreak returns the index of the first CR or LF at or after from, or len(text).
func NextBreak(text string, from int) int {
	for at := swar.CursorAtString(text); from+8 <= len(text); from += 8 {
		if found := breaksIn(at.Word(from)); found != 0 {
			return from + bits.TrailingZeros64(found)/8
		}
	}
	for from < len(text) && !IsBreak(text[from]) {
		from++
	}
	return from
}

// LastBreak returns the index of the last CR or LF, or -1.
func LastBreak(text string) int {
	end := len(text)
	for at := swar.CursorAtString(text); end >= 8 && breaksIn(at.Word(end-8)) == 0; {
		end -= 8
	}
	for end > 0 && !IsBreak(text[end-1]) {
		end--
	}
	return end - 1
}

// EndsLine reports whether text[i] is a CR or LF that is not data, were it outside quotes.
func (d Dialect) EndsLine(text string, i int) bool {
	if !d.BackslashUnquoted || !IsBreak(text[i]) {
		return IsBreak(text[i])
	}
	if text[i] == '\n' && i > 0 && text[i-1] == '\r' {
		i--
	}
	lone := text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n")
	return !d.isEscaped(text, i) && (!lone || !d.KeepsCR)
}

// Line returns where the line at start ends, quotes or no quotes, and where the next one starts.
// It is not whole if more text could change that.
func (d Dialect) Line(text string, start int, atEOF bool) (end, next int, whole bool) {
	end = NextBreak(text, start)
	for end < len(text) && !d.EndsLine(text, end) {
		end = NextBreak(text, end+1)
	}
	switch rest := text[end:]; {
	case rest == "" || rest == "\r":
		return end, len(text), atEOF
	case strings.HasPrefix(rest, "\r\n"):
		return end, end + 2, true
	}
	return end, end + 1, true
}

// PlainLine is [Dialect.Line] for text that is not CSV, such as a comment.
func PlainLine(text string, start int, atEOF bool) (end, next int, whole bool) {
	return Dialect{}.Line(text, start, atEOF)
}

// LineStart returns where the line that holds text[at] starts, or from if that is later.
func (d Dialect) LineStart(text string, from, at int) int {
	for {
		i := from + LastBreak(text[from:at])
		if i < from || d.EndsLine(text, i) {
			return i + 1
		}
		at = i
	}
}

// Lead measures what is no part of a line though it starts it: the NUL bytes that a power cut
// leaves, and the byte order mark or the last Ctrl-Z of a file that was joined to another.
func Lead(line string) int {
	for n := 0; ; {
		switch {
		case n < len(line) && (line[n] == 0 || line[n] == CtrlZ[0]):
			n++
		case strings.HasPrefix(line[n:], format.BOM):
			n += len(format.BOM)
		default:
			return n
		}
	}
}

// WithoutLead drops what joining two files leaves between them from the end of text.
func WithoutLead(text string) string {
	return strings.TrimRight(strings.TrimSuffix(text, format.BOM), CtrlZ)
}

// CountLines counts the line endings in text.
func CountLines(text string) int {
	n := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		n += returns - strings.Count(text, "\r\n")
	}
	return n
}

// ExtentOf measures text.
func ExtentOf(text string) format.Extent {
	return format.Extent{Bytes: len(text), Lines: CountLines(text)}
}
