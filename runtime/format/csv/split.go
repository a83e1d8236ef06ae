package csv

import (
	"iter"

	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
)

// A Row is a record of a file whose columns are not known yet.
type Row struct {
	Line  int      // of its start, counted from 1
	Lines int      // that it spans
	Text  string   // without its line ending
	Cells []string // nil if it is malformed, and then Text is one line
}

// Delimiters returns those that a source with no `delimiter` tries in a file that starts with head.
func Delimiters(head string) string {
	head = head[lex.Lead(head):]
	if sep := sepLine(head[:lex.NextBreak(head, 0)]); sep != "" {
		return sep
	}
	return usualDelimiters
}

// Split yields the rows of text, but for blank lines, comments and a first line that names the
// delimiter. It knows no header or footer, and needs options.Delimiter. It is slow, and is meant for
// the sample from which a schema is inferred.
func Split(text string, options InputOptions) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		p := preamble{source: &source{InputOptions: options}, text: text, atEOF: true, delimiters: string(options.Delimiter)}
		p.keepsCR = p.startsKeepingCR()
		for d := range p.dialects {
			for at, number := 0, 1; at < len(text); {
				at += lex.Lead(text[at:])
				line, next := p.line(at)
				if !p.isBlank(line) && !p.isComment(line) && (number > 1 || sepLine(line) == "") {
					r := p.row(at, d, lex.MaxColumns)
					next = r.end
					if !yield(Row{Line: number, Lines: lex.CountLines(r.text) + 1, Text: r.text, Cells: r.cells}) {
						return
					}
				}
				number += lex.CountLines(text[at:next])
				at = next
			}
		}
	}
}
