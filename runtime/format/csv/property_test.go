package csv_test

import (
	stdcsv "encoding/csv"
	"flag"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/govalues/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

func randomText(r *rand.Rand, pieces ...string) string {
	var text strings.Builder
	for range r.IntN(pick(r, 2, 5, 12)) {
		text.WriteString(pick(r, pieces...))
	}
	return text.String()
}

func awkwardText(r *rand.Rand) string {
	if r.IntN(3) == 0 {
		return randomText(r, "a", "é", "some text", "0123456789abcdef")
	}
	return randomText(r, "a", "some text", "山", `"`, ",", ";", "§", "\n", "\r", "\r\n", " ", "\t", "\u00A0", "\u3000", `\.`, "\x00.", "\x1A", "\uFFFD", "\uFEFF", "NA")
}

func TestReadsAsEncodingCSVDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	input := csv.NewInput(sgCSVFieldsTexts, sgCSVDecodeTexts, csv.InputOptions{NoTrim: true, Multiline: csv.MultilineAlways})
	for range 150 {
		var text strings.Builder
		text.WriteString("c,unread,a,b\n")
		stray, ending := pick(r, `"`, "x"), pick(r, "\n", "\r\n")
		for range r.IntN(pick(r, 10, 10, 10, 900)) {
			for _, separator := range []string{",", ",", ",", ending} {
				switch r.IntN(4) {
				case 0:
					text.WriteString(`"` + randomText(r, "a", "long words", `""`, ",", "\n", "é") + pick(r, `a"`, `"""`, "\n\""))
				case 1:
					text.WriteString("12" + randomText(r, stray, " ", "é"))
				}
				text.WriteString(separator)
			}
			if r.IntN(300) == 0 {
				text.WriteString(ending)
			}
		}
		file := strings.TrimSuffix(text.String(), pick(r, "", ending))

		var want outcome[Texts]
		reader := stdcsv.NewReader(strings.NewReader(file))
		reader.LazyQuotes = true
		for cells, err := reader.Read(); err != io.EOF; cells, err = reader.Read() {
			require.NoError(t, err)
			if line, _ := reader.FieldPos(0); line > 1 && strings.Join(cells, "") != "" {
				want.Records, want.Lines = append(want.Records, Texts{cells[2], cells[3], cells[0]}), append(want.Lines, line)
			}
		}
		require.Equal(t, want, read(t, input, file))
	}
}

func TestWritesAsEncodingCSVDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	unquotedByGo := strings.NewReplacer("\x00", "", "\x1A", "", "\uFEFF", "")
	for _, delimiter := range ",;\t a§" {
		var want strings.Builder
		writer := stdcsv.NewWriter(&want)
		writer.Comma = delimiter
		require.NoError(t, writer.Write(sgCSVColumnsTexts))
		rows := make([]Texts, 2000)
		for i := range rows {
			text := func() string { return strings.TrimRight(unquotedByGo.Replace(awkwardText(r)), " \t\r\n\u00A0\u3000") }
			if rows[i] = (Texts{text(), text(), text()}); rows[i] == (Texts{}) {
				rows[i].B = "b"
			}
			require.NoError(t, writer.Write([]string{rows[i].A, rows[i].B, rows[i].C}))
		}
		writer.Flush()
		assert.Equal(t, want.String(), write(t, csv.NewOutput(sgCSVColumnsTexts, sgCSVEncodeTexts, csv.OutputOptions{Delimiter: delimiter}), rows))
	}
}

func checkRoundTrip[T any](t *testing.T, out format.Output[T], in format.Input[T], random func() T) {
	t.Helper()
	rows := make([]T, 700)
	for i := range rows {
		rows[i] = random()
	}
	got := read(t, in, write(t, out, rows))
	require.Empty(t, got.Errors)
	require.Equal(t, rows, got.Records)
}

