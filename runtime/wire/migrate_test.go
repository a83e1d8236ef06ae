package wire

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/govalues/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	text    = String().Type
	integer = Int64().Type
	id      = Field{Name: "id", Type: integer}
	name    = Field{Name: "name", Type: text}
	tags    = Field{Name: "tags", Type: List(text)}
)

// length is a value that encode writes with Len.
type length int

func encode(values ...any) []byte {
	w := Writer{Buf: []byte{}}
	for _, v := range values {
		switch v := v.(type) {
		case length:
			w.Len(int(v))
		case int:
			w.Int64(int64(v))
		case string:
			w.String(v)
		case bool:
			w.Bool(v)
		case float64:
			w.Float64(v)
		case decimal.Decimal:
			w.Decimal(v)
		case time.Time:
			w.Time(v)
		default:
			panic(fmt.Sprintf("cannot encode %T", v))
		}
	}
	return w.Buf
}

var everyScalar = []Field{
	{Name: "s", Type: text}, {Name: "b", Type: Bool().Type}, {Name: "i", Type: Int32().Type}, {Name: "l", Type: integer}, {Name: "f", Type: Float64().Type},
	{Name: "m", Type: Decimal().Type}, {Name: "d", Type: Date().Type}, {Name: "t", Type: Timestamp().Type},
}

var migrations = map[string]struct {
	from, to  Type
	old, want []byte
	dropped   []string
}{
	"reordered": {
		from: Record(id, name), old: encode(1, "a long name", 2, "b"),
		to: Record(name, id), want: encode("a long name", 1, "b", 2),
	},
	"added scalars are zero": {
		from: Record(id), old: encode(700),
		to: Record(id, Field{Name: "new", Type: Record(everyScalar...)}), want: encode(700, "", false, 0, 0, 0.0, decimal.Decimal{}, time.Time{}, time.Time{}),
	},
	"added containers are empty": {
		from: Record(id), old: encode(7, 800),
		to:   Record(Field{Name: "n", Type: Nullable(text)}, id, tags, Field{Name: "m", Type: Map(text, text)}),
		want: encode(false, 7, length(0), length(0), false, 800, length(0), length(0)),
	},
	"scalars are carried": {
		from: Record(everyScalar...), old: encode("s", true, -3, 1<<30, 1.5, decimal.MustNew(150, 2), time.Unix(0, 0), time.Unix(9, 9)),
		to: Nullable(Record(everyScalar...)), want: encode(true, "s", true, -3, 1<<30, 1.5, decimal.MustNew(150, 2), time.Unix(0, 0), time.Unix(9, 9)),
	},
	"removed": {
		from: Record(tags, id, name), old: encode(length(2), "x", "y", 1, "a"),
		to: Record(id), want: encode(1), dropped: []string{"tags", "name"},
	},
	"made nullable": {
		from: Record(id, name), old: encode(1, ""),
		to: Record(id, Field{Name: "name", Type: Nullable(text)}), want: encode(1, true, ""),
	},
	"a key reordered": {
		from: Map(Record(id, name), integer), old: encode(length(1), 1, "a", 5),
		to: Map(Record(name, id), integer), want: encode(length(1), "a", 1, 5),
	},
	"deep": {
		from: Map(text, Record(Field{Name: "users", Type: List(Nullable(Record(id, name)))})),
		old:  encode(length(2), "k", length(3), true, 1, "a", false, true, 2, "b", "l", length(0)),
		to:   Map(text, Record(id, Field{Name: "users", Type: List(Nullable(Record(name)))})),
		want: encode(length(2), "k", 0, length(3), true, "a", false, true, "b", "l", 0, length(0)),

		dropped: []string{"users.id"},
	},
	"no values": {from: Record(id, name), to: Record(id), want: encode(), dropped: []string{"name"}},
}

func TestMigrate(t *testing.T) {
	for title, c := range migrations {
		t.Run(title, func(t *testing.T) {
			out, changes, err := Migrate(c.old, c.from, c.to)
			require.NoError(t, err)
			assert.Equal(t, c.want, out)
			assert.Equal(t, c.dropped, changes.Dropped)
			if len(c.old) > 0 {
				_, _, err = Migrate(c.old[:len(c.old)-1], c.from, c.to)
				assert.ErrorContains(t, err, "malformed data")
			}
		})
	}
}

func TestEqualTypesAreNotCopied(t *testing.T) {
	data := encode(1, length(0))
	out, changes, err := Migrate(data, Record(id, tags), Record(id, Field{Name: "tags", Type: List(text)}))
	require.NoError(t, err)
	assert.Same(t, &data[0], &out[0])
	assert.Zero(t, changes)
}

func TestMigrateRefuses(t *testing.T) {
	in := func(t Type) Type { return Record(Field{Name: "user", Type: t}) }
	for _, c := range []struct {
		from, to Type
		want     string
	}{
		{integer, Int32().Type, "the value was int64 and is now int32"},
		{Date().Type, Timestamp().Type, "the value was date and is now timestamp"},
		{in(Nullable(text)), in(text), `field "user" was string? and is now string`},
		{in(text), in(Nullable(integer)), `field "user" was string and is now int64?`},
		{text, List(text), "the value was string and is now list[string]"},
		{in(List(Record(id))), in(List(Record(Field{Name: "id", Type: text}))), `field "user.id" was int64 and is now string`},
		{in(Record(id, name)), in(Record(id, Field{Name: "title", Type: text})), `lost "user.name" and gained "user.title", which looks like a rename`},
		{in(Map(text, text)), in(Map(Nullable(text), text)), `the key of field "user" was string and is now string?`},
		{Map(Record(id), text), Map(Record(id, name), text), "was {id: int64} and is now {id: int64, name: string}"},
		{Map(Record(id, name), text), Map(Record(id), text), "was {id: int64, name: string} and is now {id: int64}"},
		{Type{Kind: kindList}, List(text), "a part is missing"},
		{Record(id), Record(id, Field{Name: "x", Type: Scalar("uint8")}), `"uint8" is not a known type`},
		{Record(id, id), Record(id), `two fields are called "id"`},
	} {
		_, _, err := Migrate(nil, c.from, c.to)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestMigrateEndsOnBytesThatNoValueTakes(t *testing.T) {
	_, _, err := Migrate([]byte{1}, Record(), Record(id))
	assert.ErrorContains(t, err, "malformed data")
}

// Whatever Migrate accepts, it must turn into values of the new type.
func FuzzMigrate(f *testing.F) {
	for _, c := range migrations {
		types, err := json.Marshal([2]Type{c.from, c.to})
		require.NoError(f, err)
		f.Add(types, c.old)
	}
	f.Fuzz(func(t *testing.T, descriptors, data []byte) {
		var types [2]Type
		if json.Unmarshal(descriptors, &types) != nil || equal(&types[0], &types[1]) {
			return
		}
		out, changes, err := Migrate(data, types[0], types[1])
		if err != nil || len(changes.Dropped) > 0 { // what is left may take no bytes
			return
		}
		_, _, err = Migrate(out, Record(Field{Name: "v", Type: types[1]}), Record())
		require.NoError(t, err)
	})
}
