package csv_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

// notes reads an integer id, a title and a nullable note, and spells each record as id|title|note.
func notes(options csv.InputOptions) format.Input[string] {
	fields := []csv.Field{{Column: "id"}, {Column: "title", Text: true}, {Column: "note", Text: true, Nullable: true}}
	return csv.NewInput(fields, func(b *csv.Batch, rows []string) {
		for i, id := range b.Int64s(0) {
			rows[i] = fmt.Sprint(id)
		}
		for field := 1; field <= 2; field++ {
			for i, text := range b.Strings(field) {
				rows[i] += "|" + text
			}
		}
	}, options)
}

type noteFile struct {
	text    string // under the header, unless it has its own
	options csv.InputOptions
	want    []string
	errors  []string // the line of each, and then words that it has, divided by …
}

func checkNoteFiles(t *testing.T, files map[string]noteFile) {
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			text, own := strings.CutPrefix(file.text, "^")
			if !own {
				text = "id,title,note\n" + text
			}
			got := read(t, notes(file.options), text)
			assert.Equal(t, file.want, got.Records)
			require.Len(t, got.Errors, len(file.errors))
			for i, want := range file.errors {
				for words := range strings.SplitSeq("in.csv:"+want, "…") {
					assert.Contains(t, got.Errors[i], words)
				}
			}
		})
	}
}

func list(items ...string) []string { return items }

func TestOpenQuotes(t *testing.T) {
	always, never := csv.InputOptions{Multiline: csv.MultilineAlways}, csv.InputOptions{Multiline: csv.MultilineNever}
	const twoReadings = "1,\"a,x\n2,b,y\n3,12\",z\n"
	checkNoteFiles(t, map[string]noteFile{
		"two readings":        {text: twoReadings, want: list("2|b|y", `3|12"|z`), errors: list(`2: column "title"…quote: none…multiline: true`)},
		"multiline: true":     {text: twoReadings, options: always, want: list("1|a,x\n2,b,y\n3,12|z")},
		"quote: none":         {text: twoReadings + "4,\"d\",\"\"\n", options: csv.InputOptions{NoQuote: true}, want: list(`1|"a|x`, "2|b|y", `3|12"|z`, `4|"d"|""`)},
		"multiline: false":    {text: "1,a,\"x\ny\"\n2,\"b\",y", options: never, want: list("2|b|y"), errors: list("2:…`multiline` is false", "3:")},
		"closed by the next":  {text: "1,\"a,x\n2,12\",y\n", want: list(`2|12"|y`), errors: list("2:")},
		"blank line between":  {text: "1,\"a,x\r\r\n2,12\",y\r\r\n", want: list(`2|12"|y`), errors: list("2:…multiline")},
		"first line is short": {text: "1,\"a\n2,b,y\nend\",z\n", want: list("1|a\n2,b,y\nend|z")},
		"next line is prose":  {text: "1,a,\"x\nso, then, y\"\n", want: list("1|a|x\nso, then, y")},
		"two cells of lines":  {text: "1,\"a\nb\",\"\nc\n\"\n2,b,\n", want: list("1|a\nb|\nc\n", "2|b|")},
		"records within":      {text: "1,\"a\n2,b,\n\n3,c,\n4,d,\n5,12\",\n", want: list("2|b|", "3|c|", "4|d|", `5|12"|`), errors: list("2:")},
		"closed by an opener": {text: "1,\"a\n2,\"b\",y\n", want: list("2|b|y"), errors: list("2:")},
		"closed too narrow":   {text: "1,\"a\n2,b,12\"\n", want: list(`2|b|12"`), errors: list("2:")},
		"real but too wide":   {text: "1,\"a\nb\",x,y\n2,b,\n", want: list("2|b|"), errors: list("2: the row has 4 cells")},
		"one on every line":   {text: "1,\"a,\n2,\"b,\n3,\"c,\n4,d,", want: list("4|d|"), errors: list("2:", "3:", "4:")},
		"never closed":        {text: "1,\"a\n2,b,\n", want: list("2|b|"), errors: list("2:")},
		"never closed, true":  {text: "1,\"a\n2,b,\n", options: always, errors: list("2:…never closes")},
		"no header":           {text: "^1;\"a;x\n2;b;y\n", options: csv.InputOptions{NoHeader: true}, want: list("2|b|y"), errors: list("1:")},
		"text after a quote":  {text: "1,\"Big\" Joe,\n", errors: list("2:…quote: none")},
	})
}

