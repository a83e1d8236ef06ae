package json

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govalues/decimal"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// HasString reports whether a nullable string has a value: one that is not absent, null or in null_values.
func (o *Object) HasString(column int) bool {
	switch o.values[o.layout.slots[column]].kind {
	case absent, Null:
		return false
	}
	if len(o.nullValues) == 0 {
		return true
	}
	text, _ := o.read(column)
	return !slices.Contains(o.nullValues, text)
}

// Has is HasString for the other types, of which an empty string is no value either.
func (o *Object) Has(column int) bool {
	v := o.values[o.layout.slots[column]]
	return o.HasString(column) && (v.kind != String || strings.TrimSpace(o.text[v.start:v.end]) != "")
}

// String returns a string's content, or any other value's JSON.
func (o *Object) String(column int) string {
	if v := o.values[o.layout.slots[column]]; v.kind == String {
		return o.text[v.start:v.end]
	}
	text, kind := o.read(column)
	if kind == NotFinite {
		o.fail(column, fmt.Errorf("%s is not a string; if it means no value, list it in null_values", text))
	}
	return text
}

// Bool returns a column as a bool.
func (o *Object) Bool(column int) bool {
	text, syntax := o.cell(column)
	v, err := syntax.Bool(text)
	o.check(column, err)
	return v
}

// Int32 returns a column as an int32.
func (o *Object) Int32(column int) int32 {
	text, syntax := o.cell(column)
	v, err := syntax.Int32(text)
	o.check(column, err)
	return v
}

// Int64 returns a column as an int64.
func (o *Object) Int64(column int) int64 {
	text, syntax := o.cell(column)
	v, err := syntax.Int64(text)
	o.check(column, err)
	return v
}

// Float64 returns a column as a float64.
func (o *Object) Float64(column int) float64 {
	text, syntax := o.cell(column)
	v, err := syntax.Float64(text)
	o.check(column, err)
	return v
}

// Decimal returns a column as a decimal.
func (o *Object) Decimal(column int) decimal.Decimal {
	text, syntax := o.cell(column)
	v, err := syntax.Decimal(text)
	o.check(column, err)
	return v
}

// Date returns a column as a date. The layout is the field's format, or empty.
func (o *Object) Date(column int, layout string) time.Time {
	text, syntax := o.cell(column)
	v, err := syntax.Date(text, layout)
	o.check(column, err)
	return v
}

// Timestamp returns a column as a timestamp. The layout is the field's format, or empty.
func (o *Object) Timestamp(column int, layout string) time.Time {
	text, syntax := o.cell(column)
	v, err := syntax.Timestamp(text, layout)
	o.check(column, err)
	return v
}

// cell returns a column's text and how to read it. A JSON number has one reading whatever the source says.
func (o *Object) cell(column int) (string, cell.Syntax) {
	if v := o.values[o.layout.slots[column]]; v.kind == Number {
		return o.text[v.start:v.end], cell.Syntax{DecimalMark: '.', Zone: o.inString.Zone, RepeatedHour: o.inString.RepeatedHour}
	}
	text, _ := o.read(column)
	return strings.TrimSpace(text), o.inString
}

var (
	errNull      = errors.New(`the value is null; if it may be, end the field's type with "?"`)
	errContested = errors.New("several keys differ from it only in case or punctuation; set the field's column to one of them")
)

func (o *Object) read(column int) (string, Kind) {
	v := o.values[o.layout.slots[column]]
	text := o.text[v.start:v.end]
	switch v.kind {
	case absent:
		if o.err == nil {
			o.fail(column, o.whyAbsent(column))
		}
	case Null:
		o.fail(column, errNull)
	case contested:
		o.fail(column, errContested)
	case escaped:
		var err error
		text, err = o.unescape(text)
		o.check(column, err)
	}
	return text, v.kind
}

func (o *Object) check(column int, err error) {
	if err != nil {
		o.fail(column, err)
	}
}

// fail keeps the first error of a record.
func (o *Object) fail(column int, err error) {
	if o.err == nil {
		o.err = fmt.Errorf("column %q: %w", o.layout.columns[column], err)
	}
}
