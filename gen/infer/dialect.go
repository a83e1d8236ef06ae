package infer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/csv"
	"github.com/streamgen-dev/streamgen/schema"
)

// A dialect is how the text of all the files divides into rows and cells.
type dialect struct {
	comment                    string
	escape, noQuote, multiline bool
	unquoted                   csv.Unquoted
}

var whyUnquoted = map[csv.Unquoted]string{
	csv.UnquotedEscapes: `outside quotes too, as MySQL and PostgreSQL write them; if C:\new is text there, set false`,
	csv.UnquotedText:    `outside quotes a backslash is taken for text, as Spark writes it; if \n is a line break there, set true`,
}

func dialectOf(s *schema.Source) dialect {
	d := dialect{comment: s.Comment, escape: s.Escape, noQuote: s.NoQuote, multiline: s.Multiline != nil}
	switch {
	case s.EscapeUnquoted == nil:
	case *s.EscapeUnquoted:
		d.unquoted = csv.UnquotedEscapes
	default:
		d.unquoted = csv.UnquotedText
	}
	return d
}

// setEscape turns escapes on or off. Only Spark and MySQL escape a quote, and MySQL then quotes all
// text, so that a backslash outside quotes is Spark's.
func (d *dialect) setEscape(on bool, b backslashes) {
	d.escape, d.unquoted = on, csv.UnquotedIfClear
	if on && b.quote {
		d.unquoted = csv.UnquotedText
	}
}

func (d dialect) options(delimiter byte) csv.InputOptions {
	options := csv.InputOptions{Delimiter: rune(delimiter), Comment: d.comment, Escape: d.escape, Unquoted: d.unquoted, NoQuote: d.noQuote}
	if d.multiline {
		options.Multiline = csv.MultilineAlways
	}
	return options
}

// An attempt is a reading of all the files in one dialect.
type attempt struct {
	dialect
	quoteAt *badRecord // the line that brought in noQuote or multiline
	table   *table
}

// A survey is what the samples of all the files show of their dialect.
type survey struct {
	backslashes
	hasQuotes bool
	comments  comments
}

func (r *reading) takeSurvey(ctx context.Context, largest dataFile, ofLargest sample) (survey, error) {
	all := survey{comments: comments{seen: map[string]bool{}, needed: map[string]bool{}}}
	for _, f := range r.files {
		s := ofLargest
		if f != largest {
			var err error
			if s, err = r.takeSample(ctx, f); err != nil {
				return all, err
			}
		}
		if !s.isBlank() && isJSON(f, s) {
			return all, mismatch(largest, "is CSV", f, "is JSON")
		}
		all.backslashes = backslashes{all.null || s.null, all.escapes || s.escapes, all.quote || s.quote, all.other || s.other}
		all.hasQuotes = all.hasQuotes || s.hasQuotes
		all.comments.add(s)
	}
	return all, nil
}

// findDialect reads the files in the dialect that their samples suggest. For a bad record it tries the
// keys that might cure it, and takes the fewest with which every row is good. If none do, the error is
// the bad record that some reading got furthest to.
func (r *reading) findDialect(ctx context.Context, largest dataFile, s sample) (*table, error) {
	all, err := r.takeSurvey(ctx, largest, s)
	if err != nil {
		return nil, err
	}
	first := dialect{comment: all.comments.prefix()}
	first.setEscape(all.null && !all.other, all.backslashes)
	tried := map[dialect]bool{first: true}
	var furthest *badRecord
	for round := []attempt{{dialect: first}}; len(round) > 0; {
		var good, next []attempt
		for _, a := range round {
			a.table, err = r.readTable(ctx, a.dialect, largest, s)
			bad, isBad := errors.AsType[*badRecord](err)
			switch {
			case err == nil && (!a.noQuote || !a.table.quotesCells()):
				good = append(good, a)
			case isBad:
				if furthest == nil || bad.after(furthest) && !a.noQuote {
					furthest = bad
				}
				for _, cure := range a.cures(bad, all) {
					if !tried[cure.dialect] {
						tried[cure.dialect] = true
						next = append(next, cure)
					}
				}
			case err != nil && (furthest == nil || ctx.Err() != nil):
				return nil, err
			}
		}
		if len(good) > 0 {
			t := r.chooseAttempt(good)
			r.noteEscapes(t.escape, all.backslashes)
			return r.unquoteDump(ctx, t, all, s)
		}
		round = next
	}
	return nil, furthest
}

