// Package show writes records and keys for people to read, as JSON. It goes by the layout of their wire
// codecs, so it needs no generated code and links no format. Unlike a sink, it refuses no value.
package show

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/internal/jsonkeys"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// What does not fit in briefBytes loses the ends of its long strings and collections, and then its own.
const (
	briefBytes = 1000
	briefText  = 80
	briefItems = 5
	ellipsis   = "…"
)

// AppendLines appends each of values, whole, on a line.
func AppendLines[T any](dst []byte, codec wire.Codec[T], values []T) []byte {
	w := wire.Writer{InFlight: true}
	for i := range values {
		codec.Put(&w, values[i])
	}
	p := newPrinter(dst, w.Buf, math.MaxInt, math.MaxInt)
	for range values {
		p.value(&codec.Type, "")
		p.out = append(p.out, '\n')
	}
	return p.out
}

// Brief returns value on one line, for a message.
func Brief[T any](codec wire.Codec[T], value T) string {
	w := wire.Writer{InFlight: true}
	codec.Put(&w, value)
	within := func(maxText, maxItems int) string {
		p := newPrinter(nil, w.Buf, maxText, maxItems)
		p.value(&codec.Type, "")
		return string(p.out)
	}
	text := within(briefBytes, briefBytes)
	if len(text) > briefBytes {
		text = within(briefText, briefItems)
	}
	return shorten(text, briefBytes)
}

// WithRecord adds to an error the record that it is about, as Brief has returned it.
func WithRecord(err error, record string) error { return fmt.Errorf("%w\n\trecord: %s", err, record) }

func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for least := size - utf8.UTFMax; size > least && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size] + ellipsis
}

type printer struct {
	in                *wire.Reader
	out               []byte
	maxText, maxItems int
	members           map[*wire.Type][]*jsonkeys.Member // of the records met so far
}

func newPrinter(dst, values []byte, maxText, maxItems int) *printer {
	return &printer{wire.NewInFlightReader(values), dst, maxText, maxItems, map[*wire.Type][]*jsonkeys.Member{}}
}

// value takes one of type t from the reader. format is that of the field which holds it.
func (p *printer) value(t *wire.Type, format string) {
	switch t.Kind {
	case "record":
		p.record(t)
	case "list":
		p.items('[', ']', func() { p.value(t.Elem, format) })
	case "map":
		p.items('{', '}', func() {
			p.key(t.Key)
			p.value(t.Elem, format)
		})
	case "nullable":
		if p.in.Bool() {
			p.value(t.Elem, format)
		} else {
			p.out = append(p.out, "null"...)
		}
	default:
		p.scalar(t.Kind, format)
	}
}

// record writes the values first, and then puts an object in their place: it may have them in another order.
func (p *printer) record(t *wire.Type) {
	start := len(p.out)
	bounds := append(make([]int, 0, 32), start)
	for i := range t.Fields {
		p.value(&t.Fields[i].Type, t.Fields[i].Format)
		bounds = append(bounds, len(p.out))
	}
	end := len(p.out)
	p.object(p.membersOf(t), bounds)
	p.out = append(p.out[:start], p.out[end:]...)
}

func (p *printer) membersOf(t *wire.Type) []*jsonkeys.Member {
	members, known := p.members[t]
	if !known {
		var columns []string
		for _, f := range t.Fields {
			columns = append(columns, cmp.Or(f.Column, f.Name))
		}
		members = jsonkeys.Nest(columns)
		p.members[t] = members
	}
	return members
}

// object finds the value of column i in the output, from bounds[i] to bounds[i+1].
func (p *printer) object(members []*jsonkeys.Member, bounds []int) {
	p.out = append(p.out, '{')
	for i, m := range members {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		p.quote(m.Key)
		p.out = append(p.out, ':')
		if m.Object != nil {
			p.object(m.Object, bounds)
		} else {
			p.out = append(p.out, p.out[bounds[m.Column]:bounds[m.Column+1]]...)
		}
	}
	p.out = append(p.out, '}')
}

func (p *printer) items(first, last byte, item func()) {
	p.out = append(p.out, first)
	n := p.in.Len()
	for i := range min(n, p.maxItems) {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		item()
	}
	if n > p.maxItems {
		end := len(p.out)
		for range n - p.maxItems {
			item() // the reader must get past it
			p.out = p.out[:end]
		}
		p.out = append(cell.AppendInt(append(p.out, ","+ellipsis...), int64(n-p.maxItems)), " more"...)
	}
	p.out = append(p.out, last)
}

// key quotes a number, as JSON has only strings for keys.
func (p *printer) key(t *wire.Type) {
	start := len(p.out)
	if p.value(t, ""); p.out[start] != '"' {
		p.requote(start)
	}
	p.out = append(p.out, ':')
}

func (p *printer) scalar(kind, format string) {
	start, quoted := len(p.out), false
	switch kind {
	case "bool":
		p.out = cell.AppendBool(p.out, p.in.Bool())
	case "int32", "int64":
		p.out = cell.AppendInt(p.out, p.in.Int64())
	case "decimal":
		p.out = cell.AppendDecimal(p.out, p.in.Decimal())
	case "float64":
		f := p.in.Float64()
		p.out, quoted = cell.AppendFloat(p.out, f), math.IsNaN(f) || math.IsInf(f, 0)
	case "date":
		p.out, quoted = cell.AppendDate(p.out, p.in.Time(), format), !cell.IsEpoch(format)
	case "timestamp":
		p.out, quoted = cell.AppendTimestamp(p.out, p.in.Time(), format), !cell.IsEpoch(format)
	case "bytes":
		p.quote(shorten(string(cell.AppendBytes(nil, p.in.String())), p.maxText))
	default:
		p.quote(shorten(p.in.String(), p.maxText))
	}
	if quoted {
		p.requote(start)
	}
}

// requote makes a string of what has been written from start on.
func (p *printer) requote(start int) {
	text := string(p.out[start:])
	p.out = p.out[:start]
	p.quote(text)
}

// quote writes a byte that is not UTF-8 as the escape of U+FFFD, which sets it apart from that character itself.
func (p *printer) quote(text string) {
	const (
		hex            = "0123456789abcdef"
		short, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	)
	p.out = append(p.out, '"')
	for i, r := range text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			p.out = append(p.out, `\ufffd`...)
		case r >= ' ' && r != '"' && r != '\\':
			p.out = utf8.AppendRune(p.out, r)
		case strings.ContainsRune(short, r):
			p.out = append(p.out, '\\', letters[strings.IndexRune(short, r)])
		default:
			p.out = append(p.out, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		}
	}
	p.out = append(p.out, '"')
}
