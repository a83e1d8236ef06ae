package infer

import (
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

// sampleRows is how many rows decide the shape of a table.
const sampleRows = 500

// hiveDelimiter is that of Hive's text files, which have no header.
const hiveDelimiter = '\x01'

// delimiters are in order of preference where two fit equally.
const delimiters = string(hiveDelimiter) + "\t;,|"

// A shape is how a CSV file is laid out.
type shape struct {
	file      dataFile
	delimiter byte
	rival     byte     // another that fits as well, or 0
	width     int      // columns
	header    []string // nil if there is none
	firstLine int      // of the header or the first row; 0 if there is neither
	bodyLine  int      // the one after the header
	typed     []bool   // the columns that mostly hold numbers or times
	hasRows   bool
	firstRow  string    // quoted
	titled    bool      // some line above firstLine is neither blank nor a comment
	columns   []*column // of each cell, once the file is read; nil where it has no name

	units     []row // the rows under the header that are not data
	unitCount int   // as skip_after_header counts them
	wordRows  int   // the most that it could count, going by this file alone
	ending    ending
	totals    totals // once the file is read
}

// A row is one that says something.
type row struct {
	csv.Row
	index  int  // among the rows, with those of empty cells
	apart  bool // a blank line or a row of empty cells is above it
	inTail bool // so its line is not known
}

// shapeOf lays out a file. like, if not nil, is the shape of a larger one of the same source.
func shapeOf(sample sample, d dialect, like *shape) *shape {
	s, rows := findDelimiter(sample.head, d, like)
	if len(rows) == 0 {
		return s
	}
	start, hasHeader := s.findStart(rows, like)
	s.firstLine, s.bodyLine = rows[start].Line, rows[start].Line
	s.titled, s.firstRow = rows[start].index > 1, cell.Quote(rows[start].Text)
	body := rows[start:]
	if hasHeader {
		s.header, s.bodyLine = rows[start].Cells, rows[start].Line+rows[start].Lines
		s.width = max(s.width, csv.Filled(s.header))
		body = slices.DeleteFunc(slices.Clone(body[1:]), func(r row) bool { return slices.Equal(r.Cells, s.header) })
	}
	words := leadingWords(body)
	s.typed, s.hasRows = typedColumns(body[words:], s.width), len(body) > 0
	if hasHeader {
		s.units = s.findUnitRows(body)
		s.unitCount = rowsAbove(body, len(s.units), rows[start])
		s.wordRows = rowsAbove(body, words, rows[start])
	}
	last := sample.lastRows(d, s.delimiter)
	s.ending = s.findEnding(slices.DeleteFunc(last, func(r row) bool {
		return !r.inTail && r.index <= rows[start].index+s.unitCount
	}))
	return s
}

// rowsAbove returns the skip_after_header that drops the first n rows of body.
func rowsAbove(body []row, n int, header row) int {
	switch {
	case n == 0:
		return 0
	case n < len(body):
		return body[n].index - header.index - 1
	}
	return body[n-1].index - header.index
}

// findDelimiter returns a shape that has a delimiter and a width, and the first rows as those split them.
func findDelimiter(head string, d dialect, like *shape) (*shape, []row) {
	if like != nil && like.header == nil {
		return &shape{delimiter: like.delimiter, width: like.width}, split(head, d, like.delimiter, sampleRows)
	}
	candidates := delimiters
	if announced := csv.Delimiters(head); len(announced) == 1 {
		candidates = announced
	}
	best, bestShare := &shape{delimiter: ',', width: 1}, 0.0
	for _, delimiter := range []byte(candidates) {
		if strings.IndexByte(head, delimiter) < 0 {
			continue
		}
		switch width, share := commonWidth(split(head, d, delimiter, sampleRows)); {
		case share > bestShare:
			best, bestShare = &shape{delimiter: delimiter, width: width}, share
		case share == bestShare && share > 0:
			best.rival = delimiter
		}
	}
	return best, split(head, d, best.delimiter, sampleRows)
}

// findStart returns the index of the header or, if there is none, of the first row.
func (s *shape) findStart(rows []row, like *shape) (start int, hasHeader bool) {
	if like != nil && like.header != nil {
		start = slices.IndexFunc(rows, func(r row) bool {
			shared := sharedNames(r.Cells, like.header)
			return 2*shared > csv.Filled(r.Cells) && shared >= min(2, csv.Filled(like.header))
		})
		if start >= 0 {
			return start, true
		}
	}
	start = max(0, slices.IndexFunc(rows, func(r row) bool { return !isTitle(r.Cells, s.width) }))
	if next := start + 1; next < len(rows) && s.isWideTitle(rows[start], rows[next]) {
		if body := rows[next+1:]; headsValues(rows[next].Cells, body[leadingWords(body):]) {
			start = next
		}
	}
	hasHeader = isHeader(rows[start].Cells, rows[start+1:])
	if like != nil && like.header == nil || s.delimiter == hiveDelimiter {
		hasHeader = headsValues(rows[start].Cells, rows[start+1:])
	}
	if hasHeader {
		return start, true
	}
	// Without a header to mark the start, only a row that cannot be a record is passed over.
	return max(0, slices.IndexFunc(rows, func(r row) bool { return len(r.Cells) >= s.width || isValue(r.Cells[0]) })), false
}

// isWideTitle reports whether a row as wide as the table is a title all the same. It shows by a blank
// line under it, or by being less like a header than the next, as the first line of a data logger is.
func (s *shape) isWideTitle(title, next row) bool {
	if slices.ContainsFunc(next.Cells, isValue) {
		return false
	}
	namesAll := csv.Filled(next.Cells) == s.width && !slices.Contains(next.Cells[:s.width], "") && repeatedName(next.Cells) == ""
	units := slices.ContainsFunc(next.Cells, func(text string) bool { return len(text) > 1 && unitText.MatchString(text) })
	return next.apart && !units || namesAll && (csv.Filled(title.Cells) > s.width || slices.ContainsFunc(title.Cells, isValue) && !units)
}

// sharedNames counts the cells that are names in header.
func sharedNames(cells, header []string) (shared int) {
	names := map[string]bool{}
	for _, name := range header {
		names[csv.ColumnKey(name)] = name != ""
	}
	for _, text := range cells {
		if names[csv.ColumnKey(text)] {
			shared++
		}
	}
	return shared
}

// name returns that of the column at index i, if it has one.
func (s *shape) name(i int) string {
	if i < len(s.header) {
		return s.header[i]
	}
	return ""
}

// detach copies what the shape has of its sample, so that many shapes take little memory.
func (s *shape) detach() {
	s.header = cloneCells(s.header)
	s.units, s.ending.rows = slices.Clone(s.units), slices.Clone(s.ending.rows)
	for _, rows := range [][]row{s.units, s.ending.rows} {
		for i, r := range rows {
			rows[i].Text, rows[i].Cells = strings.Clone(r.Text), cloneCells(r.Cells)
		}
	}
}

func cloneCells(cells []string) (clones []string) {
	for _, text := range cells {
		clones = append(clones, strings.Clone(text))
	}
	return clones
}

// isWhole reports whether a row is one line of the table's width.
func (s *shape) isWhole(r row) bool { return s.fits(r) && isOneLine(r) }

// isOneLine leaves out a line with an odd quote, which may be the end of a cell.
func isOneLine(r row) bool { return r.Lines == 1 && strings.Count(r.Text, `"`)%2 == 0 }

// fits reports whether a row has the table's width.
func (s *shape) fits(r row) bool { return len(r.Cells) >= s.width && csv.Filled(r.Cells) <= s.width }

// split returns the first rows of text that say something, or all if limit is 0.
func split(text string, d dialect, delimiter byte, limit int) (rows []row) {
	options, plain := d.options(delimiter), d.options(delimiter)
	plain.NoQuote = true
	index, nextLine := 0, 1
	for r := range csv.Split(text, options) {
		index++
		if r.Cells == nil { // it still shows the width
			for unquoted := range csv.Split(r.Text, plain) {
				r.Cells = unquoted.Cells
			}
		}
		if csv.Filled(r.Cells) == 0 {
			continue
		}
		rows = append(rows, row{Row: r, index: index, apart: r.Line > nextLine})
		nextLine = r.Line + r.Lines
		if len(rows) == limit {
			break
		}
	}
	return rows
}

// lastRows returns the rows at the end of a file.
func (s sample) lastRows(d dialect, delimiter byte) []row {
	text := s.tail
	if text == "" {
		text = lastLines(s.head)
	}
	rows := split(text, d, delimiter, 0)
	for i := range rows {
		rows[i].inTail = s.tail != "" || len(text) < len(s.head)
	}
	return rows
}

// typedColumns says which columns mostly hold numbers or times.
func typedColumns(rows []row, width int) []bool {
	const enough = 50 // rows
	lead := make([]int, width)
	for _, r := range rows[:min(len(rows), enough)] {
		for i := 0; i < width && len(r.Cells) >= width; i++ {
			if isValue(r.Cells[i]) {
				lead[i]++
			} else if says(r.Cells[i]) && !isTotals(r.Cells[i]) && !noteText.MatchString(r.Cells[i]) {
				lead[i]--
			}
		}
	}
	typed := make([]bool, width)
	for i := range typed {
		typed[i] = lead[i] > 0
	}
	return typed
}

// commonWidth returns the number of columns in the commonest sort of row with several cells, and the
// share of rows that are of that sort. The share is 0 if the rows do not look like a table.
func commonWidth(rows []row) (width int, share float64) {
	counts, commonest := map[int]int{}, 0
	for _, r := range rows {
		if n := len(r.Cells); n > 1 {
			if counts[n]++; counts[n] >= counts[commonest] {
				commonest = n
			}
		}
	}
	for _, r := range rows {
		if len(r.Cells) == commonest {
			width = max(width, csv.Filled(r.Cells))
		}
	}
	several := 0
	for _, n := range counts {
		several += n
	}
	if commonest == 0 {
		return 1, 0
	}
	// A short table may have more lines of titles above it, or of notes below it, than rows.
	isRow := func(r row) bool { return len(r.Cells) == commonest }
	last := slices.IndexFunc(rows, isRow) + counts[commonest] - 1
	ends := last == len(rows)-1 || rows[last+1].apart && !slices.ContainsFunc(rows[last+1:], isRow)
	if 2*several <= len(rows) && (several < 2 || !ends && !isRow(rows[len(rows)-1])) {
		return 1, 0
	}
	return width, float64(several+counts[commonest]) / float64(2*len(rows))
}

// isTitle reports whether a row is too short, or too empty, to be the header.
func isTitle(cells []string, width int) bool {
	return !isValue(cells[0]) &&
		(len(cells) < width || 2*csv.Filled(cells) <= width || csv.Filled(cells) < width && slices.ContainsFunc(cells, isValue))
}

// isValue reports whether text is a number or a time in any reading.
func isValue(text string) bool {
	if text = csv.WithoutFormula(text); !strings.ContainsAny(text, "0123456789") {
		return false
	}
	for _, mark := range marks[point:] {
		if _, err := (cell.Syntax{DecimalMark: mark}).Float64(text); err == nil {
			return true
		}
	}
	return isTime(text)
}

func isTime(text string) bool {
	return slices.ContainsFunc(timeLayouts, func(layout string) bool {
		_, err := cell.Syntax{}.Timestamp(text, layout)
		return err == nil
	})
}
