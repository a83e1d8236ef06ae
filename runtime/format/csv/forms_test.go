package csv_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format/charset"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

func TestForms(t *testing.T) {
	forms, err := os.ReadFile("../../../testdata/csv-forms.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(forms) {
		var form struct {
			Name, Input, Output string
			Binary              []byte `json:"input_base64"`
			Error               []string
			Options             struct {
				Header      *bool
				Encoding    string
				DecimalMark string `json:"decimal_mark"`
			}
		}
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.DisallowUnknownFields()
		require.NoError(t, decoder.Decode(&form))
		t.Run(form.Name, func(t *testing.T) {
			options := csv.InputOptions{NoHeader: form.Options.Header != nil && !*form.Options.Header}
			if form.Options.Encoding != "" {
				options.Encoding = charset.Named(form.Options.Encoding)
			}
			if form.Options.DecimalMark != "" {
				options.DecimalMark = form.Options.DecimalMark[0]
			}
			got := read(t, csv.NewInput(sgCSVFieldsMember, sgCSVDecodeMember, options), form.Input+string(form.Binary))
			if form.Error == nil {
				require.Empty(t, got.Errors)
				assert.Equal(t, form.Output, write(t, membersOut, got.Records))
				return
			}
			require.NotEmpty(t, got.Errors)
			for _, want := range form.Error {
				assert.Contains(t, got.Errors[0], want)
			}
		})
	}
}

func TestMemberFiles(t *testing.T) {
	const (
		header = "id,name,amount,joined,note\n"
		ann    = "1,Ann,2.50,2024-03-05,x\n"
		bob    = "2,Bob,3.00,2024-03-06,\n"
	)
	for name, test := range map[string]struct {
		text    string
		options csv.InputOptions
		want    string   // the rows
		errors  []string // the start of each, after the file's name
	}{
		"padded title":            {text: "Members,,,,\n,,,,\n" + header + ann, want: ann},
		"title with a quote":      {text: "\"Members\n" + header + ann, want: ann},
		"title of two lines":      {text: "\"Members\nof 2024\",,\n" + header + ann, want: ann},
		"comments":                {text: "# id; name\n#\n" + header + ann, want: ann},
		"CR CR LF":                {text: strings.ReplaceAll(header+ann+bob, "\n", "\r\r\n"), want: ann + bob},
		"mixed line endings":      {text: header + ann[:len(ann)-1] + "\r" + bob[:len(bob)-1] + "\r\n" + ann, want: ann + bob + ann},
		"Markdown fence":          {text: "```csv\n" + header + ann + "```\n", want: ann},
		"DOS end of file":         {text: header + ann + "\x1A", want: ann},
		"pipes":                   {text: strings.ReplaceAll(header+ann, ",", " | "), want: ann},
		"quoted sep line":         {text: "\uFEFF\"sep=:\"\r\n" + strings.ReplaceAll(header+ann, ",", ":"), want: ann},
		"all quoted":              {text: header + `"1","Ann"," 2.50 ","2024-03-05","x"` + "\n" + `"","","","",""`, want: ann},
		"space before a quote":    {text: header + `1, "A,n" , 2.50, 2024-03-05, x`, want: "1,\"A,n\",2.50,2024-03-05,x\n"},
		"no-break spaces":         {text: header + "1,\u00A0Ann\u3000,2.50,2024-03-05,x\n", want: ann},
		"header broken in two":    {text: "id,name,amount,\"joi\nned\",note\n" + ann + "x", want: ann, errors: []string{"4: the row has 1 cell,"}},
		"rows end in a comma":     {text: header + strings.ReplaceAll(ann+bob, "\n", ",\n"), want: ann + bob},
		"header ends in a comma":  {text: strings.ReplaceAll(header, "\n", ",\n") + ann + bob, want: ann + bob},
		"index column":            {text: "," + header + "0," + ann, want: ann},
		"unread column twice":     {text: "x,x," + header + "7,8," + ann, want: ann},
		"comma after a date":      {text: "id,name,amount,joined\n2,Bob,3.00,2024-03-06\n2,Bob,3.00,2024-03-06,,\n", want: bob + bob},
		"skip_rows":               {text: ann + "\"\n" + header + bob, options: csv.InputOptions{SkipRows: 2}, want: bob},
		"no header, semicolons":   {text: "\n1;Ann;2,50;2024-03-05;x\n", options: csv.InputOptions{NoHeader: true}, want: ann},
		"no header, no rows":      {text: "", options: csv.InputOptions{NoHeader: true}},
		"trim: false":             {text: header + " 1 , Ann ,2.50,2024-03-05, \"x\"\n", options: csv.InputOptions{NoTrim: true}, want: "1,\" Ann \",2.50,2024-03-05,\" \"\"x\"\"\"\n"},
		"null_values":             {text: header + "2,NA,3.00,2024-03-06,\"NA\"\n", options: csv.InputOptions{NullValues: []string{"NA"}}, want: "2,NA,3.00,2024-03-06,\n"},
		"null in a required cell": {text: header + ann + bob, options: csv.InputOptions{NullValues: []string{"1"}}, want: bob, errors: []string{`2: column "id": "1" is one of null_values`}},
		"byte order mark decides": {text: "\uFEFF" + header + "1,é,2.50,2024-03-05,\n", options: csv.InputOptions{Encoding: charset.Named("gbk")}, want: "1,é,2.50,2024-03-05,\n"},

		"bad rows in order": {
			text: header + ann + "x,Ann,y,2024-03-05,\n3\n" + bob + "4,\xFF,1,2024-03-05,\n5,E,1,z,\n", want: ann + bob,
			errors: []string{`3: column "id": "x"`, "4: the row has 1 cell, but the header has 5", "6: the text is not valid", `7: column "joined"`},
		},
		"undecodable byte":       {text: header + "1,\x81 ,2.50,2024-03-05,\n" + bob, options: csv.InputOptions{Encoding: charset.Named("gbk")}, want: bob, errors: []string{"2: the text is not valid"}},
		"text after a quote":     {text: header + "1,\"Ann\" B,2.50,2024-03-05,\n" + bob, want: bob, errors: []string{`2: column "name": "\"Ann\" B" goes on after`}},
		"open quote, not read":   {text: "x," + header + "\"a," + ann + "\"b\"," + bob, want: bob, errors: []string{"2: cell 1: "}},
		"misspelt nullable":      {text: "id,name,amount,joined,notes\n" + ann, errors: []string{`1: the header has no column "note", which would read as null; did you mean "notes"?`}},
		"swapped letters":        {text: "id,name,amount,joined,ntoe\n" + ann, errors: []string{`1: the header has no column "note"`}},
		"misspelt under a title": {text: "Members\nid,name,amount_eur,joined\n", errors: []string{`2: the header has no column "amount"; did you mean "amount_eur"?`}},
		"twice but for case":     {text: "ID," + header, errors: []string{`1: the header has column "id" twice, as cells 1 and 2`}},
		"record above header":    {text: ann + header + bob, errors: []string{"1: this reads as a record, but the header is below it, on line 2"}},
		"undecodable header":     {text: "id,name,amount,joined,n\xF6te\n", errors: []string{"1: the text is not valid"}},
		"UTF-16 with no mark":    {text: "i\x00d\x00\n\x00", errors: []string{"1: found NUL bytes"}},
		"all skipped":            {text: header, options: csv.InputOptions{SkipRows: 3}, errors: []string{"1: the file is empty after the 3 lines"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, csv.NewInput(sgCSVFieldsMember, sgCSVDecodeMember, test.options), test.text)
			assert.Equal(t, header+test.want, write(t, membersOut, got.Records))
			require.Len(t, got.Errors, len(test.errors))
			for i, want := range test.errors {
				assert.Contains(t, got.Errors[i], "in.csv:"+want)
			}
		})
	}
}

