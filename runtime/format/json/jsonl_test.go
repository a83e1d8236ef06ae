package json_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
)

// Values are tested through generated codecs, in gen/internal/jsongen, and layouts in runtime/connector/file.

var ids = json.Input(json.Record(json.Column{Name: "id"}), func(o json.Values, _ *struct{}, id *int64) { *id = o.Int64(0) }, json.Options{})

func TestAStrayLineIsOnlyABadRecord(t *testing.T) {
	const text = "[INFO] starting\n{\"id\":1}\n{\"id\": 2}\n{\"x\":0,\"id\":3}\n"
	decoder, _, err := ids.Begin([]byte(text), false)
	require.NoError(t, err)
	var rows format.Rows[int64]
	decoder.Decode(text, &rows)
	assert.Equal(t, []int64{1, 2, 3}, rows.Records)
	require.Len(t, rows.Bad, 1)
	assert.Equal(t, format.Span{End: 15}, rows.Bad[0].Span)
}

func TestAWrapperIsToldFromAnObjectThatLacksAKey(t *testing.T) {
	const nullable = `end the field's type with "?"`
	for text, want := range map[string]string{
		`{"data":[{"id":1},{"id":2}]}`:                        `in the array under "data", so take them out first, as with jq -c '.data[]'`,
		`{"links":[{"to":1}],"r":{"items": [ {"ID":1}]}}`:     `under "r.items", so take them out first, as with jq -c '.r.items[]'`,
		`{"it's $(x)":[{"id":1}]}`:                            `jq -c '."it\u0027s $(x)"[]'`,
		`{"tags":["id"],"none":[],"lines":[{"n":1}],"s":"["}`: nullable,
		`{"parent":{"id":1}}`:                                 nullable,
	} {
		_, err := ids.Parse(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestWalk(t *testing.T) {
	var got []any
	visit := func(key, value string, kind json.Kind) { got = append(got, key, value, kind) }
	require.NoError(t, json.Walk(`{"a\n":"\u00e9", "b":{"c":[1]},"d":1.50}`, visit))
	assert.Equal(t, []any{"a\n", "é", json.String, "b", `{"c":[1]}`, json.Composite, "d", "1.50", json.Number}, got)
	assert.ErrorContains(t, json.Walk(`{"a":1} x`, visit), "nothing after")
}
