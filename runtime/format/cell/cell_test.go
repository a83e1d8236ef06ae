package cell_test

import (
	"math/big"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/govalues/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

type operation struct {
	name string
	run  func()
}

func cleanOperations() []operation {
	berlin, dst := cell.Syntax{Zone: cell.Zone("Europe/Berlin")}, make([]byte, 0, 64)
	when, price := time.Unix(1709649000, 123e6), decimal.MustNew(123450, 2)
	return []operation{
		{"Int64", func() { _, _ = commas.Int64("1234567") }},
		{"Float64", func() { _, _ = commas.Float64("1234.56") }},
		{"Float64Long", func() { _, _ = commas.Float64("0.30000000000000004") }},
		{"Decimal", func() { _, _ = commas.Decimal("1234.50") }},
		{"Date", func() { _, _ = commas.Date("2024-03-05", "") }},
		{"DateSpelled", func() { _, _ = commas.Date("23.11.2024", "") }},
		{"Timestamp", func() { _, _ = commas.Timestamp("2024-03-05T14:30:00.123+05:30", "") }},
		{"TimestampLocal", func() { _, _ = berlin.Timestamp("2024-03-05 14:30:00", time.DateTime) }},
		{"TimestampLayout", func() { _, _ = commas.Timestamp("05/03/2024 14:30", "02/01/2006 15:04") }},
		{"TimestampUnix", func() { _, _ = commas.Timestamp("1709649000123", "unix_ms") }},
		{"AppendInt", func() { dst = cell.AppendInt(dst[:0], 1234567) }},
		{"AppendFloat", func() { dst = cell.AppendFloat(dst[:0], 1234.56) }},
		{"AppendDecimal", func() { dst = cell.AppendDecimal(dst[:0], price) }},
		{"AppendTimestamp", func() { dst = cell.AppendTimestamp(dst[:0], when, "") }},
	}
}

func TestCleanValuesDoNotAllocate(t *testing.T) {
	for _, op := range cleanOperations() {
		assert.Zero(t, testing.AllocsPerRun(10, op.run), op.name)
	}
}

func BenchmarkCleanValues(b *testing.B) {
	for _, op := range cleanOperations() {
		b.Run(op.name, func(b *testing.B) {
			for b.Loop() {
				op.run()
			}
		})
	}
}

var ordinaryNumber = regexp.MustCompile(`^[+-]?\d+(\.\d+)?([eE][+-]?\d{1,3})?$`)

// FuzzNumber checks that the types agree on a value, with each other, with math/big and with
// whichever decimal_mark accepts it.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"12.50", "-1,234.5", "(1.234,50 €)", "1e-7", "12,34,567", "9223372036854775807", "1 000-", "１２"} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, s string, semicolon bool) {
		x := commas
		if semicolon {
			x = semicolons
		}
		n, intErr := x.Int64(s)
		float, floatErr := x.Float64(s)
		if want, err := strconv.ParseFloat(s, 64); err == nil && floatErr == nil && ordinaryNumber.MatchString(s) {
			require.InDelta(t, want, float, 0)
		}
		d, err := x.Decimal(s)
		if err != nil {
			return
		}
		got, _ := new(big.Rat).SetString(d.String())
		if ordinaryNumber.MatchString(s) {
			want, _ := new(big.Rat).SetString(s)
			require.Zero(t, want.Cmp(got), d)
		}
		require.NoError(t, floatErr)
		nearest, _ := got.Float64()
		require.InDelta(t, nearest, float, 0)
		if intErr == nil {
			require.Zero(t, d.Cmp(decimal.MustNew(n, 0)))
		}
		withPoint, pointErr := pointMark.Decimal(s)
		withComma, commaErr := commaMark.Decimal(s)
		require.True(t, pointErr == nil && withPoint == d || commaErr == nil && withComma == d)
		if semicolon && pointErr == nil && commaErr == nil {
			require.Equal(t, withPoint, withComma, "a value with two readings was accepted")
		}
		again, err := commas.Decimal(string(cell.AppendDecimal(nil, d)))
		require.NoError(t, err)
		require.Equal(t, d, again)
	})
}

// FuzzTime checks that a time agrees with package time and reads back once written.
func FuzzTime(f *testing.F) {
	layouts := []string{"", "unix", "unix_ms", "unix_us", "unix_ns", time.RFC1123, "02/01/2006 15:04:05"}
	for _, seed := range []string{
		"2024-03-05T14:30:00.5+01:00", "Tue, 05 Mar 2024 14:30:00 GMT", "5.3.2024 2:30 PM", "2024年3月5日14时30分", "20240305T143000Z",
		"-1709649000.5", "23/11/2024 01:02:03", "05/Mar/2024:07:30:00 -0700",
	} {
		for layout := range layouts {
			f.Add(seed, uint8(layout))
		}
	}
	x := cell.Syntax{Zone: cell.Zone("America/Sao_Paulo")}
	f.Fuzz(func(t *testing.T, s string, choice uint8) {
		layout := layouts[int(choice)%len(layouts)]
		if day, err := x.Date(s, layout); err == nil {
			require.Equal(t, day.Truncate(24*time.Hour), day)
		}
		got, err := x.Timestamp(s, layout)
		if err != nil {
			return
		}
		for _, known := range []string{time.RFC3339, time.RFC1123Z, "02/Jan/2006:15:04:05 -0700"} {
			if want, err := time.Parse(known, s); err == nil && layout == "" {
				require.Equal(t, want.UTC(), got)
			}
		}
		again, err := x.Timestamp(string(cell.AppendTimestamp(nil, got, "")), "")
		require.NoError(t, err)
		require.Equal(t, got, again)
	})
}