func TestBackslashEscapes(t *testing.T) {
	escape, dump := csv.InputOptions{Escape: true}, csv.InputOptions{Escape: true, NoQuote: true, NoHeader: true, NoTrim: true}
	spark, database := csv.InputOptions{Escape: true, Unquoted: csv.UnquotedText}, csv.InputOptions{Escape: true, Unquoted: csv.UnquotedEscapes}
	const paths = `1,C:\new\temp,\N` + "\n" + `2,\\srv\x,"a,b\\n"` + "\n"
	checkNoteFiles(t, map[string]noteFile{
		"paths are text":    {text: paths + `3,dir\,dir\` + "\n" + `4,a\,"b\""`, options: spark, want: list(`1|C:\new\temp|`, `2|\\srv\x|a,b\n`, `3|dir\|dir\`, `4|a\|b"`)},
		"paths are escapes": {text: paths, options: database, want: list("1|C:\new\temp|", `2|\srv\x|a,b\n`)},
		"paths in doubt":    {text: paths + `3,dir\,x`, options: escape, errors: list("2:…`escape_unquoted", "3:…`escape_unquoted", "4:…`escape_unquoted")},
		"tabs lessen doubt": {text: "^id\ttitle\tnote\n1\ta\\nb\\\\\t\n2\ta\\$\t\n", options: escape, want: list("1|a\nb\\|"), errors: list("3:…`escape_unquoted")},
		"Spark":             {text: `1,"say \"hi\", ok","27\""` + "\n" + `2,"a\\",C:\data` + "\n", options: escape, want: list(`1|say "hi", ok|27"`, `2|a\|C:\data`)},
		"MySQL": {
			text: "^1\ta\\\tb\r\\\nc\t\\N\n2\t\"\\0\\\\\t\\\\N\nx\t\t\n", options: dump,
			want: list("1|a\tb\r\nc|", "2|\"\x00\\|\\N"), errors: list("5:"),
		},
		"MySQL, enclosed":  {text: "1,\"a\\\nb \"\"c\"\"\",x\\,y\r\n", options: escape, want: list("1|a\nb \"c\"|x,y")},
		"PostgreSQL":       {text: "^1\ta\\tb\\r\\n\t\\N\n\\.\n", options: dump, want: list("1|a\tb\r\n|")},
		"lines end in CR":  {text: "^id,title,note\r1,a\\,b,\r2,b,\r", options: escape, want: list("1|a,b|", "2|b|")},
		"null is required": {text: "\\N,a,\n1,\\N,\n", options: escape, errors: list(`2: column "id": \N is null`, `3: column "title": \N is null`)},
		"unquoted quotes":  {text: "1,a\"\"\\\\,\\\"x\n", options: database, want: list(`1|a""\|"x`)},
		"comment":          {text: "# C:\\\n1,a,\n", options: csv.InputOptions{Escape: true, Comment: "#"}, want: list("1|a|")},
		"not set": {
			text:   `1,"say \"hi\"",` + "\n" + `\N,a,` + "\n" + `1,a\,b,` + "\n" + `2,"27\"",`,
			errors: list("2:…`escape", "3:…`escape", "4:…`escape", "5:…`escape"),
		},
	})
}

func TestOptionalColumnMayBeAbsent(t *testing.T) {
	in := csv.NewInput([]csv.Field{{Column: "id", Text: true}, {Column: "note", Text: true, Nullable: true, Optional: true}},
		func(b *csv.Batch, rows []string) { copy(rows, b.Strings(0)) }, csv.InputOptions{})
	assert.Equal(t, outcome[string]{Records: list("1"), Lines: []int{2}}, read(t, in, "id,notes,town\n1,x,y\n"))
}

var totalsAdvice = regexp.MustCompile(`^in.csv:(\d+): the last row .*?skip_footer: (\d+)`)

// Nothing here ends the file, as nothing ends one that is followed.
func TestFollowedFileMoves(t *testing.T) {
	const header, rows = "id,title,note\n", "1,a,\n2,b,\n3,c,\n"
	for text, waiting := range map[string]string{
		header + "9,a,\"oops\n1,a,\n":            "",
		header + "9,\"oops\n" + rows:             "",
		header + rows + "\"\nbad\n" + rows:       "",
		"\"Title\n" + header + rows:              "",
		header + rows + "Total,a,\n":             "",
		header + rows + "9,a,\"Dear Ann,\nso\n":  "9,a,\"Dear Ann,\nso\n",
		header + rows + "9,\"a\n1,a,\nmore text": "9,\"a\n1,a,\nmore text",
	} {
		decoder, header, err := notes(csv.InputOptions{}).Begin([]byte(text), false)
		require.NoError(t, err)
		require.NotNil(t, decoder, text)
		rest := text[header.Bytes:]
		assert.Equal(t, waiting, rest[decoder.(format.Framer).Frame([]byte(rest), false, true).Bytes:], text)
	}
}

func TestFollowedFileWithWrongHeader(t *testing.T) {
	for text, want := range map[string]string{
		"id,name,note\n":                    `no column "title"`,
		"Report\nid,title,remark\n":         "optional",
		"id,title,note,id\n":                "twice",
		"key,name,remark\n":                 "found no header",
		"1,a b,c\n2,d,e\n":                  "header: false",
		"id:title:note\n":                   "delimiter",
		strings.Repeat("1,2\n", 5):          "found no header",
		"foo,bar\n1,2\n":                    "found no header",
		"Report,Sales\nYear,2024\n":         "",
		"id,ti":                             "",
		"id,name,note":                      "",
		"id,title,note\n":                   "",
		"id,title,note,\"two\n":             "",
		"Report\nMarch 2024, draft\n\nid,t": "",
		"Report,,\nMarch,,\ntitle,Notes\n":  "",
	} {
		err := notes(csv.InputOptions{}).(format.HeaderChecker).CheckHeader([]byte(text))
		if want == "" {
			assert.NoError(t, err, text)
		} else {
			assert.ErrorContains(t, err, want, text)
		}
	}
}

func TestLineOfDelimitersTakesLittleMemory(t *testing.T) {
	commas := strings.Repeat(",", 4<<20)
	for text, want := range map[string]string{
		"a,b,c\n" + commas + "\nx,y,z\n":  "",
		"a,b,c\nx" + commas + "\nx,y,z\n": "in.csv:2: the row has 4194305 cells",
		"a,b,c" + commas + "\nx,y,z\n":    "in.csv:1: found no header, and this line has more than",
	} {
		var before, after goruntime.MemStats
		data := []byte(text)
		goruntime.ReadMemStats(&before)
		got := readBlocks(t, textRows, data, len(data)+1)
		goruntime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4*len(text)))
		if want == "" {
			assert.Equal(t, outcome[Texts]{Records: []Texts{{"x", "y", "z"}}, Lines: []int{3}}, got)
		} else {
			assert.Contains(t, strings.Join(got.Errors, ""), want)
		}
	}
}

