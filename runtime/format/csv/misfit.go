package csv

import (
	"slices"
	"strings"
	"unicode"
)

// narrowTable is how many lines of one width make a table that is narrower than the record. It is
// more than the notes above a header usually have.
const narrowTable = 5

// A tableWatch looks at the lines that were not taken for the header, for a sign that the table has
// begun all the same. In a followed file, they could otherwise be titles for ever.
type tableWatch struct {
	begun      bool
	width, run int  // of the latest lines
	named      bool // the first of them has only names
}

func (t *tableWatch) see(b *binding, resemblance int, line string) {
	fields, width := len(b.fields), Filled(b.cells)
	switch {
	case width < min(2, fields):
		t.run = 0
	case len(b.cells) == t.width:
		t.run++
	default:
		t.width = len(b.cells)
		t.run = 1
		t.named = !slices.ContainsFunc(b.cells, isPhrase)
	}
	wide := width >= max(2, fields)
	switch {
	case resemblance > fields, wide && resemblance == fields: // it names half of the columns
	case wide && !slices.ContainsFunc(b.cells[:width], isPhrase):
	case wide && t.run >= 2, t.run >= narrowTable:
	case t.run == 2 && t.named && width > 1 && startsWithDigit(b.cells[0]): // a header, and a row under it
	case width == 1 && hidesNames(line, b.fields), strings.Contains(line, "\x00"):
	default:
		return
	}
	t.begun = true
}

// isPhrase reports whether a cell is more like part of a title than like a column's name.
func isPhrase(text string) bool {
	return text == "" || startsWithDigit(text) || strings.ContainsFunc(text, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// hidesNames reports whether a line would be the header with some other delimiter.
func hidesNames(line string, fields []Field) bool {
	if len(fields) < 2 || strings.Count(line, `"`)%2 == 1 {
		return false
	}
	keys := ColumnKey(line)
	return !slices.ContainsFunc(fields, func(f Field) bool { return !strings.Contains(keys, ColumnKey(f.Column)) })
}
