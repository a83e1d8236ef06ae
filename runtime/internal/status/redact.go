package status

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A reason gives a record's text in quotes, or as a number or a time.
var recordText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`column "(\\.|[^"\\])*"|"(\\.|[^"\\])*("|$)|'[^' ]{1,4}'|[^\s"(]*\d[^\s",;)]*`)
})

// terms have digits, but are the reason's own words.
var terms = []string{"UTF-8", "UTF-16", "int32", "int64", "float64"}

// Redact takes a record's text out of the reason why it is bad, and leaves the column's name.
func Redact(reason string) string {
	first := true
	return recordText().ReplaceAllStringFunc(reason, func(match string) string {
		leads := first && strings.HasPrefix(reason, match)
		first = false
		word, _, named := strings.Cut(match, ` "`)
		switch {
		case leads && word == "column", slices.Contains(terms, strings.TrimRight(match, ".:")):
			return match
		case named && word == "column":
			return word + " …"
		}
		return "…"
	})
}