func TestLongRecordEnds(t *testing.T) {
	for _, test := range []struct {
		options      csv.InputOptions
		record, rest string
	}{
		{csv.InputOptions{}, "1,\"a\r\n", "b\"\n"},
		{csv.InputOptions{}, "1,a\r", "2,b,\n"},
		{csv.InputOptions{Escape: true}, "1,a\r\\\nb\\\r\nc\\\\\n", "2,b,\n"},
		{csv.InputOptions{Multiline: csv.MultilineAlways}, "1, \"a\"\"\nb\",12\"\n", "2,\"b\",\n"},
	} {
		decoder, _, err := notes(test.options).Begin([]byte("id,title,note\n"), true)
		require.NoError(t, err)
		text := test.record + test.rest
		for size := 1; size <= len(text); size++ {
			skip, at := decoder.(format.Skipper).Skip(), 0
			for end, ended := size, false; !ended; end += size {
				var passed format.Extent
				passed, ended = skip([]byte(text[at:min(end, len(text))]))
				at += passed.Bytes
			}
			assert.Equal(t, test.record, text[:at])
		}
	}
}

func TestEscapedDumpsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\x00", `\0`)
	for name, dump := range map[string]struct {
		delimiter string
		cell      func(string) string
	}{
		"MySQL":      {"\t", strings.NewReplacer(`\`, `\\`, "\t", "\\\t", "\n", "\\\n", "\x00", `\0`).Replace},
		"PostgreSQL": {"§", strings.NewReplacer(`\`, `\\`, "§", `\§`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", `\0`).Replace},
		"Spark": {",", func(s string) string {
			if s == `\N` || strings.ContainsAny(s, ",\"\r\n\x00") {
				return `"` + quoted.Replace(s) + `"`
			}
			return s
		}},
	} {
		text, rows := strings.Join(list("a", "b", "c"), dump.delimiter)+"\n", make([]Texts, 400)
		for i := range rows {
			rows[i] = Texts{"x" + awkwardText(r), awkwardText(r) + pick(r, "", `\`, `\N`), awkwardText(r) + pick(r, "x", `\`)}
			text += strings.Join(list(dump.cell(rows[i].A), dump.cell(rows[i].B), dump.cell(rows[i].C)), dump.delimiter) + "\n"
		}
		got := read(t, csv.NewInput(sgCSVFieldsTexts, sgCSVDecodeTexts, csv.InputOptions{
			Unquoted: map[string]csv.Unquoted{"Spark": csv.UnquotedText}[name],
			Escape:   true, NoQuote: name != "Spark", NoTrim: true, Multiline: csv.MultilineAlways, Delimiter: []rune(dump.delimiter)[0],
		}), text)
		require.Empty(t, got.Errors, name)
		require.Equal(t, rows, got.Records, name)
	}
}

func TestQuotesSwallowNoRows(t *testing.T) {
	const tabs = "^id\ttitle\tnote\n"
	checkNoteFiles(t, map[string]noteFile{
		"ditto marks":         {text: tabs + "1\ta\t\"\n2\tb\t\"\n3\tc\tcm\n", want: list("3|c|cm"), errors: list("2:…quote: none", "3:…quote: none")},
		"ditto marks, commas": {text: "1,a,\"\n2,b,\"\n3,c,cm\n", want: list("3|c|cm"), errors: list("2:", "3:")},
		"rows of ditto marks": {text: tabs + "\"\t\"\t\"\n\"\t\"\t\"\n", errors: list("2:…quote: none", "3:…quote: none")},
		"a quoted row":        {text: "1,a,\"\n7,b,\"\"row\"\"\n\"\n", want: list("1|a|\n7,b,\"row\"\n")},
		"only bad rows":       {text: tabs + "1\t\"a\t\nx\t7\"\t\n", errors: list("2:…quote: none", `3: column "id"`)},
		"a bad row between":   {text: "1,\"a,\nx,b,\n3,7\",\n", want: list(`3|7"|`), errors: list("2:…quote: none", `3: column "id"`)},
		"prose among tabs":    {text: tabs + "1\ta\t\"x\ny\tz\"\n", want: list("1|a|x\ny\tz")},
	})
}

