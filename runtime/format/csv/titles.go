package csv

import (
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

const otherTitles = "the header is repeated here or just below, as in files joined with cat, but not under the same lines as at the top of the file, " +
	"so titles cannot be told from rows; read the files one by one, with a glob"

// titles are what stands above a file's header. Where files were joined, the like stands above each copy.
type titles struct {
	text      string   // empty if there are none, or too many to keep
	lines     []string // the last of those that say something
	commented bool
	decode    bool // one of lines would pass for a record
}

func (l *layout) newTitles(above string) (t titles) {
	above = lex.WithoutLead(above)
	first := len(above)
	for at := 0; at < len(above); {
		at += lex.Lead(above[at:])
		end, next, _ := lex.PlainLine(above, at, true)
		switch line := above[at:end]; {
		case l.isComment(line):
			t.commented = true
			first = min(first, at)
		case !l.saysNothing(line):
			t.lines = append(t.lines, line)
			first = min(first, at)
		}
		at = next
	}
	if len(t.lines) <= maxTitleLines && len(above) <= maxLookahead {
		t.text = strings.Clone(above[first:])
	}
	t.lines = slices.Clone(t.lines[max(0, len(t.lines)-maxTitleLines):])
	for i, line := range t.lines {
		t.lines[i] = strings.Clone(line)
	}
	t.decode = slices.ContainsFunc(t.lines, l.isRecord)
	return t
}

// count returns how many lines that say something may be titles. A comment does once it is glued to a row.
func (t *titles) count() int { return len(t.lines) + swar.Bit(t.commented) }

// mayBeTitle reports whether a line is like one of the titles, or like a row with one glued to it.
func (l *layout) mayBeTitle(line string) bool {
	switch {
	case l.titles.commented && strings.Contains(line, l.Comment):
		return true
	case len(l.titles.lines) == 0:
		return false
	case strings.Contains(line, format.BOM), !l.isRecord(line):
		return true
	}
	return slices.ContainsFunc(l.titles.lines, func(title string) bool {
		return strings.HasSuffix(line, title) || l.FirstText(line) == l.FirstText(title)
	})
}

// lastTitles returns where the lines at the end of text start that may stand above a header, and
// whether any of them says something.
func (l *layout) lastTitles(text string) (start int, found bool) {
	start = len(text)
	for end, left := len(text), l.titles.count(); end > 0; {
		from := lex.LastBreak(text[:end]) + 1
		switch line := text[from:end]; {
		case line == "":
		case l.saysNothing(line):
			start = from
		case left > 0 && l.mayBeTitle(line[lex.Lead(line):]):
			start = from
			found = true
			left--
		default:
			return start, found
		}
		end = from - 1
	}
	return start, found
}

// titlesAbove returns where the titles of a repeated header start in the text above it. They are not
// clear unless they are a copy of the first ones, or are plainly absent.
func (l *layout) titlesAbove(text string) (start int, isClear bool) {
	if before, same := strings.CutSuffix(text, l.titles.text); same && l.titles.text != "" {
		return len(lex.WithoutLead(before)), true
	}
	if start, found := l.lastTitles(text); found || l.titles.decode {
		return start, false
	}
	return len(text), true
}

// withoutTitles holds back the whole lines at the end of text that a header may yet follow as titles.
func (l *layout) withoutTitles(text string) string {
	whole := text[:lex.LastBreak(text)+1]
	if start, _ := l.lastTitles(whole); start < len(whole) {
		return text[:start]
	}
	return text
}