func TestShiftedRowWithEmptyEndIsRefused(t *testing.T) {
	got := read(t, textRows, "a,b,c\nAnn,Oslo,\nLee, Bob,Rome,\r\n")
	assert.Equal(t, []Texts{{"Ann", "Oslo", ""}}, got.Records)
	assert.Equal(t, []string{"Lee, Bob,Rome,"}, got.Raw)
}

func TestEmptyRecordsDifferFromEmptyRows(t *testing.T) {
	assert.Equal(t, "a,b,c\n\"\",,\n,x,\n", write(t, textRowsOut, []Texts{{}, {B: "x"}}))
	assert.Equal(t, []Texts{{}, {B: "x"}}, read(t, textRows, "a,b,c\n,,\n\"\",,\n,x,\n , ,\n,\n").Records)
}

func TestTitleThatNamesAColumn(t *testing.T) {
	got := read(t, optionals, "Day,Monday\ntext,small\nx,1\n")
	assert.Empty(t, got.Errors)
	assert.Equal(t, []int{3}, got.Lines)
}

func TestEveryOptionIsGenerated(t *testing.T) {
	got := read(t, awkwards, "title\n-x '\xE9'-1,234'Mar 5, 2024'1500'2024-07-01 12:00:00\n"+
		"a'b'\"\"\"?\"\"\"'Mar 5, 2024'1'2024-07-01 12:00:00\n")
	require.Len(t, got.Errors, 1)
	assert.Contains(t, got.Errors[0], "null_values")
	assert.Equal(t, "\uFEFF\"*/ \"\"`%d`\"\"\n// \\\";名前;'=1+1;day;at;local\r\n"+
		"\"'-x \";é;-1,234;Mar 5, 2024;1500;2024-07-01T10:00:00Z\r\n", write(t, awkwardsOut, got.Records))
}

func TestEveryDialectIsGenerated(t *testing.T) {
	got := read(t, dumps, "name,town\n-- made up\ntext,text\n\"a\\,b,Oslo\n(1 row)\n")
	assert.Equal(t, "name,note\n\"\"\"a,b\",\n", write(t, dumpsOut, got.Records))

	const report = "name,note\na,\"b\nc,d\"\nTotal,2\n"
	assert.Equal(t, report, write(t, reportsOut, read(t, reports, report).Records))
}

func TestHeaderSearchEnds(t *testing.T) {
	// Neither a file with no header nor a quote left open makes Begin wait for the end of the file.
	_, _, err := members.Begin([]byte(strings.Repeat("1,2,3\n", 200)), false)
	require.ErrorContains(t, err, "found no header")

	decoder, _, err := members.Begin([]byte("id,name,amount,joined\n1,\""+strings.Repeat("x\n", 40_000)), false)
	require.NoError(t, err)
	assert.NotNil(t, decoder)
}

func TestColumnsThatDifferOnlyInCaseNeedTheirExactNames(t *testing.T) {
	twins := csv.NewInput([]csv.Field{{Column: "id", Text: true, Nullable: true}, {Column: "ID", Text: true}}, func(b *csv.Batch, rows []Texts) {
		for i, text := range b.Strings(1) {
			rows[i] = Texts{B: text}
		}
	}, csv.InputOptions{})
	assert.Equal(t, []Texts{{B: "upper"}}, read(t, twins, "ID,id\nupper,lower\n").Records)

	got := read(t, twins, "ID,Id\nupper,mixed\n")
	require.Len(t, got.Errors, 1)
	assert.Contains(t, got.Errors[0], `no column "id", which would read as null; did you mean "Id"?`)
}
