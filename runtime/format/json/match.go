package json

import "strings"

// An outcome is what was found where a value should be.
type outcome uint8

const (
	whole   outcome = iota
	partial         // more text may complete it
	broken
)

// matchValue finds the end of the value at i by its brackets and quotes, or the place where they go
// wrong. That is all that reading does on one goroutine; the scanner checks the rest, in parallel.
func matchValue(text string, i int, atEOF bool) (end int, found outcome) {
	switch {
	case i == len(text):
		end, found = i, partial
	case text[i] == '{' || text[i] == '[':
		end, found = matchBrackets(text, i)
	case text[i] == '"':
		end, found = matchQuote(text, i+1)
	default:
		end, found = matchWord(text, i)
	}
	if found == partial && atEOF {
		found = broken
	}
	return end, found
}

var structural = [256]bool{'"': true, '{': true, '}': true, '[': true, ']': true}

func matchBrackets(text string, start int) (end int, found outcome) {
	closers := append(make([]byte, 0, 32), text[start]+2) // in ASCII each is two past its opener
	for i := start + 1; i < len(text); i++ {
		c := text[i]
		if !structural[c] {
			continue
		}
		switch innermost := closers[len(closers)-1]; c {
		case '"':
			i, found = matchQuote(text, i+1)
			if found != whole {
				return i, found
			}
			// If a quote is missing, this is the inside of a string, and brackets no longer tell.
			if i < len(text) && text[i] != ':' && text[i] != ',' && text[i] != innermost && !isSpace(text[i]) {
				return i, broken
			}
			i--
		case '{', '[':
			before := text[trimSpace(text[:i])-1]
			if innermost == '}' && before != ':' || innermost == ']' && before != ',' && before != '[' {
				return i, broken
			}
			closers = append(closers, c+2)
		case innermost:
			closers = closers[:len(closers)-1]
			if len(closers) == 0 {
				return i + 1, whole
			}
		default:
			return i, broken
		}
	}
	return len(text), partial
}

// matchQuote passes a string from just inside its opening quote.
func matchQuote(text string, i int) (end int, found outcome) {
	for ; ; i++ {
		i = nextSpecial(text, i)
		switch {
		case i == len(text):
			return i, partial
		case text[i] == '"':
			return i + 1, whole
		case isLineEnd(text[i]):
			return i, broken
		case text[i] == '\\' && i+1 < len(text) && !isLineEnd(text[i+1]):
			i++
		}
	}
}

func matchWord(text string, start int) (end int, found outcome) {
	switch n := strings.IndexAny(text[start:], " \t\r\n,\"{}[]"); n {
	case -1:
		return len(text), partial
	case 0:
		return start, broken
	default:
		return start + n, whole
	}
}

// opensArray tells the bracket at start, whose content begins at first, from that of a line of a
// log, such as "[INFO] ready".
func opensArray(text string, start, first int) bool {
	return first == len(text) || text[first] == '{' || text[first] == ']' || hasLineEnd(text[start:first])
}
