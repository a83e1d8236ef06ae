package cell_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/govalues/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

var (
	commas     = cell.Syntax{Delimiter: ','}
	semicolons = cell.Syntax{Delimiter: ';'}
	pointMark  = cell.Syntax{Delimiter: ';', DecimalMark: '.'}
	commaMark  = cell.Syntax{Delimiter: ';', DecimalMark: ','}
)

// cases maps a cell to how it is written once read or, after a "!", to part of its error.
type cases map[string]string

func (c cases) check(t *testing.T, rewrite func(string) ([]byte, error)) {
	t.Helper()
	for text, want := range c {
		got, err := rewrite(text)
		if message, refused := strings.CutPrefix(want, "!"); refused {
			assert.ErrorContains(t, err, message, "%q gave %s", text, got)
		} else if assert.NoError(t, err) {
			assert.Equal(t, want, string(got), text)
		}
	}
}

func rewriter[T any](read func(string) (T, error), write func([]byte, T) []byte) func(string) ([]byte, error) {
	return func(s string) ([]byte, error) {
		v, err := read(s)
		return write(nil, v), err
	}
}

func TestDecimal(t *testing.T) {
	for _, x := range []cell.Syntax{commas, semicolons} {
		cases{
			"12.50": "12.50", "-0.05": "-0.05", "+7": "7", ".5": "0.5", "5.": "5", "25,00": "25.00", "0,125": "0.125",
			"0.125": "0.125", "1234.567": "1234.567", "1,234.50": "1234.50", "1.234,50": "1234.50", "1.234.567": "1234567",
			"1 234,5": "1234.5", "1\u202f234": "1234", "1’234.50": "1234.50", "12,34,567.5": "1234567.5", "−3": "-3",
			"(1,234.50)": "-1234.50", "12.5-": "-12.5", "-$5.00": "-5.00", "$ (5.00)": "-5.00", "1.234,50 €": "1234.50",
			"１２．５": "12.5", "1.5e3": "1500", "1.234E-2": "0.01234", "0E-8": "0.00000000", "-0.00": "0.00",
			"9999999999999999999": "9999999999999999999", "12.500000000000000000": "12.50000000000000000",
			"1,234": "!decimal_mark", "12,5O": `!"12,5O" is not a decimal`, "12345678901234567.8951": "!rounded",
			"1e19": "!rounded", "1e-20": "!rounded", "1,23,4": "!not a", "1,234 567": "!not a", "12 34": "!not a",
			"1.2.3": "!not a", "--1": "!not a", "(-1)": "!not a", "5¢": "!not a", "12%": "!percentage", "e5": "!not a",
			"12,-": "!price tag", "1'200.–": "!price tag", "€ 12,-": "!price tag", "12,- €": "!price tag", "12,--": "!price tag", "5 €-": "-5",
			"": "!empty", "NA": "!null_values", "NaN": "!null_values", "-": "!null_values", "$": "!not a",
		}.check(t, rewriter(x.Decimal, cell.AppendDecimal))
	}
	cases{"1.234": "1.234"}.check(t, rewriter(commas.Decimal, cell.AppendDecimal))
	cases{"1.234": "!decimal_mark", "-12.345": "!decimal_mark"}.check(t, rewriter(semicolons.Decimal, cell.AppendDecimal))
	cases{"1.234": "1.234", "1,234": "1234", "25,00": "!decimal_mark"}.check(t, rewriter(pointMark.Decimal, cell.AppendDecimal))
	cases{"1.234": "1234", "1,234": "1.234", "25.00": "!decimal_mark"}.check(t, rewriter(commaMark.Decimal, cell.AppendDecimal))
}

func TestInt(t *testing.T) {
	cases{
		"007": "7", "2.0": "2", "2,00": "2", "1,234": "1234", "1,000": "1000", "1e+05": "100000", "-0": "0", "1 000": "1000",
		"9223372036854775807": "9223372036854775807", "-9223372036854775808": "-9223372036854775808",
		"9223372036854775808": "!outside", "-9223372036854775809": "!outside", "9007199254740993.0": "9007199254740993",
		"2.5": "!fraction", "1.234": "!fraction", "1.000": "!decimal_mark", "1.23457E+15": "!spreadsheet", "0x10": "!not an",
	}.check(t, rewriter(commas.Int64, cell.AppendInt))
	cases{"1.234": "1234", "1,234": "1234", "1.000": "!decimal_mark", "1,000": "!decimal_mark"}.check(t, rewriter(semicolons.Int64, cell.AppendInt))
	cases{"1.000": "1000", "1,000": "1"}.check(t, rewriter(commaMark.Int64, cell.AppendInt))
	cases{"-2147483648": "-2147483648", "2147483648": "!-2147483648 to 2147483647"}.check(t,
		rewriter(commas.Int32, func(dst []byte, n int32) []byte { return cell.AppendInt(dst, int64(n)) }))
}

func TestFloat(t *testing.T) {
	cases{
		"0.1": "0.1", "-0": "-0", "1,234.5": "1234.5", "2,5": "2.5", "1e-7": "0.0000001", "1e21": "1e+21", "1,5E3": "1500",
		"0.30000000000000004": "0.30000000000000004", "NaN": "NaN", "-inf": "-Inf", "Infinity": "+Inf",
		"1e999": "!range", "1e-999": "!range", "0x1p3": "!not a", "1_000": "!not a", "1,234": "!decimal_mark",
	}.check(t, rewriter(commas.Float64, cell.AppendFloat))
	cases{"1.234": "!decimal_mark", "NaN": "NaN", "1.234e2": "123.4"}.check(t, rewriter(semicolons.Float64, cell.AppendFloat))
}

func TestBool(t *testing.T) {
	cases{
		"TRUE": "true", "Yes": "true", "y": "true", "T": "true", "1": "true", "1.0": "true",
		"False": "false", "NO": "false", "n": "false", "f": "false", "0": "false", "2": "!true/false", "": "!empty",
	}.check(t, rewriter(commas.Bool, cell.AppendBool))
}

func TestNumbersAreWrittenAsTheLibrariesWouldAndReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		n := int64(random.Uint64()) >> random.IntN(64)
		checkRoundTrips(t, n, random.IntN(20), math.Float64frombits(random.Uint64()))
		checkRoundTrips(t, n, 2, float64(n)/math.Pow10(random.IntN(9)))
	}
}

func checkRoundTrips(t *testing.T, n int64, scale int, f float64) {
	text := string(cell.AppendInt(nil, n))
	require.Equal(t, strconv.FormatInt(n, 10), text)
	gotInt, err := commas.Int64(text)
	require.NoError(t, err)
	require.Equal(t, n, gotInt)

	d := decimal.MustNew(n, scale)
	text = string(cell.AppendDecimal(nil, d))
	require.Equal(t, d.String(), text)
	gotDecimal, err := commas.Decimal(text)
	require.NoError(t, err)
	require.Equal(t, d, gotDecimal)

	text = string(cell.AppendFloat(nil, f))
	if math.Abs(f) < 1e21 {
		require.Equal(t, strconv.FormatFloat(f, 'f', -1, 64), text)
	}
	gotFloat, err := commas.Float64(text)
	require.NoError(t, err)
	require.True(t, math.Float64bits(f) == math.Float64bits(gotFloat) || math.IsNaN(f) && math.IsNaN(gotFloat), text)
}