func TestDelimiterWithNoHeader(t *testing.T) {
	const twoWays = "a,b,c\td\te\n"
	in := csv.NewInput(sgCSVFieldsTexts, sgCSVDecodeTexts, csv.InputOptions{NoHeader: true})
	assert.Equal(t, []Texts{{"a,b,c", "d", "e"}, {"f", "g", "h"}}, read(t, in, twoWays+"f\tg\th\n").Records)
	assert.Equal(t, []Texts{{"a", "b", "c\td\te"}, {"f", "g", "h"}}, read(t, in, twoWays+"f,g,h\n").Records)
	for text, want := range map[string]string{
		twoWays:                      `both "," and "\t"`,
		strings.Repeat(twoWays, 200): "set `delimiter`",
		"a,b,c\x01d\x01e\n":          "`delimiter: \"\\x01\"`",
	} {
		got := read(t, in, text)
		assert.Empty(t, got.Records)
		assert.Contains(t, strings.Join(got.Errors, ""), want)
		require.ErrorContains(t, in.(format.HeaderChecker).CheckHeader([]byte(text)), want)
	}
	checkNoteFiles(t, map[string]noteFile{
		"types settle it": {text: "^1;a,b;c,d\n", options: csv.InputOptions{NoHeader: true}, want: list("1|a,b|c,d")},
		"none fits":       {text: "^1:a:b\n", options: csv.InputOptions{NoHeader: true}, errors: list("1:…set `delimiter`")},
	})
}

func TestEmptyRowsOfDumps(t *testing.T) {
	dump := csv.InputOptions{Escape: true, NoQuote: true, NoHeader: true, NoTrim: true}
	assert.Equal(t, []Lone{{""}, {"a"}, {""}, {" "}}, read(t, csv.NewInput(sgCSVFieldsLone, sgCSVDecodeLone, dump), "\na\r\n\r\n \n\\.\n").Records)
	assert.Equal(t, []Texts{{}, {"a", "b", "c"}, {}}, read(t, csv.NewInput(sgCSVFieldsTexts, sgCSVDecodeTexts, dump), "\t\t\na\tb\tc\n\n\t\t\n").Records)
	assert.Equal(t, []Texts{{}}, read(t, csv.NewInput(sgCSVFieldsTexts, sgCSVDecodeTexts, dump), "\t\t\n").Records)
}

func TestFormulaCells(t *testing.T) {
	checkNoteFiles(t, map[string]noteFile{
		"delimiter within": {text: `="1,234",="Smith, J",="x,y"`, want: list(`1234|="Smith, J"|="x,y"`)},
		"header":           {text: `^="id",="title",="note"` + "\n1,a,\n", want: list("1|a|")},
		"not whole":        {text: "1,=\"a,b\n2,=\",\"x\"\n", want: list(`1|="a|b`, `2|="|x`)},
	})
}
