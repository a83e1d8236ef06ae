package runtime_test

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/govalues/decimal"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
)

func TestListsAndMapsDoNotShareWhatTheyWereMadeOf(t *testing.T) {
	items, entries := []int{1, 2}, map[string]int{"b": 2, "a": 1}
	list, table := runtime.ListOf(items...), runtime.MapOf(entries)
	items[0], entries["a"] = 9, 9
	assert.Equal(t, []int{1, 2}, slices.Collect(list.All()))
	assert.Equal(t, map[string]int{"a": 1, "b": 2}, maps.Collect(table.All()))
	assert.Equal(t, "[1 2] map[a:1 b:2]", fmt.Sprint(list, table))

	copied := list
	require.NoError(t, json.Unmarshal([]byte("[7,8]"), &copied))
	assert.Equal(t, 1, list.At(0))

	_, found := table.Get("aa")
	assert.False(t, found)
	assert.Equal(t, runtime.List[int]{}, runtime.ListOf(items[:0]...))
}

func TestValuesAreJSON(t *testing.T) {
	type row struct {
		None, Some runtime.Null[int]
		Empty      runtime.List[int]
		Table      runtime.Map[int32, runtime.List[runtime.Null[string]]]
	}
	want := row{Some: runtime.Some(0), Table: runtime.MapOf(map[int32]runtime.List[runtime.Null[string]]{1: runtime.ListOf(runtime.Some("a"), runtime.Null[string]{})})}
	text, err := json.Marshal(want)
	require.NoError(t, err)
	assert.JSONEq(t, `{"None":null,"Some":0,"Empty":[],"Table":{"1":["a",null]}}`, string(text))
	got := row{None: runtime.Some(5)}
	require.NoError(t, json.Unmarshal(text, &got))
	assert.Equal(t, want, got)
}

// throughSQL takes a value and a null out and back, as database/sql and pgx do.
func throughSQL[T any](t *testing.T, oid uint32, v T) {
	t.Helper()
	types := pgtype.NewMap()
	types.RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}})
	for _, want := range []runtime.Null[T]{runtime.Some(v), {}} {
		value, err := driver.DefaultParameterConverter.ConvertValue(want)
		require.NoError(t, err)
		got := runtime.Some(v)
		require.NoError(t, got.Scan(value))
		assert.Equal(t, want, got)

		format := types.FormatCodeForOID(oid)
		sent, err := types.Encode(oid, format, want, nil)
		require.NoError(t, err)
		assert.Equal(t, want.Valid, sent != nil)
		got = runtime.Null[T]{Valid: true}
		require.NoError(t, types.Scan(oid, format, sent, &got))
		assert.Equal(t, want, got)
	}
}

func TestNullIsSQL(t *testing.T) {
	type status string
	throughSQL(t, pgtype.TextOID, "a")
	throughSQL(t, pgtype.TextOID, status("paid"))
	throughSQL(t, pgtype.BoolOID, true)
	throughSQL(t, pgtype.Int4OID, int32(-7))
	throughSQL(t, pgtype.Int8OID, int64(1)<<60)
	throughSQL(t, pgtype.Float8OID, 2.5)
	throughSQL(t, pgtype.NumericOID, decimal.MustParse("12.50"))
	throughSQL(t, pgtype.DateOID, time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC))
	throughSQL(t, pgtype.TimestamptzOID, time.Date(2026, 3, 1, 10, 0, 0, 5000, time.UTC))
}
