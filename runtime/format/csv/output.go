package csv

import (
	"strings"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// OutputOptions holds a sink's options. The zero value is the default.
type OutputOptions struct {
	NoHeader    bool
	Delimiter   rune // 0 means a comma
	DecimalMark byte // 0 means a point
	Spreadsheet bool
}

// Encode appends rows to dst through a Writer, as format.Output's Append does.
type Encode[T any] func(w *Writer, dst []byte, rows []T) (text []byte, written int, err error)

// NewOutput returns the format of a CSV sink.
func NewOutput[T any](columns []string, encode Encode[T], options OutputOptions) format.Output[T] {
	w := newWriter(len(columns), options)
	var header []byte
	if options.Spreadsheet {
		header = append(header, format.BOM...)
	}
	mark := len(header)
	if !options.NoHeader {
		for _, name := range columns {
			header = w.String(header, name)
		}
		header = w.EndRow(header)
	}
	if d := options.Delimiter; d != 0 && d != rune(w.delimiter) {
		return &output[T]{w, redelimit(header, mark, d), func(w *Writer, dst []byte, rows []T) ([]byte, int, error) {
			text, written, err := encode(w, dst, rows)
			return redelimit(text, len(dst), d), written, err
		}}
	}
	return &output[T]{w, header, encode}
}

func newWriter(columns int, options OutputOptions) *Writer {
	w := &Writer{
		delimiter:   ',',
		comma:       options.DecimalMark == ',',
		spreadsheet: options.Spreadsheet,
		columns:     columns,
	}
	if strings.ContainsRune(usualDelimiters, options.Delimiter) {
		w.delimiter = byte(options.Delimiter)
	}
	w.delimiters = uint64(w.delimiter) * swar.Ones
	for c := range w.oddFirst {
		w.oddFirst[c] = lex.MayStartSpace[c]
		if c == '\\' || c == int(format.BOM[0]) || c == int(lex.CtrlZ[0]) || w.spreadsheet && (c >= 0x80 || strings.IndexByte(formulaStarts, byte(c)) >= 0) {
			w.oddFirst[c] = 1
		}
	}
	return w
}

// redelimit rewrites the comma-separated rows of dst[start:] for a delimiter that may be part of
// any value, or longer than a byte. That spares the Writer from checking numbers for it.
func redelimit(dst []byte, start int, delimiter rune) []byte {
	text, end := swar.View(dst[start:]), len(dst)
	for text != "" {
		size := strings.IndexAny(text, ",\r\n")
		content := text[:size]
		quoted := false
		if text[0] == '"' {
			size = lex.Dialect{}.ClosingQuote(text, 1) + 1
			content = text[1 : size-1]
			quoted = content == "" || content == `\.` || strings.ContainsAny(content, "\"\r\n\x00") ||
				strings.TrimSpace(content) != content || lex.Lead(content) > 0
		}
		if quoted || strings.ContainsRune(content, delimiter) {
			dst = append(append(append(dst, '"'), content...), '"')
		} else {
			dst = append(dst, content...)
		}
		if text[size] == ',' {
			dst = utf8.AppendRune(dst, delimiter)
		} else {
			dst = append(dst, text[size])
		}
		text = text[size+1:]
	}
	return append(dst[:start], dst[end:]...)
}

type output[T any] struct {
	writer *Writer
	header []byte
	encode Encode[T]
}

func (*output[T]) Name() string { return "csv" }

func (o *output[T]) Header() []byte { return o.header }

func (o *output[T]) Append(dst []byte, records []T) ([]byte, int, error) {
	return o.encode(o.writer, dst, records)
}
