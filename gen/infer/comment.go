package infer

import (
	"slices"
	"strings"
)

// commentPrefixes are tried in this order. The longer forms of # are for files in which it also
// starts the header, as in VCF, or a value.
var commentPrefixes = []string{"#", "##", "# ", "//", "-- ", "%"}

// comments is what samples show of each prefix.
type comments struct {
	seen   map[string]bool
	needed map[string]bool // it starts a header or a row
}

func (c comments) add(s sample) {
	d := dialect{escape: s.null && !s.other}
	for _, prefix := range commentPrefixes {
		if c.needed[prefix] || !startsALine(s.head, prefix) && !startsALine(s.tail, prefix) {
			continue
		}
		table := shapeOf(s, dialect{comment: prefix, escape: d.escape}, nil)
		for _, r := range slices.Concat(split(s.head, d, table.delimiter, sampleRows), s.lastRows(d, table.delimiter)) {
			if strings.HasPrefix(r.Text, prefix) {
				c.seen[prefix] = true
				c.needed[prefix] = c.needed[prefix] || table.firstLine == 0 || table.needs(r, prefix)
			}
		}
	}
}

// prefix returns that of the comments in the samples, if they have any.
func (c comments) prefix() string {
	return c.firstPrefix(func(prefix string) bool { return c.seen[prefix] })
}

// prefixOf returns that of a line which may be a comment.
func (c comments) prefixOf(line string) string {
	return c.firstPrefix(func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

func (c comments) firstPrefix(fits func(prefix string) bool) string {
	for _, prefix := range commentPrefixes {
		if fits(prefix) && !c.needed[prefix] {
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
