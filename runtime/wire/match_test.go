package wire

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// texts returns a record of strings. Each word is a name, or name:column.
func texts(fields string) Type {
	record := Record()
	for word := range strings.FieldsSeq(fields) {
		name, column, _ := strings.Cut(word, ":")
		record.Fields = append(record.Fields, Field{Name: name, Column: column, Type: text})
	}
	return record
}

// Each saved value is the name of its field, so the result shows where each has gone.
func TestFieldsAreMatchedByColumnAndName(t *testing.T) {
	const crossed, lost = "could belong to either", "looks like a rename"
	for title, c := range map[string]struct {
		from, to      string
		Matching      Matching
		read          bool
		want, refusal string
		changes       Changes
	}{
		"renamed":                {from: "x z", to: "y:x z", want: "x,z"},
		"renamed to its column":  {from: "x:c", to: "c", want: "x"},
		"renamed and moved":      {from: "x:c z", to: "z y:c", want: "z,x", changes: Changes{Rewritten: true}},
		"renamed beside a new":   {from: "x", to: "y:x n", want: "x,", changes: Changes{Gained: []string{"n"}, Rewritten: true}},
		"another column":         {from: "x", to: "x:c", want: "x", changes: Changes{Recolumned: []string{"x"}}},
		"another name too":       {from: "x", to: "y:c", refusal: lost},
		"a column read twice":    {from: "x", to: "y:x x", want: ",x", changes: Changes{Gained: []string{"y"}, Rewritten: true}},
		"one of two renamed":     {from: "a:c b:c", to: "a:c d:c", want: "a,b"},
		"both of two renamed":    {from: "a:c b:c", to: "d:c e:c", refusal: lost},
		"swapped":                {from: "a b", to: "a:b b:a", refusal: crossed},
		"swapped in a source":    {from: "a b", to: "a:b b:a", read: true, want: "b,a", changes: Changes{Rewritten: true}},
		"swapped in place":       {from: "a b", to: "b:a a:b", read: true, want: "a,b"},
		"swapped, by name":       {from: "a b", to: "a:b b:a", Matching: Matching{ByName: true}, want: "a,b"},
		"a name is used again":   {from: "a", to: "a:c b:a", refusal: crossed},
		"likewise in a source":   {from: "a", to: "a:c b:a", read: true, want: ",a", changes: Changes{Gained: []string{"a"}, Rewritten: true}},
		"unknown, and unchanged": {from: "a b", to: "a:A b:B", Matching: Matching{NoColumns: true}, want: "a,b"},
		"unknown, and alike":     {from: "a b", to: "a:b b:c", Matching: Matching{NoColumns: true}, want: "a,b"},
		"unknown, and renamed":   {from: "x z", to: "y:x z:Z", Matching: Matching{NoColumns: true}, want: "x,z"},
		"unknown, and swapped":   {from: "a b", to: "a:b b:a", Matching: Matching{NoColumns: true}, read: true, refusal: crossed},
		"unknown, and shifted":   {from: "x y", to: "y:x z:y", Matching: Matching{NoColumns: true}, read: true, refusal: crossed},
		"unknown, not its name":  {from: "x", to: "y:X", Matching: Matching{NoColumns: true}, refusal: "first resume and stop once with the old name"},
	} {
		t.Run(title, func(t *testing.T) {
			from, to := texts(c.from), texts(c.to)
			if c.read {
				c.Matching.Read = []Type{Record(Field{Name: "inner", Type: List(to)})}
			}
			var saved Writer
			for _, f := range from.Fields {
				saved.String(f.Name)
			}
			out, changes, err := c.Matching.Migrate(saved.Buf, from, to)
			if c.refusal != "" {
				require.ErrorContains(t, err, c.refusal)
				return
			}
			require.NoError(t, err)
			var got []string
			for r := NewReader(out); r.More(); {
				got = append(got, r.String())
			}
			assert.Equal(t, c.want, strings.Join(got, ","))
			assert.Equal(t, c.changes, changes)
		})
	}
}

func TestChangesAreFoundAtAnyDepth(t *testing.T) {
	order := func(name, column, fields string) Type {
		return Record(Field{Name: name, Column: column, Type: Map(text, List(Nullable(texts(fields))))})
	}
	_, changes, err := Migrate(nil, order("items", "", "a b"), order("lines", "items", "c:a b:B d"))
	require.NoError(t, err)
	assert.Equal(t, Changes{Gained: []string{"lines.d"}, Recolumned: []string{"lines.b"}, Rewritten: true}, changes)
	assert.Equal(t, []string{"d"}, changes.Within("lines").Gained)
	assert.False(t, changes.Within("line").Outdates())
}

func TestTheFieldsOfAKeyMayBeRenamed(t *testing.T) {
	saved := encode(length(1), "a", "b", 5)
	out, _, err := Migrate(saved, Map(texts("a b"), integer), Map(texts("b c:a"), integer))
	require.NoError(t, err)
	assert.Equal(t, encode(length(1), "b", "a", 5), out)

	_, _, err = Migrate(saved, Map(texts("a b"), integer), Map(texts("a:b b:a"), integer))
	assert.ErrorIs(t, err, ErrCrossed)
}

func TestIsSameField(t *testing.T) {
	record := texts("y:x k:K a:b b:a n m:n2")
	record.Fields = append(record.Fields, Field{Name: "to", Column: "ship_to", Type: Nullable(texts("land:country"))})
	assert.Equal(t, "ship_to.country", record.ColumnOf("to.land"))
	for _, c := range []struct {
		path, savedPath, savedColumn string
		want                         bool
	}{
		{"y", "x", "x", true}, {"y", "x", "", true}, {"k", "k", "", true}, {"k", "k", "old header", true},
		{"to.land", "ship_to.country", "ship_to.country", true}, {"a", "b", "b", true},
		{"a", "a", "a", false}, {"a", "a", "", false}, {"a", "b", "", false},
		{"m", "n", "n", false}, {"m", "n", "", false}, {"", "n", "n", false},
	} {
		assert.Equal(t, c.want, record.IsSameField(c.path, c.savedPath, c.savedColumn), "%+v", c)
	}
}
