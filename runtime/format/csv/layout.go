package csv

import (
	"fmt"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
)

// A layout is what the start of one file says about its rows.
type layout struct {
	*source
	lex.Dialect
	syntax cell.Syntax

	// These count separators in the index, where a delimiter has one for each of its bytes.
	columns []int // before each field's cell
	named   int   // to the end of the last column with a name
	width   int   // to the end of the row
	// widthFrom names what set the width.
	widthFrom string
	// looseEnd lets a row have any number of empty cells after the named ones. A delimiter that
	// should have been quoted looks just the same if the last column may be empty.
	looseEnd bool
	// sparse is set if every cell of a record may be empty.
	sparse bool

	// guessed is set if no delimiter suited the first row of a file with no header.
	guessed bool
	// plain reads the same file with quotes as ordinary characters.
	plain *layout

	titles   titles
	header   *header // nil if there is none
	firstRow string  // the text of the row under it

	// These go by the bytes of a window, in which some are masked.
	mayStartOdd  [256]bool // the first bytes of lines that may say nothing, or have a lead
	mayStartNull [256]bool // the first bytes of NullValues
}

// newLayout takes the number of trailing delimiters from the first row: some programs end every
// row with one but not the header, and some do the reverse.
func (s *source) newLayout(first row, columns []int, named, width int) *layout {
	named = max(named, slices.Max(columns)+1)
	l := &layout{
		source: s, Dialect: first.Dialect, widthFrom: "the header",
		syntax: cell.Syntax{DecimalMark: s.DecimalMark, Delimiter: first.Comma[0], Zone: s.Zone, RepeatedHour: s.RepeatedHour},
		sparse: !slices.ContainsFunc(s.fields, func(f Field) bool { return !f.mayBeEmpty() }),
	}
	if s.NoHeader {
		l.widthFrom = "the record"
	}
	if n := len(first.cells); n != width && n >= named && Filled(first.cells) <= named {
		width, l.widthFrom = n, "the first row"
	}
	l.named, l.width = l.separators(named), l.separators(width)
	for _, column := range columns {
		l.columns = append(l.columns, max(column*len(l.Comma), absent))
	}
	if last := slices.Index(columns, named-1); last >= 0 {
		l.looseEnd = !s.fields[last].mayBeEmpty()
	}
	for c := range l.mayStartOdd {
		l.mayStartOdd[c] = lex.MayStartSpace[c] != 0
	}
	for _, start := range []string{`"`, lex.CtrlZ, "`", "\x00", format.BOM, l.Comma, s.Comment} {
		if start != "" {
			l.mayStartOdd[start[0]] = true
		}
	}
	for _, null := range s.NullValues {
		if null != "" {
			l.mayStartNull[null[0]] = true
		}
	}
	l.plain = new(*l)
	l.plain.PlainQuotes = true
	l.plain.plain = l.plain
	l.expectMasks()
	l.plain.expectMasks()
	return l
}

func (l *layout) expectMasks() {
	if l.Backslash || l.PlainQuotes {
		l.mayStartOdd[l.Filler()], l.mayStartNull[l.Filler()] = true, true
	}
}

func (l *layout) decodes(line string) bool { return l.tryDecode(l, line) }

// separators returns how many entries of the index a row of so many cells has, and cells the reverse.
func (l *layout) separators(cells int) int { return (cells-1)*len(l.Comma) + 1 }

func (l *layout) cells(separators int) int { return (separators-1)/len(l.Comma) + 1 }

func (l *layout) wrongWidth(separators int) string {
	cells, width := l.cells(separators), l.cells(l.width)
	noun, advice := "cells", ""
	if cells == 1 {
		noun = "cell"
	}
	if cells > width {
		advice = fmt.Sprintf("; a cell that holds %q must be in quotes", l.Comma)
	}
	return fmt.Sprintf("the row has %d %s, but %s has %d%s", cells, noun, l.widthFrom, width, advice)
}

// columnName is how a message refers to the cell after so many separators.
func (l *layout) columnName(column int) string {
	if field := slices.Index(l.columns, column); field >= 0 {
		return fmt.Sprintf("column %q", l.fields[field].Column)
	}
	return fmt.Sprintf("cell %d", l.cells(column+1))
}
