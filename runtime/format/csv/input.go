package csv

import (
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// A Field describes one field of a record. A [Batch] refers to it by its index.
type Field struct {
	Column   string
	Text     bool // it is a string, for which an empty cell is a value
	Nullable bool
	Optional bool // its column may be absent even if the header has one that no field reads
}

func (f Field) mayBeEmpty() bool { return f.Text || f.Nullable }

// InputOptions holds a source's options. The zero value is the default.
type InputOptions struct {
	NoHeader     bool
	NoTrim       bool
	Delimiter    rune // 0 finds it in each file
	DecimalMark  byte
	SkipRows     int
	NullValues   []string
	Encoding     encoding.Encoding
	Zone         *time.Location
	RepeatedHour cell.RepeatedHour

	NoQuote         bool // a quote is an ordinary character
	Escape          bool // a backslash escapes the next character
	Unquoted        Unquoted
	Multiline       Multiline
	Comment         string // lines that start with it are skipped
	SkipAfterHeader int    // rows
	SkipFooter      int    // lines that are not blank
	NoFooter        bool   // skip_footer is 0, so a last row of totals is data
}

// Unquoted says whether, with Escape, a backslash outside quotes is one too.
type Unquoted uint8

const (
	// UnquotedIfClear refuses a cell that has two readings. With NoQuote, none has.
	UnquotedIfClear Unquoted = iota
	// UnquotedEscapes is how MySQL and PostgreSQL write.
	UnquotedEscapes
	// UnquotedText is how Spark writes. A cell of only \N is still null.
	UnquotedText
)

// escapesUnquoted reports whether a backslash outside quotes can make a delimiter or a line ending data.
func (o *InputOptions) escapesUnquoted() bool { return o.Escape && o.Unquoted != UnquotedText }

// doubtsUnquoted reports whether nothing says which kind of program wrote the backslashes.
func (o *InputOptions) doubtsUnquoted() bool {
	return o.Escape && o.Unquoted == UnquotedIfClear && !o.NoQuote
}

// isDump reports whether a database wrote the file, and so put no row in it for its looks.
func (o *InputOptions) isDump() bool { return o.Escape && o.NoQuote }

// Multiline says whether a quoted cell may span lines.
type Multiline uint8

const (
	// MultilineIfClear lets it, unless its lines also read as records of their own.
	MultilineIfClear Multiline = iota
	// MultilineAlways follows a quoted cell to its closing quote.
	MultilineAlways
	// MultilineNever ends a record at every line ending.
	MultilineNever
)

// NewInput returns the format of a CSV source. decode sets every field of each of rows from a batch
// of as many rows.
func NewInput[T any](fields []Field, decode func(b *Batch, rows []T), options InputOptions) format.Input[T] {
	return &input[T]{source{fields, options, func(file *layout, line string) bool {
		var rows format.Rows[T]
		(&decoder[T]{file: file, decode: decode}).decodeRows(line, &rows)
		return len(rows.Records) > 0
	}}, decode}
}

// A source is the part of an input that does not depend on the record type.
type source struct {
	fields []Field
	InputOptions
	// tryDecode reports whether a line is a good record of a file.
	tryDecode func(file *layout, line string) bool
}

type input[T any] struct {
	source
	decode func(*Batch, []T)
}

func (*source) Name() string { return "csv" }

func (s *source) Transcoder(head []byte) transform.Transformer {
	return format.Transcoder(head, s.Encoding)
}

func (in *input[T]) Begin(head []byte, atEOF bool) (format.Decoder[T], format.Extent, error) {
	p := preamble{source: &in.source, text: swar.View(head), atEOF: atEOF}
	file, start, err := p.read()
	if p.starved {
		return nil, format.Extent{}, nil
	}
	if err != nil {
		return nil, format.Extent{}, err
	}
	return &decoder[T]{file: file, decode: in.decode}, lex.ExtentOf(p.text[:start]), nil
}

// CheckHeader implements format.HeaderChecker.
func (s *source) CheckHeader(head []byte) error {
	text := swar.View(head)
	p := preamble{source: s, text: text[:lex.LastBreak(text)+1], atEOF: true}
	if _, _, err := p.read(); p.table.begun {
		return err
	}
	return nil
}
