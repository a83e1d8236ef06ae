package csv

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
)

const (
	digits  = "0123456789"
	hasNULs = "the row has NUL bytes in it, as a power cut leaves in place of text that was lost; if the file is UTF-16, set `encoding`"

	orNoQuote = "if quotes mean nothing in this file, set `quote: none`"

	settleUnquoted = "set `escape_unquoted: false` if that is text, as Spark writes it, " +
		"or `escape_unquoted: true` if it is an escape, as MySQL and PostgreSQL write it"
)

// review drops the bad records of a block that only repeat the header, and adds advice to the others.
func (l *layout) review(block string, bad []format.BadRecord, live bool) []format.BadRecord {
	kept := bad[:0]
	for _, r := range bad {
		switch text := block[r.Start:r.End]; l.compare(text) {
		case sameHeader:
			if !l.titles.decode {
				continue
			}
			r.Reason = otherTitles
			r.Fatal = true
		case otherHeader:
			r.Reason = otherColumns
			r.Fatal = true
		case notHeader:
			r.Reason += l.advice(text, r.Reason, live)
		}
		kept = append(kept, r)
	}
	return kept
}

// advice names the key for a bad record that looks like something other than a broken row.
func (l *layout) advice(record, reason string, live bool) string {
	if !utf8.ValidString(record) || reason == hasNULs {
		return ""
	}
	for _, prefix := range []string{"#", "//", "--"} {
		if l.Comment == "" && strings.HasPrefix(record, prefix) && !strings.HasPrefix(record, "---") {
			return fmt.Sprintf("; if the line is a comment, set `comment: %q`", prefix)
		}
	}
	cells := l.Texts(record)
	if !l.Backslash && (strings.Contains(record, `\"`) || strings.Contains(record, `\`+l.Comma) ||
		strings.HasSuffix(record, `\`) || slices.Contains(cells, lex.EscapedNull)) {
		return "; if backslashes are escapes in this file, set `escape: '\\'`"
	}
	if l.doubtsUnquoted() && !l.hasWidth(record) && slices.ContainsFunc([]string{l.Comma, "\n", "\r"}, func(separator string) bool {
		return strings.Contains(record, `\`+separator)
	}) {
		return "; a backslash stands before a delimiter or a line ending, so " + settleUnquoted
	}
	if Filled(cells) == 0 {
		return ""
	}
	if l.guessed && !l.hasWidth(record) {
		return fmt.Sprintf("; no usual delimiter fits the first row, so if the file's is not %q, set `delimiter`", l.Comma)
	}
	var advice string
	if record == l.firstRow && !slices.ContainsFunc(cells, startsWithDigit) {
		advice = fmt.Sprintf("; if the row holds units or notes, set `skip_after_header: %d`", l.SkipAfterHeader+1)
	}
	if !live && l.mayBeFooter(cells, reason) {
		advice += "; " + l.footerAdvice()
	}
	return advice
}

func (l *layout) footerAdvice() string {
	if l.SkipFooter > 0 {
		return fmt.Sprintf("if the line is part of the footer, raise `skip_footer` from %d, as it counts lines", l.SkipFooter)
	}
	return "if the line is a footer, set `skip_footer`"
}

// mayBeFooter reports whether a bad record is short, or starts with words and is mostly empty or
// refused for them.
func (l *layout) mayBeFooter(cells []string, reason string) bool {
	width, label := l.cells(l.named), cells[0]
	if len(cells) < width {
		return true
	}
	if len(label) < len("mean") || startsWithDigit(label) || !strings.ContainsFunc(label, unicode.IsLetter) {
		return false
	}
	return 2*Filled(cells) <= width || !strings.ContainsAny(label, digits) && strings.HasPrefix(reason, l.columnName(0)+":")
}

func startsWithDigit(text string) bool {
	return text != "" && strings.IndexByte(digits, text[0]) >= 0
}

func afterQuote(raw string) string {
	return cell.Quote(raw) + ` goes on after its closing quote; quote the whole cell, and write a quote within it as ""; ` + orNoQuote
}

// openQuoteReason says what is wrong with a record whose last cell starts with a quote that is left open.
func (l *layout) openQuoteReason(record string) string {
	column := l.columnName(l.separators(l.CountCells(record)) - 1)
	if l.SkipFooter > 0 && !l.mayHaveWidth(record) {
		return column + ": a quote opens the cell and does not close in the rows; " + l.footerAdvice() +
			"; if not, close the quote, or see `multiline` and `quote`"
	}
	switch l.Multiline {
	case MultilineAlways:
		return column + `: a quote opens the cell and never closes; close it, and write a quote within it as ""; ` + orNoQuote
	case MultilineNever:
		return column + ": a quote opens the cell and does not close on its line, and `multiline` is false; " + orNoQuote
	default:
		return column + ": a quote opens the cell and does not close on its line, and the lines below are not clearly more of the cell; " +
			"if they are, set `multiline: true`; " + orNoQuote
	}
}
