package json

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// maxWrapping is how deep in an object an array of records is looked for.
const maxWrapping = 3

// wrapsRecords tells an object that lacks a column from one that only wraps the records, as an API's
// reply does. It returns nil for the first.
func (t *tape) wrapsRecords(column int) error {
	text := t.text[:wholeLength(t.text)]
	if !strings.Contains(text, "[") {
		return nil
	}
	keys := t.findRecords(text, column, maxWrapping)
	if keys == nil {
		return nil
	}
	return fmt.Errorf("the object has no such key; the records seem to be in the array under %s, so take them out first, as with jq -c %s",
		cell.Quote(strings.Join(keys, ".")), jqElements(keys))
}

// findRecords returns the keys that lead to an array whose first element has the column.
func (t *tape) findRecords(text string, column, depth int) (keys []string) {
	_ = Walk(text, func(key, value string, kind Kind) { // an error only ends the search
		switch {
		case keys != nil || kind != Composite:
		case value[0] == '[' && t.hasColumn(value[skipGap(value, 1):], column):
			keys = []string{key}
		case value[0] == '{' && depth > 1:
			if inner := t.findRecords(value, column, depth-1); inner != nil {
				keys = append([]string{key}, inner...)
			}
		}
	})
	return keys
}

// hasColumn reports whether text starts with an object that has the column.
func (t *tape) hasColumn(text string, column int) bool {
	if text[0] != '{' {
		return false
	}
	element := newTape(t.layouts)
	element.loadFirst(text)
	return element.record().at(column).kind != absent
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// jqElements returns the filter for the elements of an array, quoted for a shell.
func jqElements(keys []string) string {
	var filter strings.Builder
	for _, key := range keys {
		if !identifier.MatchString(key) {
			quoted, _ := json.Marshal(key) // any string has a form
			key = strings.ReplaceAll(string(quoted), "'", `\u0027`)
		}
		filter.WriteString("." + key)
	}
	return "'" + filter.String() + "[]'"
}
