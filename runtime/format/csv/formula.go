package csv

import "strings"

// WithoutFormula returns 007 for ="007", which keeps a spreadsheet from reformatting a value.
func WithoutFormula(text string) string {
	if len(text) >= len(`=""`) && strings.HasPrefix(text, `="`) && strings.HasSuffix(text, `"`) {
		return strings.TrimSpace(text[2 : len(text)-1])
	}
	return text
}

// formulaSize measures a cell such as ="1,234" at the front of text, or returns 0. It must be whole
// and on one line, so that no stray quote is taken for its start.
func (d dialect) formulaSize(text string) int {
	inside, found := strings.CutPrefix(text, `="`)
	if !found || d.noQuote || d.escape {
		return 0
	}
	end := strings.IndexAny(inside, "\"\r\n")
	if end < 0 || inside[end] != '"' {
		return 0
	}
	if rest := inside[end+1:]; rest != "" && !isBreak(rest[0]) && !strings.HasPrefix(rest, d.delimiter) {
		return 0
	}
	return end + len(`=""`)
}
