package json

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govalues/decimal"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// Values are the columns of a record, the items of a list, or the keys and values of a map in turn.
// Methods take an index among them. One that fails returns zero and makes the record a bad one.
// They are valid during one call of decode.
type Values struct {
	tape   *tape
	layout *layout
	first  int
}

func (v Values) at(i int) *value { return &v.tape.values[v.first+i] }

// Text returns the whole record as the file has it.
func (v Values) Text() string { return v.tape.text[:wholeLength(v.tape.text)] }

// HasString reports whether a nullable string has a value: one that is not absent, null or in null_values.
func (v Values) HasString(i int) bool {
	switch v.at(i).kind {
	case absent, Null:
		return false
	}
	if len(v.tape.nullValues) == 0 {
		return true
	}
	text, _ := v.read(i)
	return !slices.Contains(v.tape.nullValues, text)
}

// Has is HasString for the other types, of which a blank string is no value either.
func (v Values) Has(i int) bool {
	at := v.at(i)
	if at.kind != String && at.kind != escaped {
		return v.HasString(i)
	}
	text := strings.TrimSpace(v.tape.text[at.start:at.end])
	if strings.HasPrefix(text, `\`) { // it may stand for a space
		text, _ = v.read(i)
	}
	return strings.TrimSpace(text) != "" && v.HasString(i)
}

// String returns a string's content, or any other value's JSON.
func (v Values) String(i int) string {
	if at := v.at(i); at.kind == String {
		return v.tape.text[at.start:at.end]
	}
	text, kind := v.read(i)
	if kind == NotFinite {
		v.fail(i, fmt.Errorf("%s is not a string; if it means no value, list it in null_values", text))
	}
	return text
}

// Bytes returns what the base64 of value i stands for.
func (v Values) Bytes(i int) string {
	text, kind := v.read(i)
	if kind != String && kind != escaped {
		v.fail(i, fmt.Errorf("%s is not a string of base64", cell.Quote(text)))
	}
	parsed, err := cell.Bytes(text)
	v.check(i, err)
	return parsed
}

// Word returns value i as a word of the enum that parse reads.
func Word[E ~string](v Values, i int, parse func(string) (E, error)) E {
	text, _ := v.read(i)
	word, err := parse(strings.TrimSpace(text))
	v.check(i, err)
	return word
}

// Bool returns value i as a bool.
func (v Values) Bool(i int) bool {
	text, syntax := v.cell(i)
	parsed, err := syntax.Bool(text)
	v.check(i, err)
	return parsed
}

// Int32 returns value i as an int32.
func (v Values) Int32(i int) int32 {
	text, syntax := v.cell(i)
	parsed, err := syntax.Int32(text)
	v.check(i, err)
	return parsed
}

// Int64 returns value i as an int64.
func (v Values) Int64(i int) int64 {
	text, syntax := v.cell(i)
	parsed, err := syntax.Int64(text)
	v.check(i, err)
	return parsed
}

// Float64 returns value i as a float64.
func (v Values) Float64(i int) float64 {
	text, syntax := v.cell(i)
	parsed, err := syntax.Float64(text)
	v.check(i, err)
	return parsed
}

// Decimal returns value i as a decimal.
func (v Values) Decimal(i int) decimal.Decimal {
	text, syntax := v.cell(i)
	parsed, err := syntax.Decimal(text)
	v.check(i, err)
	return parsed
}

// Date returns value i as a date. The layout is the field's format, or empty.
func (v Values) Date(i int, layout string) time.Time {
	text, syntax := v.cell(i)
	parsed, err := syntax.Date(text, layout)
	v.check(i, err)
	return parsed
}

// Timestamp returns value i as a timestamp. The layout is the field's format, or empty.
func (v Values) Timestamp(i int, layout string) time.Time {
	text, syntax := v.cell(i)
	parsed, err := syntax.Timestamp(text, layout)
	v.check(i, err)
	return parsed
}

// cell returns a value's text and how to read it.
func (v Values) cell(i int) (string, *cell.Syntax) {
	t := v.tape
	if at := v.at(i); at.kind == Number {
		return t.text[at.start:at.end], &t.inNumber
	}
	text, _ := v.read(i)
	return strings.TrimSpace(text), &t.inString
}

func (v Values) read(i int) (string, Kind) {
	at := v.at(i)
	text := v.tape.text[at.start:at.end]
	switch at.kind {
	case absent, Null:
		v.failMissing(i)
	case contested:
		v.fail(i, errContested)
	case escaped:
		var err error
		text, err = v.tape.unescape(text)
		v.check(i, err)
	}
	return text, at.kind
}
