package infer

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

// maxTotalsRows is how many of a file's last rows may be one of totals and others such as an average.
const maxTotalsRows = 4

const totalsWords = `(grand |sub)?totals?|sum|summe|gesamt|totaal|totale|итого|合计|总计|合計`

var (
	totalsText   = regexp.MustCompile(`(?i)^(` + totalsWords + `):?$`)
	mentionsText = regexp.MustCompile(`(?i)(^|\PL)(` + totalsWords + `)($|\PL)`)
)

// totals are the last rows of a file that have the form of data, but may sum it up.
type totals struct {
	rows []row // the first has the sums
	sure bool
}

// isTotals reports whether text labels a row of totals. It is asked of every cell of text, so most
// must be spared the regular expression.
func isTotals(text string) bool {
	return text != "" && len(text) <= len("grand totals:") &&
		(text[0] >= utf8.RuneSelf || strings.IndexByte("gGsStT", text[0]) >= 0) && totalsText.MatchString(text)
}

// findTotals judges the rows above a footer of so many lines, once the file has been read. A label
// alone may be a name, such as Total Recall, and a sum alone may be chance.
func (s *shape) findTotals(footer int) (found totals) {
	rows := s.ending.dataRows(footer)
	for start := len(rows) - 1; start >= 0 && s.isWhole(rows[start]); start-- {
		const rounding, exact = 0.01, 1e-9
		last, cells := rows[start:], rows[start].Cells
		named, mentioned := isTotals(label(cells)), slices.ContainsFunc(cells, mentionsText.MatchString)
		summary := summaryText.MatchString(cells[0])
		switch {
		case named && (s.addsUp(last, 1, rounding) || s.leavesGap(last)),
			mentioned && s.addsUp(last, 2, rounding),
			(summary || !says(cells[0])) && s.addsUp(last, 3, exact):
			found = totals{rows: last, sure: true}
		case found.rows == nil && (mentioned || s.addsUp(last, 2, exact)):
			found = totals{rows: last}
		}
		if !summary && !mentioned {
			break
		}
	}
	return found
}

// addsUp reports whether the first of a file's last rows holds the sum of a column, over at least so
// many values. The first column is left out, as it often counts 1, 2, 3.
func (s *shape) addsUp(last []row, least int, tolerance float64) bool {
	for i, c := range s.columns {
		if c == nil || i == 0 {
			continue
		}
		for mark := point; mark <= comma; mark++ {
			above, total := c.sums[mark], 0.0
			for _, r := range slices.Backward(last) {
				var err error
				if total, err = (cell.Syntax{DecimalMark: marks[mark]}).Float64(csv.WithoutFormula(r.Cells[i])); err == nil {
					above = sum{above.value - total, above.terms - 1}
				}
			}
			if c.numbers[mark].float && above.terms >= least && math.Abs(total-above.value) < tolerance*math.Abs(total) {
				return true
			}
		}
	}
	return false
}

// leavesGap reports whether the first of a file's last rows has no value where the others have one.
func (s *shape) leavesGap(last []row) bool {
	for i, c := range s.columns {
		text := last[0].Cells[i]
		if c != nil && text == "" && c.emptyInFile <= len(last) || s.typed[i] && says(text) && !isValue(text) {
			return true
		}
	}
	return false
}

// dropTotals adds the totals to the footer, if some file surely has them and the others have as many
// rows that may be. It reports whether it did.
func (t *table) dropTotals() bool {
	i := slices.IndexFunc(t.shapes, func(s *shape) bool { return s.totals.sure })
	if i < 0 {
		return false
	}
	sure := t.shapes[i]
	if slices.ContainsFunc(t.shapes, func(s *shape) bool { return s.hasRows && len(s.totals.rows) != len(sure.totals.rows) }) {
		return false
	}
	sure.ending.footer, t.footer = t.footer.ending.footer+len(sure.totals.rows), sure
	return true
}

// noteTotals points to rows that may be totals, and are read as data. A source refuses a last row
// that starts with Total unless skip_footer is set.
func (r *reading) noteTotals(t *table) error {
	var doubt string
	for _, s := range t.shapes {
		rows := s.totals.rows
		if len(rows) == 0 {
			continue
		}
		if r.source.SkipFooter == nil && isTotals(label(rows[len(rows)-1].Cells)) {
			if s.totals.sure {
				other := t.shapes[slices.IndexFunc(t.shapes, func(o *shape) bool { return o.hasRows && len(o.totals.rows) != len(rows) })]
				return mismatch(s.file, "ends with a footer of "+count(len(rows), "line"), other.file, "has data there")
			}
			r.source.SkipFooter = new(0)
			r.why["skip_footer"] = "a last row that starts with a word such as Total is data"
		}
		if doubt == "" {
			doubt = fmt.Sprintf("%s is read as data, but may hold totals. If it does, set skip_footer: %d",
				r.quoteRow(s.file, rows[0]), t.footer.ending.footer+len(rows))
		}
	}
	if doubt != "" {
		r.sourceNotes = append(r.sourceNotes, doubt)
	}
	return nil
}

// quoteRow shows a row in a comment.
func (r *reading) quoteRow(f dataFile, shown row) string {
	if len(r.files) == 1 {
		return cell.Quote(shown.Text)
	}
	return fmt.Sprintf("%s in %q", cell.Quote(shown.Text), f.name)
}
