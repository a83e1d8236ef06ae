package infer

import (
	"slices"
	"strings"
)

// commentPrefixes are tried in this order. The longer forms of # are for files in which it also
// starts the header, as in VCF, or a value.
var commentPrefixes = []string{"#", "##", "# ", "//", "-- ", "%"}

func commentPrefix(line string) string {
	for _, prefix := range commentPrefixes {
		if strings.HasPrefix(line, prefix) {
			return prefix
		}
	}
	return ""
}

// findComment returns the prefix of the comments in a sample: one that starts no header or row.
func findComment(s sample, d dialect) string {
	for _, prefix := range commentPrefixes {
		if !startsALine(s.head, prefix) && !startsALine(s.tail, prefix) {
			continue
		}
		with := d
		with.comment = prefix
		table := shapeOf(s, with, nil)
		if table.firstLine == 0 {
			continue
		}
		marked := slices.DeleteFunc(slices.Concat(split(s.head, d, table.delimiter, sampleRows), s.lastRows(d, table.delimiter)),
			func(r row) bool { return !strings.HasPrefix(r.Text, prefix) })
		if len(marked) > 0 && !slices.ContainsFunc(marked, func(r row) bool { return table.needs(r, prefix) }) {
			return prefix
		}
	}
	return ""
}

func startsALine(text, prefix string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, "\uFEFF"), prefix) || strings.Contains(text, "\n"+prefix) || strings.Contains(text, "\r"+prefix)
}

// needs reports whether a line with a prefix is the header or a row of the table that the other lines make.
func (s *shape) needs(r row, prefix string) bool {
	const longestName = 3 // in words, and arbitrary
	rest := strings.TrimPrefix(r.Text, prefix)
	spaced := strings.HasSuffix(prefix, " ") || strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, prefix)
	switch {
	case !s.fits(r):
		return false
	case r.Line >= s.firstLine || r.inTail:
		return !s.typed[0] && !spaced
	case r.Line+r.Lines < s.firstLine:
		return s.header == nil && !s.typed[0] && !spaced
	case s.header == nil:
		return !s.typed[0] && !spaced ||
			!slices.ContainsFunc(r.Cells, func(name string) bool { return isValue(name) || len(strings.Fields(name)) > longestName })
	}
	// Among nothing but words, the first row has been taken for the header.
	return !slices.Contains(s.typed, true) && !spaced && s.width > 1
}