// unquoteDump returns the table as read with no quoting, if it is a dump in which quotes are text.
// Hive and PostgreSQL never quote a cell, and MySQL quotes all text or none.
func (r *reading) unquoteDump(ctx context.Context, t *table, all survey, largest sample) (*table, error) {
	// Tabs with no header are not enough, as any CSV writer may make those.
	sure := t.first.delimiter == hiveDelimiter || t.isDump() && t.escape && all.null
	if !sure || t.noQuote || t.multiline || all.quote {
		return t, nil
	}
	r.why["quote"] = "taken for a database's dump, in which a quote is text"
	if !all.hasQuotes {
		t.noQuote = true
		return t, nil
	}
	plain, err := r.readTable(ctx, dialect{comment: t.comment, escape: t.escape, unquoted: t.unquoted, noQuote: true}, t.first.file, largest)
	if err != nil || plain.quotesCells() {
		return t, context.Cause(ctx)
	}
	return plain, nil
}

// cures returns the attempts, each with one more key, that may get past bad. The likelier come first.
func (a attempt) cures(bad *badRecord, all survey) (cures []attempt) {
	with := func(change func(*attempt)) {
		cure := attempt{dialect: a.dialect, quoteAt: a.quoteAt}
		change(&cure)
		cures = append(cures, cure)
	}
	if prefix := all.comments.prefixOf(bad.text); prefix != "" && a.comment == "" {
		with(func(c *attempt) { c.comment = prefix })
	}
	if a.escape && strings.Contains(bad.text, `\`) {
		readings := []csv.Unquoted{csv.UnquotedEscapes, csv.UnquotedText}
		if all.other {
			slices.Reverse(readings)
		}
		for _, reading := range readings {
			with(func(c *attempt) { c.unquoted = reading })
		}
	}
	if all.escapes || all.null {
		with(func(c *attempt) { c.setEscape(!c.escape, all.backslashes) })
	}
	if strings.Contains(bad.text, `"`) && a.quoteAt == nil {
		with(func(c *attempt) { c.noQuote, c.quoteAt = true, bad })
		with(func(c *attempt) { c.multiline, c.quoteAt = true, bad })
	}
	return cures
}

// chooseAttempt takes one of the readings that give no bad record, and says what was in doubt.
func (r *reading) chooseAttempt(good []attempt) *table {
	chosen := good[0]
	other := slices.IndexFunc(good, func(a attempt) bool { return a.multiline })
	twoReadings := chosen.noQuote && other >= 0
	if twoReadings && !linesAreRows(chosen.table, good[other].table) {
		chosen = good[other]
	}
	if bad := chosen.quoteAt; bad != nil {
		at := r.place(bad.file, bad.line)
		r.why["quote"] = "a quote on " + at + " is no CSV quote"
		r.why["multiline"] = "a cell on " + at + " is taken to span lines, though they could be rows; if its quote is a stray, mend that line"
		if twoReadings {
			r.why["quote"] = "a quote on " + at + " is left open; if its cell does span lines, set multiline: true instead"
			r.why["multiline"] = "a quote on " + at + " is left open; if each line is a row, set quote: none instead"
		}
	}
	return chosen.table
}

func (r *reading) noteEscapes(escape bool, b backslashes) {
	switch {
	case escape && !b.escapes:
		r.why["escape"] = `\N is null, as MySQL and PostgreSQL write it; if other backslashes may be text, list it in null_values instead`
	case escape:
		r.why["escape"] = `backslashes are taken for escapes, as MySQL, PostgreSQL and Spark write them`
	case b.escapes && !b.other:
		r.sourceNotes = append(r.sourceNotes, `Backslashes are read as text. If they are escapes, such as \t or \\, set escape: '\'`)
	}
}

// linesAreRows reports whether the lines of a quoted cell make better sense as rows. They do if they
// fit the columns of numbers and times. With none of those to go by, tabs mostly come without quoting.
func linesAreRows(asRows, asCell *table) bool {
	typed := asRows.typedColumns()
	return typed >= asCell.typedColumns() && (typed > 0 || asRows.first.delimiter == '\t')
}

// place names a line in a comment.
func (r *reading) place(f dataFile, line int) string {
	if len(r.files) == 1 {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("line %d of %q", line, f.name)
}
