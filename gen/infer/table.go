package infer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

// A table is what the CSV files hold, read in one dialect.
type table struct {
	dialect
	shapes []*shape // of the files that have any rows
	first  *shape   // of the largest
	units  *shape   // of the file with the most rows of units
	footer *shape   // of the file with the longest footer

	positional bool // columns are read by position
	columns    []*column
	byName     map[string]*column
	unnamed    []int // the places of columns that are not read, from 1
}

func (r *reading) readTable(ctx context.Context, d dialect, largest dataFile, s sample) (*table, error) {
	t := &table{dialect: d, first: shapeOf(s, d, nil)}
	t.first.file, t.units, t.footer = largest, t.first, t.first
	if err := r.findShapes(ctx, t); err != nil {
		return nil, err
	}
	t.positional = t.first.header == nil || repeatedName(t.first.header) != ""
	for _, s := range t.shapes {
		if err := t.checkShape(s); err != nil {
			return nil, err
		}
	}
	if err := r.readColumns(ctx, t); err != nil {
		return nil, err
	}
	if t.dropTotals() {
		return t, r.readColumns(ctx, t)
	}
	return t, nil
}

// isDump reports whether a database wrote the files, so that spaces around a cell are part of it.
func (t *table) isDump() bool {
	d := t.first.delimiter
	return d == hiveDelimiter || d == '\t' && (t.first.header == nil || t.escape)
}

func (r *reading) readColumns(ctx context.Context, t *table) error {
	t.columns, t.byName = nil, map[string]*column{}
	for _, s := range t.shapes {
		if err := r.readRows(ctx, t, s); err != nil {
			return err
		}
		s.totals = s.findTotals(t.footer.ending.footer)
	}
	return nil
}

func (r *reading) findShapes(ctx context.Context, t *table) error {
	for _, f := range r.files {
		s := t.first
		if f != t.first.file {
			sample, err := r.takeSample(ctx, f)
			if err != nil {
				return err
			}
			s = shapeOf(sample, t.dialect, t.first)
			s.file = f
			s.detach()
		}
		if s.firstLine == 0 {
			continue
		}
		if s.width > maxColumns {
			return fmt.Errorf("%s: the file has more than the limit of %d columns", f.name, maxColumns)
		}
		if s.unitCount > t.units.unitCount {
			t.units = s
		}
		if s.ending.footer > t.footer.ending.footer {
			t.footer = s
		}
		t.shapes = append(t.shapes, s)
	}
	return nil
}

// checkShape refuses a file that would lose rows to what the others need.
func (t *table) checkShape(s *shape) error {
	first, footer := t.first, t.footer.ending.footer
	switch {
	case first.header != nil && s.header == nil:
		return mismatch(first.file, "has a header", s.file, "has none")
	case first.header == nil && s.header != nil:
		return mismatch(first.file, "has no header", s.file, "has one")
	case t.positional && !slices.Equal(first.header, s.header):
		return mismatch(first.file, "is read by position, as its header has a name twice", s.file, "has another header")
	case t.positional && s.bodyLine != first.bodyLine && (s.titled || first.titled || s.header != nil):
		return mismatch(first.file, fmt.Sprint("has its first row on line ", first.bodyLine), s.file, fmt.Sprint("has it on line ", s.bodyLine))
	case !t.positional && s != first && sharedNames(s.header, first.header) == 0:
		return mismatch(first.file, "has column "+cell.Quote(label(first.header)), s.file, "has none of its columns")
	case s.hasRows && s.wordRows < t.units.unitCount:
		return mismatch(t.units.file, "has "+count(t.units.unitCount, "row")+" of units under its header", s.file, "has data there")
	case s.hasRows && s.ending.odd < footer:
		return mismatch(t.footer.file, "ends with a footer of "+count(footer, "line"), s.file, "has data there")
	}
	return nil
}

