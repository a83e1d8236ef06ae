package csv_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

var syntaxes = []cell.Syntax{
	{Delimiter: ','},
	{Delimiter: ';'},
	{Delimiter: '|', Zone: cell.Zone("Asia/Tokyo")},
	{Delimiter: ',', DecimalMark: ','},
	{Delimiter: ';', DecimalMark: '.'},
}

// checkColumn checks that a column of cells reads just as package cell reads each of them.
func checkColumn[V any](t *testing.T, x cell.Syntax, cells []string, column func(*csv.Batch, int) []V, parse func(string) (V, error)) {
	var want outcome[string]
	var text strings.Builder
	for i, s := range cells {
		if strings.ContainsRune(s, rune(x.Delimiter)) || (i%23 == 22) != (i/1000%2 == 1) {
			fmt.Fprintf(&text, "12.3%c\"%s\"\n", x.Delimiter, s)
		} else {
			fmt.Fprintf(&text, "12.3%c%s\n", x.Delimiter, s)
		}
		if v, err := parse(strings.TrimSpace(s)); err != nil {
			want.Errors = append(want.Errors, fmt.Sprintf(`in.csv:%d: column "v": %v`, i+2, err))
		} else {
			want.Records = append(want.Records, fmt.Sprint(v))
		}
	}
	input := csv.NewInput([]csv.Field{{Column: "v"}}, func(b *csv.Batch, rows []string) {
		for i, v := range column(b, 0) {
			rows[i] = fmt.Sprint(v)
		}
	}, csv.InputOptions{Delimiter: rune(x.Delimiter), DecimalMark: x.DecimalMark, Zone: x.Zone})
	got := readBlocks(t, input, fmt.Appendf(nil, "unread%cv\n%s", x.Delimiter, text.String()), 1<<20)
	require.Equal(t, want.Errors, got.Errors)
	require.Equal(t, want.Records, got.Records)
}

func checkNumbers(t *testing.T, x cell.Syntax, cells []string) {
	checkColumn(t, x, cells, (*csv.Batch).Int32s, x.Int32)
	checkColumn(t, x, cells, (*csv.Batch).Int64s, x.Int64)
	checkColumn(t, x, cells, (*csv.Batch).Float64s, x.Float64)
	checkColumn(t, x, cells, (*csv.Batch).Decimals, x.Decimal)
	checkColumn(t, x, cells, (*csv.Batch).Bools, x.Bool)
}

func checkTimes(t *testing.T, x cell.Syntax, cells []string, layout string) {
	checkColumn(t, x, cells,
		func(b *csv.Batch, field int) []time.Time { return b.Dates(field, layout) },
		func(s string) (time.Time, error) { return x.Date(s, layout) })
	checkColumn(t, x, cells,
		func(b *csv.Batch, field int) []time.Time { return b.Timestamps(field, layout) },
		func(s string) (time.Time, error) { return x.Timestamp(s, layout) })
}

// mutate sometimes changes, adds or drops a character.
func mutate(r *rand.Rand, s string) string {
	if s == "" || r.IntN(3) > 0 {
		return s
	}
	i := r.IntN(len(s))
	return s[:i] + pick(r, "", "0", "2", "3", "6", "9", ".", ",", "-", "/", ":", " ", "Z", "T", "e") + s[i+r.IntN(2):]
}

func TestNumbersReadAsCellReadsThem(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	digits := func() string { return randomText(r, "0", "0", "1", "5", "9", "99") }
	for _, x := range syntaxes {
		cells := make([]string, 4000)
		for i := range cells {
			cells[i] = mutate(r, pick(r, "", "", "-")+digits()+pick(r, "", ".", ",")+digits())
			if r.IntN(20) == 0 {
				cells[i] = mutate(r, pick(r, "true", "FALSE", "9223372036854775807", "-9223372036854775808", "2147483648"))
			}
		}
		checkNumbers(t, x, cells)
	}
}

func TestTimesReadAsCellReadsThem(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 14))
	for i, layout := range []string{"", "", "", time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano, "unix"} {
		var cells []string
		for range 400 {
			at := time.Unix(r.Int64N(315e9)-62e9, r.Int64N(1e9)).UTC()
			form := pick(r, time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano, "2006-01-02 15:04:05.000")
			for range 8 {
				cells = append(cells, mutate(r, at.Add(time.Duration(r.IntN(4))*time.Hour).Format(form)))
			}
		}
		checkTimes(t, syntaxes[i%len(syntaxes)], cells, layout)
	}
}

func FuzzValues(f *testing.F) {
	f.Add("-12.50", "1,234", uint8(1))
	f.Add("2024-02-29T23:59:59Z", "2024-02-29 23:59:59.123456789", uint8(0))
	f.Add("True", "1234567890123456789", uint8(3))
	f.Fuzz(func(t *testing.T, a, b string, choice uint8) {
		if both := a + " " + b; strings.ContainsAny(both, "\"\r\n\uFFFD") {
			t.Skip()
		}
		x, cells := syntaxes[int(choice)%len(syntaxes)], []string{a, a, b, a, b}
		checkNumbers(t, x, cells)
		checkTimes(t, x, cells, "")
	})
}

func TestNullValuesThatLookClean(t *testing.T) {
	input := csv.NewInput(sgCSVFieldsOptional, sgCSVDecodeOptional, csv.InputOptions{NullValues: []string{"-999", "1900-01-01", `\N`}})
	got := read(t, input, "text,small,price,day\n"+strings.Repeat("\\N,-999,\" -999\",1900-01-01\n-9999,-99, \\N ,\\N\n", 4))
	assert.Empty(t, got.Errors)
	assert.Equal(t, slices.Repeat([]Optional{{}, {Text: runtime.Some("-9999"), Small: runtime.Some[int32](-99)}}, 4), got.Records)
}