func randomOptional(r *rand.Rand) Optional {
	if r.IntN(20) == 0 {
		return Optional{}
	}
	large := func() int64 { return int64(r.Uint64()) >> r.IntN(64) }
	at := time.Unix(pick(r, r.Int64N(315e9)-62e9, r.Int64N(7e9)-22e8), pick(r, 0, r.Int64N(1e3)*1e6, r.Int64N(1e9))).UTC()
	return Optional{
		maybe(r, awkwardText(r)+pick(r, "x", " ")), maybe(r, r.IntN(2) == 0), maybe(r, int32(large())), maybe(r, large()),
		maybe(r, pick(r, r.NormFloat64(), float64(large())/math.Pow10(r.IntN(9)), math.Inf(1), 1e300, 5e-324)),
		maybe(r, decimal.MustNew(large(), r.IntN(pick(r, 4, 20)))), maybe(r, at.Truncate(24*time.Hour)), maybe(r, at),
	}
}

func TestRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	// Where every field is a string, the lines of a cell may well read as records.
	multiline := csv.InputOptions{Multiline: csv.MultilineAlways}
	checkRoundTrip(t, textRowsOut, csv.NewInput(sgCSVFieldsTexts, sgCSVDecodeTexts, multiline), func() Texts {
		return Texts{awkwardText(r), awkwardText(r), awkwardText(r)}
	})
	checkRoundTrip(t, lonesOut, csv.NewInput(sgCSVFieldsLone, sgCSVDecodeLone, multiline), func() Lone { return Lone{awkwardText(r)} })
	oneLine := strings.NewReplacer("\r", "", "\n", "")
	checkRoundTrip(t, lonesOut, lones, func() Lone { return Lone{oneLine.Replace(awkwardText(r))} })
	checkRoundTrip(t, loneNumbersOut, loneNumbers, func() LoneNumber { return LoneNumber{maybe(r, r.Int64N(1000))} })
	checkRoundTrip(t, optionalsOut, optionals, func() Optional { return randomOptional(r) })
}

func TestRoundTripWithOptions(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for _, delimiter := range ",;\t| -.:1Z§，" {
		mark, noHeader := pick[byte](r, '.', ','), r.IntN(2) == 0
		checkRoundTrip(t,
			csv.NewOutput(sgCSVColumnsOptional, sgCSVEncodeOptional, csv.OutputOptions{Delimiter: delimiter, DecimalMark: mark, NoHeader: noHeader}),
			csv.NewInput(sgCSVFieldsOptional, sgCSVDecodeOptional, csv.InputOptions{Delimiter: delimiter, DecimalMark: mark, NoHeader: noHeader}),
			func() Optional { return randomOptional(r) })
	}
}

func TestRowsLongerThanAWindow(t *testing.T) {
	rows := []Texts{{"x", "y", "z"}, {strings.Repeat("é\"\r\n", 50_000), strings.Repeat("x", 20_000), ""}, {"d", "e", "f"}}
	for _, size := range []int{30_000, 1 << 20} {
		got := readBlocks(t, textRows, []byte(write(t, textRowsOut, rows)), size)
		assert.Equal(t, outcome[Texts]{Records: rows, Lines: []int{2, 3, 50_004}}, got)
	}
}

func TestSpreadsheetKeepsFormulasAsText(t *testing.T) {
	out := csv.NewOutput(sgCSVColumnsLone, sgCSVEncodeLone, csv.OutputOptions{Spreadsheet: true})
	assert.Equal(t, "\uFEFFtext\r\n'=1\r\n'+1\r\n'-1\r\n'@a\r\n\"'\ta\"\r\n\"' =1\"\r\n'＝1\r\n\"'=a,b\"\r\na=1\r\n\"\"\r\n",
		write(t, out, []Lone{{"=1"}, {"+1"}, {"-1"}, {"@a"}, {"\ta"}, {" =1"}, {"＝1"}, {"=a,b"}, {"a=1"}, {""}}))
}

