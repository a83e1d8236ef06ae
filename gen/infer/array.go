package infer

import (
	"iter"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/json"
)

// walkArray is json.Walk for an array that is known to be valid. It gives each item an empty key.
func walkArray(text string, visit func(value string, kind json.Kind)) error {
	if strings.TrimSpace(text[1:len(text)-1]) == "" {
		return nil
	}
	var members strings.Builder
	before := "{"
	for item := range arrayItems(text) {
		members.WriteString(before + `"":`)
		members.WriteString(item)
		before = ","
	}
	members.WriteByte('}')
	return json.Walk(members.String(), func(_, value string, kind json.Kind) { visit(value, kind) })
}

func arrayItems(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, depth, quoted := 1, 0, false
		for i := 1; i < len(text)-1; i++ {
			switch c := text[i]; {
			case c == '\\':
				i++
			case c == '"':
				quoted = !quoted
			case quoted:
			case c == '[', c == '{':
				depth++
			case c == ']', c == '}':
				depth--
			case c == ',' && depth == 0:
				if !yield(text[start:i]) {
					return
				}
				start = i + 1
			}
		}
		yield(text[start : len(text)-1])
	}
}
