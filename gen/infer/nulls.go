package infer

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen-dev/streamgen/schema"
)

// chooseNulls sets null_values, and says in each column of text what becomes of its markers.
//
// null_values holds for every nullable field of the source, and leaves other strings alone.
func (r *reading) chooseNulls(columns []*column, fields []field) {
	nulls := map[string]bool{}
	for i, c := range columns {
		for marker := range c.markers {
			if fields[i].Type.Scalar != schema.String || r.isNullAmongText(c, marker) {
				nulls[marker] = true
			}
		}
	}
	r.source.NullValues = slices.Sorted(maps.Keys(nulls))

	for i, c := range columns {
		f := &fields[i]
		var listed, text []string
		for _, marker := range slices.Sorted(maps.Keys(c.markers)) {
			if nulls[marker] {
				listed = append(listed, marker)
			} else {
				text = append(text, marker)
			}
		}
		doubtful := slices.DeleteFunc(slices.Clone(listed), func(marker string) bool { return r.isNullAmongText(c, marker) })
		switch {
		case len(listed) == 0:
		case f.Type.Scalar != schema.String || len(doubtful) == 0:
			f.Type.Nullable = true
		case len(doubtful) == len(listed) && c.holdsCodes(doubtful) && r.mayBePlainString(c):
			f.Type.Nullable = false
			f.note(quoteAll(doubtful) + " is kept as a code like the others, though it is null in other columns; to make it null here, use string?")
		default:
			f.Type.Nullable = true
			f.note(quoteAll(doubtful) + " is read as null, as in other columns; if it is text here, use string")
		}
		if len(text) > 0 {
			f.note(quoteAll(text) + " is read as text; if it means no value, use string? and list it in null_values")
		}
	}
}

// isNullAmongText knows what databases write, and Python's bare NaN. Among text, NA may be Namibia.
func (r *reading) isNullAmongText(c *column, marker string) bool {
	if r.source.Format == "jsonl" {
		return c.bareNaN && marker == "NaN"
	}
	return marker == "NULL" || marker == `\N`
}

// mayBePlainString reports whether a string that is not nullable reads all of a column.
func (r *reading) mayBePlainString(c *column) bool {
	return !c.optional && (c.empty == 0 || r.source.Format == "csv" && !r.source.Escape)
}

// holdsCodes reports whether markers look like the column's other values, as NA does beside DE or APAC.
func (c *column) holdsCodes(markers []string) bool {
	const longestCode = 5
	return slices.Equal(markers, []string{"NA"}) && c.longest > 1 && c.longest <= longestCode && !c.lowerCase
}

func quoteAll(markers []string) string {
	var quoted []string
	for _, marker := range markers {
		quoted = append(quoted, strconv.Quote(marker))
	}
	return strings.Join(quoted, " or ")
}
