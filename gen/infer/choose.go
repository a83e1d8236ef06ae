package infer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/schema"
)

// chooseFields makes the record of a CSV file.
func (r *reading) chooseFields(columns []*column) {
	r.fields = r.chooseTypes(columns)
	taken, required := map[string]bool{}, 0
	for i, c := range columns {
		f := &r.fields[i]
		f.Column, f.Name = c.name, uniqueFieldName(c.name, i, taken)
		if !r.source.Header {
			f.Column = f.Name
		}
		if !f.Type.Nullable {
			required++
		}
	}
	// A source finds the header by the columns that it must name. A title might name just one.
	if r.source.Header && required > 1 {
		r.source.SkipRows = 0
	}
}

// chooseTypes returns a field with no name for each column, and sets what those need of the source.
func (r *reading) chooseTypes(columns []*column) (fields []field) {
	mark := decimalMark(columns)
	for _, c := range columns {
		f := c.choose(mark)
		f.Optional = c.optional
		f.Type.Nullable = c.optional || c.empty > 0 || c.blank && f.Type.Scalar != schema.String || c.values+len(c.markers) == 0
		if c.optional {
			f.note("in only " + count(c.files, "file"))
		}
		if isNumeric(f.Type.Scalar) && (mark == comma || mark == point && c.needsMark(f.Type.Scalar)) {
			r.source.DecimalMark = string(marks[mark])
		}
		fields = append(fields, f)
	}
	r.chooseNulls(columns, fields)
	r.chooseRepeatedHour(columns, fields)
	return fields
}

func (f *field) note(text string) {
	if text != "" {
		f.notes = append(f.notes, text)
	}
}

// decimalMark returns the mark that more columns need.
func decimalMark(columns []*column) int {
	points, commas := 0, 0
	for _, c := range columns {
		switch p, k := c.numbers[point].float, c.numbers[comma].float; {
		case c.code || c.values == 0:
		case p && !k:
			points++
		case k && !p && c.showsDecimalComma():
			commas++
		}
	}
	switch {
	case commas > points:
		return comma
	case points > 0:
		return point
	}
	return unset
}

func isNumeric(s schema.Scalar) bool {
	return s == schema.Int64 || s == schema.Float64 || s == schema.Decimal
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// needsMark reports whether the column would be refused, or read otherwise, with no decimal_mark.
func (c *column) needsMark(s schema.Scalar) bool {
	if s == schema.Int64 {
		return !c.numbers[unset].integer
	}
	return !c.numbers[unset].float
}

// choose returns a field with the narrowest type that holds the column.
func (c *column) choose(mark int) field {
	var f field
	f.Type.Scalar = schema.String
	switch {
	case c.values == 0:
	case c.isBool && (c.words || len(c.letters) == 2):
		f.Type.Scalar = schema.Bool
	case slices.ContainsFunc(c.layouts, cell.IsEpoch):
		f.Type.Scalar, f.Format = schema.Timestamp, c.layouts[len(c.layouts)-1]
	case slices.Contains(c.layouts, compactDate):
		f.Type.Scalar, f.Format = schema.Date, compactDate
	case c.isNumber():
		c.chooseListOrNumber(&f, mark)
		if c.serialDays {
			f.note("these may be a spreadsheet's counts of days; if so, format the column as dates there and save it again")
		}
	case len(c.layouts) > 0:
		c.chooseTime(&f)
	case c.misfit != "":
		f.note(c.misfit + " is unlike the values above it")
	case c.opening != "" && c.lead > 1:
		f.note(c.opening + " is unlike the values below it; if its row holds units or notes, set the source's skip_after_header")
	case c.subtotal != "" && c.delimiter != 0:
		f.note("a row with " + c.subtotal + " is read as data, but may hold the totals of others")
	}
	if c.formula && f.Type.Scalar == schema.String {
		f.note(`a string keeps the ="…" around a cell; other types take it off`)
	}
	return f
}

func (c *column) chooseNumber(mark int) (s schema.Scalar, note string) {
	// These are arbitrary, but for the digits that tell any two floats apart.
	const cents, longestFixedScale, floatDigits = 2, 4, 17
	fit := c.numbers[mark]
	twoReadings := c.numbers[point].float && c.numbers[comma].float && c.numbers[point] != c.numbers[comma]
	switch {
	case c.code:
		return schema.String, ""
	case mark == unset && twoReadings && c.delimiter == ',' && fit.integer && !c.money:
		return schema.Int64, ""
	case mark == unset && twoReadings && !fit.float:
		return schema.String, "numbers with two readings: set the source's decimal_mark to make it a decimal"
	case !fit.float, mark == unset && !c.numbers[point].float:
		return schema.String, "numbers whose decimal mark is not that of the other columns"
	case fit.decimal && c.money && c.digits < floatDigits:
		return schema.Decimal, ""
	case fit.integer && !fit.fractional && !c.money:
		return schema.Int64, ""
	case fit.decimal && !c.scientific && (fit.mostScale <= cents || c.digits > floatDigits ||
		fit.mostScale == fit.leastScale && fit.mostScale <= longestFixedScale):
		return schema.Decimal, ""
	case c.digits > floatDigits:
		return schema.String, "numbers with more digits than a decimal or a float64 holds"
	}
	return schema.Float64, ""
}

func (c *column) chooseTime(f *field) {
	layouts := c.layouts
	if len(layouts) > 1 && layouts[0] == "" {
		if len(layouts) == 2 && !strings.Contains(layouts[1], ".") {
			layouts = layouts[1:] // a later file may have a day that leaves the order open
		} else {
			layouts = layouts[:1]
		}
	}
	if len(layouts) > 1 {
		f.note(fmt.Sprintf("dates with two readings: make it a date or a timestamp, with format %q or %q", layouts[0], layouts[1]))
		return
	}
	f.Type.Scalar, f.Format = schema.Date, layouts[0]
	if c.hasClock {
		f.Type.Scalar = schema.Timestamp
	}
	if c.hasFraction {
		f.Format = strings.Replace(f.Format, ":05", ":05.999999999", 1)
	}
}