// skipRows returns the lines above the header of a file or, if that is not read, above its rows.
func (t *table) skipRows(s *shape) int {
	if t.positional {
		return s.bodyLine - 1 + t.units.unitCount
	}
	return s.firstLine - 1
}

func (r *reading) readRows(ctx context.Context, t *table, s *shape) error {
	if err := t.bind(s, r.zone); err != nil {
		return err
	}
	var fields []csv.Field
	var places []int
	for i, c := range s.columns {
		if c != nil {
			fields = append(fields, csv.Field{Column: s.name(i), Text: true, Nullable: t.escape})
			places = append(places, i)
		}
	}
	if len(fields) == 0 {
		return nil
	}
	options := t.options(s.delimiter)
	options.Encoding, options.NoHeader, options.NoTrim, options.SkipRows = r.encoding, t.positional, t.isDump(), t.skipRows(s)
	options.SkipFooter, options.NoFooter = t.footer.ending.footer, t.footer.ending.footer == 0
	if !t.positional {
		options.SkipAfterHeader = t.units.unitCount
	}
	in := csv.NewInput(fields, func(b *csv.Batch, rows [][]string) {
		for i := range rows {
			rows[i] = slices.Grow(rows[i][:0], len(s.columns))[:len(s.columns)]
		}
		for field, place := range places {
			for i, text := range b.Strings(field) {
				rows[i][place] = text
			}
		}
	}, options)
	return scan(ctx, s.file, in, visitor[[]string]{
		record: func(cells *[]string, _ string, line int) error {
			addRow(s.columns, *cells, line)
			return nil
		},
		// A source may let a row end in spare delimiters. That depends on the last column's type.
		bad: func(bad *badRecord) error {
			for r := range csv.Split(bad.text, options) {
				if len(r.Cells) > s.width && csv.Filled(r.Cells) <= s.width && !strings.Contains(bad.text, `\`) {
					addRow(s.columns, r.Cells, bad.line)
					return nil
				}
			}
			return bad
		},
	})
}

// bind gives each cell of a file's rows a column of the table, or nil if it has no name.
func (t *table) bind(s *shape, zone *time.Location) error {
	s.columns = make([]*column, s.width)
	taken := map[string]bool{}
	for i := range s.columns {
		name := s.name(i)
		if !t.positional && csv.ColumnKey(name) == "" {
			if !slices.Contains(t.unnamed, i+1) {
				t.unnamed = append(t.unnamed, i+1)
			}
			continue
		}
		// Files match their columns as a source does, unless only spelling tells two of one header apart.
		key := csv.ColumnKey(name)
		if t.positional {
			key = fmt.Sprint(i)
		} else if taken[key] {
			key = " " + name
		}
		taken[key] = true
		c := t.byName[key]
		if c == nil {
			c = newColumn(name, zone)
			t.byName[key], t.columns = c, append(t.columns, c)
		}
		c.startFile(s.file, s.delimiter)
		s.columns[i] = c
	}
	if len(t.columns) > maxColumns {
		return fmt.Errorf("%s: the files have more than the limit of %d columns", s.file.name, maxColumns)
	}
	return nil
}

func addRow(columns []*column, cells []string, line int) {
	for i, c := range columns {
		if c != nil {
			c.addCell(cells[i], line)
		}
	}
}

// quotesCells reports whether a table that was read with no quoting has quoted cells after all. Among
// tabs a few are to be expected, such as a title that is itself in quotes.
func (t *table) quotesCells() bool {
	return slices.ContainsFunc(t.first.header, isQuoted) || slices.ContainsFunc(t.columns, func(c *column) bool {
		return 2*c.quoted > c.values || c.quoted > 0 && c.delimiter != '\t'
	})
}

func isQuoted(text string) bool { return len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' }

// typedColumns leaves out one with a cell of several lines, which may be the start of a row that a quote has swallowed.
func (t *table) typedColumns() (n int) {
	for _, c := range t.columns {
		if c.values > 0 && c.isTyped() && !c.spansLines {
			n++
		}
	}
	return n
}
