package infer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

// maxUnitRows is the most rows under a header that are taken for units or notes.
const maxUnitRows = 4

var (
	unitText = regexp.MustCompile(`^[(\[].*[)\]]$|^[^ ]*[/%°µ²³$€£^][^ ]*$|^[kmcµnhMG]?(g|m|s|l|L|A|V|W|Wh|Pa|Hz|J|N|B|bar|mol)[23]?$|` +
		`^(?i:deg ?[CF]?|degrees?|sec|seconds|min|minutes|hours|days|years|ppm|ppb|rpm|psi|mph|ft|lbs?|pcs|percent|usd|eur|gbp|cny|utc)$|^[CFK]$`)
	ruleText = regexp.MustCompile(`^:?[-=+]{3,}:?$`)

	summaryText = regexp.MustCompile(`(?i)^(mean|average|avg|median|min|max|count|rows|records|trailer|trl|footer|eof|end|all)\b|\btotal`)
	noteText    = regexp.MustCompile(`(?i)^[*=_~-]{3}|^\*+ |©|^\(?\d+ (rows?|records?|lines?|items?)\b|^(end of|eof$|end$|page \d|copyright|confidential|disclaimer)|` +
		`^(totals?|sources?|notes?|rows?|records?|count)\b.*:|\b(generated|exported|printed|downloaded|created|updated) ?(:|on\b|at\b|by\b|from\b|\d)`)
)

// findUnitRows returns the rows at the top of body that tell of the columns, and are not data.
func (s *shape) findUnitRows(body []row) (units []row) {
	for _, r := range body[:leadingWords(body)] {
		if !s.isUnitRow(r, len(units) > 0) {
			break
		}
		units = append(units, r)
	}
	return units
}

// leadingWords counts the rows at the top of body that have no number or time.
func leadingWords(body []row) (n int) {
	for n < min(len(body), maxUnitRows) && !slices.ContainsFunc(body[n].Cells, isValue) {
		n++
	}
	return n
}

// isUnitRow judges a row of words. One word above numbers may be a value that is missing, such as
// "unknown", so it takes more than that.
func (s *shape) isUnitRow(r row, underAnother bool) bool {
	words, units, names, rules := map[string]bool{}, 0, 0, 0
	for i, text := range r.Cells[:min(len(r.Cells), s.width)] {
		switch {
		case ruleText.MatchString(text):
			rules++
		case !says(text):
		case s.typed[i] && unitText.MatchString(text):
			units++
		case s.typed[i]:
			words[text] = true
		case !unitText.MatchString(text):
			names++
		}
	}
	return rules > 0 && len(words)+units+names == 0 || units > 0 || len(words) > 1 ||
		len(words) == 1 && names == 0 && (underAnother || len(r.Cells) > 1 && !says(r.Cells[0]))
}

// An ending is the last rows of a file.
type ending struct {
	rows   []row
	odd    int // how many of them, from the last up, are not plainly data
	footer int // how many of those are not data
}

// dataRows returns the last few rows above a footer of so many lines.
func (e ending) dataRows(footer int) []row {
	end := max(0, len(e.rows)-footer)
	return e.rows[max(0, end-maxTotalsRows):end]
}

func (s *shape) findEnding(last []row) ending {
	start := len(last)
	for start > 0 && s.mayBeFooter(last[start-1]) && (start < 2 || !strings.HasSuffix(last[start-2].Text, `\`)) {
		start--
	}
	e := ending{rows: last[max(0, start-maxTotalsRows):], odd: len(last) - start}
	// A blank line sets a footer apart, unless the rows have them too.
	spaced := start > 0 && last[start-1].apart
	for i, r := range last[start:] {
		if s.startsFooter(r, r.apart && !spaced) {
			e.footer = e.odd - i
			break
		}
	}
	// Only its numbers can tell whether a last row is totals, or about a firm of that name.
	if e.footer == 1 {
		if r := last[len(last)-1]; s.fits(r) && !s.typed[0] && !r.apart && isTotals(r.Cells[0]) {
			e.footer = 0
		}
	}
	return e
}

// mayBeFooter reports whether a row is unlike data.
func (s *shape) mayBeFooter(r row) bool {
	return isOneLine(r) &&
		(!s.fits(r) || isTotals(label(r.Cells)) || s.typed[0] && isWords(r.Cells[0]) || csv.Filled(r.Cells) == 1 && s.width > 1)
}

// startsFooter tells a footer from a last row that is cut short or broken, which must not be dropped.
func (s *shape) startsFooter(r row, apart bool) bool {
	first := r.Cells[0]
	switch {
	case isTotals(label(r.Cells)):
		return true
	case s.typed[0] && isWords(first):
		return apart || 2*csv.Filled(r.Cells) <= s.width || summaryText.MatchString(first) || noteText.MatchString(first)
	case s.typed[0]:
		return false
	}
	return noteText.MatchString(first) || apart && (!s.fits(r) || strings.Contains(first, " "))
}

// label returns the first cell that is not empty.
func label(cells []string) string {
	return cells[max(0, slices.IndexFunc(cells, func(text string) bool { return text != "" }))]
}

// isWords reports whether text is no value, code or stump of one.
func isWords(text string) bool {
	if !says(text) || isValue(text) {
		return false
	}
	return !strings.ContainsFunc(text, unicode.IsDigit) || noteText.MatchString(text) ||
		strings.Contains(text, " ") && !unicode.IsDigit(rune(text[0]))
}

func says(text string) bool { return text != "" && !cell.LooksNull(text) }
