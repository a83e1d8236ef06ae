package csv_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/govalues/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// sampleRows is more than a branch predictor can learn.
const sampleRows = 40_000

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func maybe[T any](r *rand.Rand, v T) runtime.Null[T] {
	if r.IntN(4) == 0 {
		return runtime.Null[T]{}
	}
	return runtime.Some(v)
}

func sampleOrders() []Order {
	r, at := rand.New(rand.NewPCG(1, 1)), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	rows := make([]Order, sampleRows)
	for i := range rows {
		item := fmt.Sprint(pick(r, "oak ", "steel ", "leather "), pick(r, "mug ", "chair ", "blanket "), 10+r.IntN(10))
		if r.IntN(50) == 0 {
			item += pick(r, ", large", `" wide`)
		}
		at = at.Add(time.Duration(r.IntN(3)) * time.Second)
		rows[i] = Order{int64(1e6 + i), r.Int64N(105_000), item, 1 + r.Int32N(9), r.Int64N(50_000), at}
	}
	return rows
}

func sampleTrips() []Trip {
	r := rand.New(rand.NewPCG(2, 2))
	money := func() decimal.Decimal { return decimal.MustNew(r.Int64N(15_000), 2) }
	rows := make([]Trip, sampleRows)
	for i := range rows {
		at := time.Unix(1.7e9+r.Int64N(3e7), 0).UTC()
		rows[i] = Trip{
			int64(i), pick(r, "CMT", "VTS", "Curb"), at, at.Add(time.Duration(r.IntN(3e6)) * time.Millisecond),
			maybe(r, r.Int32N(6)), float64(r.IntN(3000)) / 100, float64(40e6+r.IntN(1e6)) / 1e6, float64(-74e6+r.IntN(1e6)) / 1e6,
			pick(r, "Midtown", "Upper East Side South", "JFK Airport", "SoHo"), r.IntN(2) == 0, pick(r, "cash", "card"),
			money(), maybe(r, money()), money(), maybe(r, money()), money(), maybe(r, float64(r.IntN(50))/10),
			at.Truncate(24 * time.Hour), r.Int64N(1e12), maybe(r, pick(r, "late", "left a bag behind")),
		}
	}
	return rows
}

// quoteAll quotes every cell of a file that has no quotes.
func quoteAll(text string) string {
	return `"` + strings.TrimSuffix(strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(text), `"`)
}

// split returns the decoder of a file and its blocks.
func split[T any](t testing.TB, in format.Input[T], text string) (format.Decoder[T], []string) {
	decoder, header, err := in.Begin([]byte(text), true)
	require.NoError(t, err)
	var blocks []string
	for text = text[header.Bytes:]; text != ""; {
		n := decoder.Cut([]byte(text[:min(len(text), 128<<10)])).Bytes
		blocks, text = append(blocks, text[:n]), text[n:]
	}
	return decoder, blocks
}

func perRow(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/sampleRows, "ns/row")
}

func benchmarkReading[T any](b *testing.B, name string, in format.Input[T], text string) {
	decoder, blocks := split(b, in, text)
	b.Run(name+"/cut", func(b *testing.B) {
		data := []byte(text)
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			decoder.Cut(data)
		}
		perRow(b)
	})
	b.Run(name+"/decode", func(b *testing.B) {
		var rows format.Rows[T]
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			for _, block := range blocks {
				rows.Records, rows.Spans = rows.Records[:0], rows.Spans[:0]
				decoder.Decode(block, &rows)
			}
		}
		perRow(b)
		require.Empty(b, rows.Bad)
	})
}

func BenchmarkRead(b *testing.B) {
	narrow, wide := write(b, ordersOut, sampleOrders()), write(b, tripsOut, sampleTrips())
	benchmarkReading(b, "orders", orders, narrow)
	benchmarkReading(b, "crlf", orders, strings.ReplaceAll(narrow, "\n", "\r\n"))
	benchmarkReading(b, "stray", orders, strings.NewReplacer(`"" wide"`, `" wide`, `, large"`, "", `,"`, ",").Replace(narrow))
	benchmarkReading(b, "trips", trips, wide)
	benchmarkReading(b, "quoted", trips, quoteAll(wide))
}

func benchmarkWriting[T any](b *testing.B, name string, out format.Output[T], rows []T) {
	b.Run(name, func(b *testing.B) {
		var text []byte
		for b.Loop() {
			for from := 0; from < len(rows); from += 1000 {
				text, _, _ = out.Append(text[:0], rows[from:from+1000])
			}
		}
		perRow(b)
	})
}

func BenchmarkWrite(b *testing.B) {
	benchmarkWriting(b, "orders", ordersOut, sampleOrders())
	benchmarkWriting(b, "trips", tripsOut, sampleTrips())
}

func TestNoAllocationPerRecord(t *testing.T) {
	assertFewAllocations(t, orders, ordersOut, sampleOrders())
	assertFewAllocations(t, trips, tripsOut, sampleTrips())
}

func assertFewAllocations[T any](t *testing.T, in format.Input[T], out format.Output[T], records []T) {
	text := []byte(write(t, out, records))
	decoder, blocks := split(t, in, string(text))
	block := strings.Join(blocks, "")
	var rows format.Rows[T]
	// A block takes memory for its unescaped strings, and for a Batch if none is spare.
	assert.Less(t, testing.AllocsPerRun(3, func() {
		rows.Records, rows.Spans = rows.Records[:0], rows.Spans[:0]
		decoder.Decode(block, &rows)
	}), 25.0)
	assert.Equal(t, records, rows.Records)
	assert.Zero(t, testing.AllocsPerRun(3, func() { decoder.Cut(text) }))
	assert.Zero(t, testing.AllocsPerRun(3, func() { text, _, _ = out.Append(text[:0], records) }))
}
