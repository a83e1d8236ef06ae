package infer

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
	"github.com/streamgen-dev/streamgen/schema"
)

func (r *reading) inferCSV(ctx context.Context, largest dataFile, s sample) error {
	columns, err := r.profileCSV(ctx, largest, s)
	if err == nil {
		r.chooseFields(columns)
	}
	return err
}

func (r *reading) profileCSV(ctx context.Context, largest dataFile, s sample) ([]*column, error) {
	t, err := r.findDialect(ctx, largest, s)
	if err != nil {
		return nil, err
	}
	source := &r.source
	source.Header, source.Comment, source.Escape, source.NoQuote = !t.positional, t.comment, t.escape, t.noQuote
	if t.unquoted != csv.UnquotedIfClear {
		source.EscapeUnquoted = new(t.unquoted == csv.UnquotedEscapes)
		r.why["escape_unquoted"] = whyUnquoted[t.unquoted]
	}
	if t.multiline {
		source.Multiline = new(true)
	}
	source.Trim = !t.isDump()
	r.why["trim"] = "taken for a database's dump, in which spaces around a cell are part of it"
	r.setDelimiter(t, s)
	if t.comment != "" {
		r.why["comment"] = "lines that start so are not read"
	}
	r.setMargins(t)
	if err := r.noteTotals(t); err != nil {
		return nil, err
	}
	r.noteHeader(t)
	for _, c := range t.columns {
		c.optional = c.files < len(t.shapes)
	}
	return t.columns, nil
}

// setDelimiter leaves the delimiter out if a source is sure to find it in each file's header.
func (r *reading) setDelimiter(t *table, largest sample) {
	d, rival := t.first.delimiter, t.first.rival
	// Files that differ in their delimiter can only be read with none set.
	inDoubt := rival != 0 && !slices.ContainsFunc(t.shapes, func(s *shape) bool { return s.delimiter != d && s.width > 1 })
	if t.positional || inDoubt || csv.Filled(t.first.header) == 1 && d != ',' || strings.IndexByte(csv.Delimiters(largest.head), d) < 0 {
		r.source.Delimiter = string(d)
	}
	if inDoubt {
		r.why["delimiter"] = fmt.Sprintf("%q would also split the rows evenly", string(rival))
	}
}

// setMargins says what to skip around the rows. Each line that is dropped may be data, so it is shown.
func (r *reading) setMargins(t *table) {
	// Comments need no skip_rows, and the next file may have fewer of them.
	if t.first.titled || t.positional && t.first.header != nil {
		r.source.SkipRows = t.skipRows(t.first)
	}
	if t.first.titled && t.first.header == nil {
		r.why["skip_rows"] = "taken for titles, as they have fewer cells than the rows"
	}
	if units := t.units; units.unitCount > 0 && !t.positional {
		r.source.SkipAfterHeader = units.unitCount
		r.why["skip_after_header"] = "taken for units or notes, not data: " + excerpt(units.units)
	}
	if e := t.footer.ending; e.footer > 0 {
		r.source.SkipFooter = new(e.footer)
		r.why["skip_footer"] = "taken for a footer, not data: " + excerpt(e.rows[len(e.rows)-e.footer:])
	}
}

func excerpt(rows []row) string {
	if len(rows) == 1 {
		return cell.Quote(rows[0].Text)
	}
	return cell.Quote(rows[0].Text) + " and " + count(len(rows)-1, "more line")
}

func (r *reading) noteHeader(t *table) {
	switch onlyWords := t.first.hasRows && t.typedColumns() == 0 && !slices.Contains(t.first.typed, true); {
	case t.first.header == nil:
		r.why["header"] = t.first.firstRow + " is taken for data; if it names the columns, drop it with skip_rows: " + strconv.Itoa(t.first.firstLine)
	case slices.ContainsFunc(t.first.header, isValue) && len(t.shapes) == 1:
		r.sourceNotes = append(r.sourceNotes, "The first row is taken for the header, though it has numbers or dates. If it is data, set header: false")
	case onlyWords && len(t.shapes) == 1:
		r.sourceNotes = append(r.sourceNotes, "The first row is taken for the header, though it is text like the rest. If it is data, set header: false")
	}
	if twice := repeatedName(t.first.header); twice != "" {
		r.notes = append(r.notes, fmt.Sprintf("The header has %q twice, so columns are read by position.", twice))
	}
	for _, place := range t.unnamed {
		r.notes = append(r.notes, fmt.Sprintf("Column %d has no name, and is not read.", place))
	}
	// Two columns that take turns may be one that was renamed.
	for _, s := range t.shapes {
		for i, c := range s.columns {
			if c == nil || i >= t.first.width || t.first.columns[i] == nil {
				continue
			}
			if other := t.first.columns[i]; !slices.Contains(s.columns, other) && !slices.Contains(t.first.columns, c) {
				note := fmt.Sprintf("Columns %q and %q have one place in different files, so one may be the other renamed.", other.name, c.name)
				if !slices.Contains(r.notes, note) {
					r.notes = append(r.notes, note)
				}
			}
		}
	}
}

func repeatedName(names []string) string {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			return name
		}
		seen[name] = csv.ColumnKey(name) != ""
	}
	return ""
}

func (r *reading) verifyCSV(ctx context.Context, file dataFile, node *schema.Node) error {
	s, record := node.Source, node.Outputs[0].Record
	var fields []csv.Field
	for _, f := range record.Fields {
		fields = append(fields, csv.Field{Column: f.Column, Text: f.Type.Scalar == schema.String, Nullable: f.Type.Nullable, Optional: f.Optional})
	}
	options := dialectOf(s).options(firstByte(s.Delimiter))
	options.NoHeader, options.NoTrim, options.SkipRows, options.SkipAfterHeader = !s.Header, !s.Trim, s.SkipRows, s.SkipAfterHeader
	options.DecimalMark, options.NullValues = firstByte(s.DecimalMark), s.NullValues
	options.Encoding, options.Zone, options.RepeatedHour = r.encoding, r.zone, repeatedHours[s.RepeatedHour]
	if s.SkipFooter != nil {
		options.SkipFooter, options.NoFooter = *s.SkipFooter, *s.SkipFooter == 0
	}
	return scan(ctx, file, csv.NewInput(fields, func(b *csv.Batch, _ []struct{}) {
		for i, f := range record.Fields {
			switch f.Type.Scalar {
			case schema.String:
				b.Strings(i)
			case schema.Bool:
				b.Bools(i)
			case schema.Int32, schema.Int64:
				b.Int64s(i)
			case schema.Float64:
				b.Float64s(i)
			case schema.Decimal:
				b.Decimals(i)
			case schema.Date:
				b.Dates(i, f.Format)
			case schema.Timestamp:
				b.Timestamps(i, f.Format)
			}
		}
	}, options), visitor[struct{}]{})
}

func firstByte(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}