// checkAnyText checks that text reads alike in blocks of step bytes, as records that can be written back.
func checkAnyText(t *testing.T, text string, flags uint16, step int) {
	bit := func(n int) int { return int(flags >> n & 1) }
	options := csv.InputOptions{
		NoHeader: bit(0) == 1, NoTrim: bit(1) == 1, Delimiter: rune(bit(2)) * '§', SkipRows: bit(3),
		NullValues: []string{"NA", "-1"}[:2*bit(4)], NoQuote: bit(5) == 1, Escape: bit(6) == 1, Comment: "#"[:bit(7)],
		Multiline: csv.Multiline(bit(8) + bit(9)), SkipAfterHeader: bit(10), SkipFooter: bit(11) + bit(12),
		Unquoted: csv.Unquoted(bit(13) * (2 - bit(14))),
	}
	fields := slices.Clone(sgCSVFieldsOptional)
	for i := range fields {
		fields[i].Optional = true
	}
	fields[0].Column, fields[2].Column = "a", "b" // so that one header suits both records
	typed := csv.NewInput(fields, sgCSVDecodeOptional, options)
	whole, parts := readBlocks(t, typed, []byte(text), len(text)+1), readBlocks(t, typed, []byte(text), step)
	require.Equal(t, write(t, optionalsOut, whole.Records), write(t, optionalsOut, parts.Records), "%q in blocks of %d with %+v", text, step, options) // NaN is not NaN
	require.Equal(t, whole.Errors, parts.Errors, "%q in blocks of %d with %+v", text, step, options)

	texts := csv.NewInput(sgCSVFieldsTexts, sgCSVDecodeTexts, options)
	got := readBlocks(t, texts, []byte(text), len(text)+1)
	require.Equal(t, got, readBlocks(t, texts, []byte(text), step), "%q in blocks of %d with %+v", text, step, options)
	// Only a file with no header can hold any record.
	written := write(t, csv.NewOutput(sgCSVColumnsTexts, sgCSVEncodeTexts, csv.OutputOptions{NoHeader: true}), got.Records)
	require.True(t, utf8.ValidString(written))
	if !strings.Contains(written, "\x00\x00\x00\x00") {
		back := csv.InputOptions{NoHeader: true, Delimiter: ',', NoFooter: true, Multiline: csv.MultilineAlways}
		require.Equal(t, got.Records, readBlocks(t, csv.NewInput(sgCSVFieldsTexts, sgCSVDecodeTexts, back), []byte(written), step).Records)
	}
}

var dialectRuns = flag.Int("dialect-runs", 1000, "how many random files to read in random dialects")

func TestBlocksMakeNoDifferenceInAnyDialect(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 14))
	pieces := []string{
		"x,y,z\n", "x,1,z\n", "x,2,z\r\n", "x,", ",", "\n", "\n", "\r", `"`, `"q",`, `,"`, `\`, " ", "#", "\x00", "\uFEFF",
		"a,b,c\n", "b,a,c", "Total,", "Total,1,z\n", "note\n", "\xFF", "\x1A", `="1,2"`, "=", strings.Repeat("long ", 20),
	}
	for range *dialectRuns {
		var text strings.Builder
		title := pick(r, "", "", "", "note\n", "#\n", "x,y,z\n", "# x\r\nnote\r\n\r\n")
		text.WriteString(title + pick(r, "a,b,c\n", "a,b,c\r") + pick(r, title, "") + "a,b,c\n")
		for range r.IntN(pick(r, 8, 30, 200)) {
			text.WriteString(pick(r, pieces...))
			if r.IntN(30) == 0 {
				text.WriteString(title + "a,b,c\n")
			}
		}
		bits := r.Uint32()
		flags := uint16(bits) & uint16(bits>>16) // each option in one run of four
		file := text.String()
		if flags&4 != 0 {
			file = strings.ReplaceAll(file, ",", "§")
		} else if r.IntN(8) == 0 {
			file = strings.ReplaceAll(file, "a,b,c", "a,b,\"c\n\"") // a header of two lines
		}
		checkAnyText(t, file, flags, 1+r.IntN(pick(r, 3, 100)))
	}
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		"a,b,c\n1,\"2\"\"\n\",3\r\n,,\n\n4, \"5\" ,6\"\r7", "\uFEFFsep=;\nTitle\nC;x;B;a;\n1;2;3;4\n", "\xFF\xFEa\x00\n\x00",
		"a|day|at|price\nx|2024-02-29|2024-02-29 10:00:00.5|-1,5\n", "id§name\n1§\"x\"\n",
		"a,b,c\nm,s,kg\n1,\"2,3\n#,\"\n\x004,\\\"5\\\n,\\N\n7,8,9\uFEFFa,b,c\nTotal,1,2\n",
	} {
		f.Add(seed, uint16(0), uint8(3))
		f.Add(seed, uint16(5), uint8(70))
		f.Add(seed, uint16(0b1100_1100_0000), uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, flags uint16, size uint8) {
		checkAnyText(t, text, flags, 1+int(size)+len(text)/16)
	})
}
