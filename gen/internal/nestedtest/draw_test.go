package nestedtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// A kind is a type of the schema, with a way to draw its values as encoding/json would decode them.
type kind struct {
	spelled string
	value   func() any
}

// A drawing makes up types, and collects the records among them.
type drawing struct {
	*rand.Rand
	records strings.Builder
	count   int
}

func pick[T any](d *drawing, choices ...T) T { return choices[d.IntN(len(choices))] }

// A record is an object whose keys are columns. That of a map is a plain map[string]any.
type record map[string]any

var words = []string{"new", "in progress", `"quoted"`, "é"}

func (d *drawing) text() string {
	return pick(d, "a", "null", " padded ", `"q", \ /`, "line\nbreak\t\x01", "<é世😀>", "=1+1", strings.Repeat("long ", 9)) + pick(d, "", "x", "0")
}

func (d *drawing) scalar(name string) kind {
	number := func(n int64) any { return json.Number(strconv.FormatInt(n, 10)) }
	instant := func() time.Time { return time.Unix(d.Int64N(8e9)-4e9, pick[int64](d, 0, 5e8, 123456789)).UTC() }
	return kind{name, map[string]func() any{
		"string": func() any { return d.text() },
		"bytes":  func() any { return base64.StdEncoding.EncodeToString([]byte(d.text())) },
		"Word":   func() any { return pick(d, words...) },
		"bool":   func() any { return d.IntN(2) == 0 },
		"int32":  func() any { return number(pick(d, 0, -1, math.MinInt32, math.MaxInt32, d.Int64N(1e9)>>d.IntN(30))) },
		"int64": func() any {
			return number(pick(d, 0, math.MinInt64, math.MaxInt64, d.Int64()>>d.IntN(63), d.Int64()>>d.IntN(63)))
		},
		"float64":   func() any { return json.Number(strconv.FormatFloat(d.NormFloat64()*1e3, 'f', -1, 64)) },
		"decimal":   func() any { return json.Number(fmt.Sprintf("%d.%d5", d.Int64N(2e6)-1e6, d.IntN(100))) },
		"date":      func() any { return instant().Format(time.DateOnly) },
		"timestamp": func() any { return instant().Format(time.RFC3339Nano) },
	}[name]}
}

// kind draws a type with up to depth others inside it.
func (d *drawing) kind(depth int, isKey bool) kind {
	var k kind
	switch form := d.IntN(4); {
	case depth == 0 || form == 0:
		name := pick(d, "string", "bytes", "Word", "bool", "int32", "int64", "float64", "decimal", "date", "timestamp")
		if isKey && name == "float64" {
			name = "int64"
		}
		k = d.scalar(name)
	case form == 1:
		k = d.list(d.kind(depth-1, isKey))
	case form == 2:
		k = d.table(d.scalar(pick(d, "string", "bytes", "Word", "int32", "int64")), d.kind(depth-1, isKey))
	default:
		k = d.record(d.kinds(1+d.IntN(3), depth-1, isKey))
	}
	if d.IntN(3) > 0 {
		return k
	}
	return kind{"(" + k.spelled + ")?", func() any { return pick(d, nil, k.value(), k.value()) }}
}

func (d *drawing) kinds(n, depth int, isKey bool) (all []kind) {
	for range n {
		all = append(all, d.kind(depth, isKey))
	}
	return all
}

func (d *drawing) list(item kind) kind {
	return kind{"list[" + item.spelled + "]", func() any {
		items := []any{}
		for range pick(d, 0, 1, 2, 5) {
			items = append(items, item.value())
		}
		return items
	}}
}

func (d *drawing) table(key, value kind) kind {
	return kind{"map[" + key.spelled + "]" + value.spelled, func() any {
		entries := map[string]any{}
		for range d.IntN(4) {
			entries[fmt.Sprint(key.value())] = value.value()
		}
		return entries
	}}
}

func column(i int) string { return fmt.Sprint("f", i) }

func (d *drawing) record(fields []kind) kind {
	d.count++
	name := fmt.Sprint("Record", d.count)
	fmt.Fprintf(&d.records, "  %s:\n", name)
	for i, f := range fields {
		fmt.Fprintf(&d.records, "    %s: %q\n", column(i), f.spelled)
	}
	return kind{name, func() any {
		r := record{}
		for i, f := range fields {
			r[column(i)] = f.value()
		}
		return r
	}}
}
