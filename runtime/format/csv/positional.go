package csv

import (
	"fmt"
	"slices"
	"strings"
)

// decidingRows is how many rows may settle which of two delimiters a file with no header has.
const decidingRows = 100

// hiveDelimiter is never taken unasked, but a row that it fits is not left to a comma in one of its cells.
const hiveDelimiter = "\x01"

// A candidate is a reading of a file with no header by one delimiter.
type candidate struct {
	*layout
	latest row
}

// positional lays out a file with no header, whose delimiter is the one that suits its first row.
func (p *preamble) positional(start int) (*layout, error) {
	columns := make([]int, len(p.fields))
	for i := range columns {
		columns[i] = i
	}
	var fitting []*candidate
	var best *candidate
	var bestCells int
	for d := range p.dialects {
		first := p.firstRow(start, d, len(columns))
		c := &candidate{p.newLayout(first, columns, len(columns), len(columns)), first}
		if len(columns) == 1 {
			return c.layout, nil
		}
		if len(first.cells) == c.cells(c.width) {
			fitting = append(fitting, c)
		}
		// Quotes are left out of this count, as they may be what is wrong with the row.
		if cells := strings.Count(first.text, d.Comma); best == nil || cells > bestCells {
			best, bestCells = c, cells
		}
	}
	hive := best.Dialect
	hive.Comma = hiveDelimiter
	switch {
	case p.Delimiter == 0 && hive.CountCells(best.latest.text) == len(columns):
		return nil, p.refuseDelimiter(best.latest.start, "the cells are divided by the byte 01, as Hive writes them; set `delimiter: \"\\x01\"`")
	case len(fitting) == 0:
		best.guessed = len(p.delimiters) > 1
		return best.layout, nil
	}
	return p.chooseDelimiter(fitting)
}

// chooseDelimiter reads on until a row suits only one of the candidates.
func (p *preamble) chooseDelimiter(all []*candidate) (*layout, error) {
	start := all[0].latest.start
	for range decidingRows {
		all = prefer(all, func(c *candidate) bool { return c.hasWidth(c.latest.text) })
		all = prefer(all, func(c *candidate) bool { return len(all) > 1 && c.decodes(c.latest.text) })
		if len(all) == 1 || p.starved {
			return all[0].layout, nil
		}
		for _, c := range all {
			c.latest = p.firstRow(c.latest.end, c.Dialect, len(p.fields))
		}
		if slices.ContainsFunc(all, func(c *candidate) bool { return c.latest.text == "" }) {
			break
		}
	}
	return nil, p.refuseDelimiter(start, fmt.Sprintf("both %q and %q divide the first rows into %d cells; set `delimiter`",
		all[0].Comma, all[1].Comma, len(p.fields)))
}

// prefer returns the candidates that pass a test, or all if none does.
func prefer(all []*candidate, passes func(*candidate) bool) []*candidate {
	if passed := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return !passes(c) }); len(passed) > 0 {
		return passed
	}
	return all
}

func (p *preamble) refuseDelimiter(offset int, reason string) error {
	p.table.begun = true // a followed file is told at once, and does not wait for a row that settles it
	return p.errorAt(offset, reason)
}
