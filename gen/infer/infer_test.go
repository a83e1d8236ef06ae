package infer_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/streamgen-dev/streamgen/gen/infer"
	"github.com/streamgen-dev/streamgen/schema"
)

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func inferFile(t *testing.T, path, encoding string) (*infer.Result, error) {
	return infer.Files(t.Context(), []string{path}, infer.Options{Encoding: encoding})
}

// source returns what the schema parser makes of the result. Files has itself read the file with it.
func source(t *testing.T, name, content string) *schema.Node {
	t.Helper()
	result, err := inferFile(t, save(t, name, content), "")
	require.NoError(t, err)
	return parse(t, result)
}

func parse(t *testing.T, result *infer.Result) *schema.Node {
	t.Helper()
	text := fmt.Sprintf("name: p\n%ssinks:\n  a_sink: {from: %q, path: '-'}\n", result.YAML(), result.SourceName)
	pipeline, err := schema.Parse("pipeline.yaml", []byte(text))
	require.NoError(t, err, text)
	return pipeline.Nodes[0]
}

// describeFields lists fields as "name type[{fields}][@format][<column]".
func describeFields(record *schema.Record) string {
	var parts []string
	for _, f := range record.Fields {
		part := f.Name + " " + f.Type.String()
		if inner := f.Type.Innermost().Record; inner != nil {
			part += "{" + describeFields(inner) + "}"
		}
		if f.Format != "" {
			part += "@" + f.Format
		}
		if f.Column != f.Name {
			part += "<" + f.Column
		}
		if f.Optional {
			part += " optional"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// describe lists the fields, and then the options that are set.
func describe(n *schema.Node) string {
	parts, s := []string{describeFields(n.Outputs[0].Record)}, n.Source
	add := func(set bool, option string) {
		if set {
			parts = append(parts, option)
		}
	}
	add(s.Format != "csv", s.Format)
	add(!s.Header, "no header")
	add(s.Delimiter != "", "delimiter "+s.Delimiter)
	add(s.SkipRows > 0, fmt.Sprint("skip ", s.SkipRows))
	add(s.NoQuote, "no quote")
	add(s.Escape, "escape")
	if s.EscapeUnquoted != nil {
		add(true, fmt.Sprint("unquoted ", *s.EscapeUnquoted))
	}
	add(!s.Trim, "no trim")
	add(s.Multiline != nil, "multiline")
	add(s.Comment != "", "comment "+s.Comment)
	add(s.SkipAfterHeader > 0, fmt.Sprint("units ", s.SkipAfterHeader))
	if s.SkipFooter != nil {
		add(true, fmt.Sprint("footer ", *s.SkipFooter))
	}
	add(s.RepeatedHour != "", s.RepeatedHour)
	add(s.DecimalMark != "", "mark "+s.DecimalMark)
	add(s.NullValues != nil, fmt.Sprint("nulls ", s.NullValues))
	return strings.Join(parts, "; ")
}

func TestColumnTypes(t *testing.T) {
	for cells, want := range map[string]string{
		"v|1|-20":                              "v int64",
		"v|0|1":                                "v int64",
		"v|1.0||3.0":                           "v int64?",
		"v|1,234|5":                            "v int64",
		"v|12|007":                             "v string",
		"v|+4915112345678":                     "v string",
		"v|12345678901234567890":               "v string",
		"zip|90210":                            "zip string",
		"price|5|7":                            "price decimal",
		"v|$5|$7":                              "v decimal",
		"v|12.50|3":                            "v decimal",
		"v|12,50|1.234":                        "v decimal; mark ,",
		"v|1,234|2.5":                          "v decimal; mark .",
		"v|40.712776|3.5":                      "v float64",
		"v|1e-3|2":                             "v float64",
		"v|Yes|no":                             "v bool",
		"v|F|F":                                "v string",
		"v|1|NA|-":                             "v int64?; nulls [- NA]",
		"v|DE|NA":                              "v string",
		`v|DE|\N`:                              "v string?; escape",
		"v||":                                  "v string?",
		"v|2024-03-05|5.3.2024":                "v date",
		"v|2024-03-05|2024-03-05 10:00":        "v timestamp",
		"v|05/03/2024|23/11/2024":              "v date@02/01/2006",
		"v|3/5/2024 2:30 PM|1/13/2024 9:00 AM": "v timestamp@01/02/2006 03:04 PM",
		"v|13/01/2024 10:00:00.5":              "v timestamp@02/01/2006 15:04:05.999999999",
		"v|05/03/2024|06/03/2024":              "v string",
		"v|5-Mar-24":                           "v date@02-Jan-06",
		"created_at|1709649000":                "created_at timestamp@unix",
		"ts|1709649000123":                     "ts timestamp@unix_ms",
		"ts|1709649000123456":                  "ts timestamp@unix_us",
		"timeUnixNano|1709649000123456789":     "time_unix_nano timestamp@unix_ns<timeUnixNano",
		"id|1709649000123456":                  "id int64",
		`v|=""12""|=""""`:                      "v int64?",
		`v|=""2024-03-05""`:                    "v date",
		"time|12":                              "time int64",
		"day|20240305":                         "day date@20060102",
	} {
		content := `k,"` + strings.ReplaceAll(cells, "|", "\"\n1,\"") + "\"\n"
		assert.Equal(t, "k int64; "+want, describe(source(t, "in.csv", content)), cells)
	}
}

func TestShapes(t *testing.T) {
	for content, want := range map[string]string{
		"a;b\n1,5;2,5\n":                            "a decimal; b decimal; mark ,",
		"a;b\n1,234;x\n":                            "a string; b string",
		"a\tb\r1\t\r":                               "a int64; b string?",
		"sep=|\na|b\n1|x\n":                         "a int64; b string",
		"Report, March\n\na,b,c\n1,x,y\n":           "a int64; b string; c string",
		"Report,,\nAs of,2024-03-05,\na,b,c\n1,x,z": "a int64; b string; c string",
		"Report\n1;Ann;2,5\n2;Bo;3\n":               "col_1 int64; col_2 string; col_3 decimal; no header; delimiter ;; skip 1; mark ,",
		"Report, March\n\na,b\n1,x\n":               "a int64; b string",
		"Ann,UK\nBo,UK\n":                           "col_1 string; col_2 string; no header; delimiter ,",
		"name\nAnn\nSmith; Bo\nCy\n":                "name string",
		"id,2023\n1,5\n":                            "id int64; col_2023 int64<2023",
		",a\n0,x\n":                                 "a string",
		"a\n1;\n2;\n":                               "a int64; delimiter ;",
		"t,T\n1,x\n":                                "t int64; t_2 string<T",
		"id,id\n1,2\n":                              "id int64; id_2 int64; no header; delimiter ,; skip 1",
		"a,b,c\n1,NA,NA\n2,3,\n3,4,x\n":             "a int64; b int64?; c string?; nulls [NA]",
		"姓名,Unit Price ($),userID,%,!,null,a.b,a b\nx,1,1,1,1,1,1,1\n": "col_姓名 string<姓名; unit_price decimal<Unit Price ($); " +
			"user_id int64<userID; pct int64<%; col_5 int64<!; null int64; a_b int64<a.b; a_b_2 int64<a b",
		"\"a: #\"\"b\"\"\n{c}\",d\n1,2\n": "a_num_b_c int64<a: #\"b\"\n{c}; d int64",

		`{"id":1,"u":{"n":"7","at":"2024-03-05T10:00:00Z"},"tags":[1],"price":"1.50"}` + "\n" + `{"id":2,"u":null,"tags":[],"price":"","ok":true}`: "id int64; " +
			"u U?{n string; at timestamp}; tags list[int64]; price decimal?; ok bool?; jsonl",
		`{"t":1,"T":"x"}` + "\n" + `{"T":"y","user_id":1}` + "\n" + `{"T":"z","userId":"a"}`: "t int64?; t_2 string<T; " +
			"user_id int64?; user_id_2 string?<userId; jsonl",
		`{"a":{"b":1},"f":0.12345}` + "\n" + `{"a":2,"f":NaN}` + "\n" + `{"a":"","f":1}`: "a string; f float64?; jsonl; nulls [NaN]",
	} {
		assert.Equal(t, want, describe(source(t, "in.txt", content)), content)
	}
}

func TestTheLastRowCounts(t *testing.T) {
	content := "a,b\n" + strings.Repeat("1,01/02/2024\n", 100_000) + "x,01/13/2024\n"
	assert.Equal(t, "a string; b date@01/02/2006", describe(source(t, "in.csv", content)))
}

func TestCommentsSayWhyAColumnIsText(t *testing.T) {
	result, err := inferFile(t, save(t, "in.csv", "a;b;c\n1;1,234;01/02/2024\n2;;\n3;;\nA4;;\n"), "")
	require.NoError(t, err)
	assert.Contains(t, result.YAML(), `a: string # "A4" is unlike`)
	assert.Regexp(t, `b: string\? # .*decimal_mark`, result.YAML())
	assert.Regexp(t, `c: string\? # .*"02/01/2006" or "01/02/2006"`, result.YAML())
}

func TestEncodedFiles(t *testing.T) {
	const content = "id\tname\n1\t王\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	require.NoError(t, err)
	var zipped bytes.Buffer
	archive := gzip.NewWriter(&zipped)
	_, err = archive.Write([]byte(utf16))
	require.NoError(t, err)
	require.NoError(t, archive.Close())

	for name, data := range map[string]string{"in.txt": utf16, "in.csv.gz": zipped.String(), "in.tsv.zst": string(zstd.EncodeTo(nil, []byte(content)))} {
		assert.Equal(t, "id int64; name string", describe(source(t, name, data)), name)
	}
	_, err = inferFile(t, save(t, "cut.csv.gz", zipped.String()[:zipped.Len()-6]), "")
	assert.ErrorContains(t, err, "cut short")
}

func TestANamedEncoding(t *testing.T) {
	for _, c := range []struct{ encoding, content, want string }{
		{"windows-1252", "Gr\xf6\xdfe;n\n1,50 \x80;1\n", "größe decimal<Größe; n int64; mark ,"},
		{"gbk", "id,\xd0\xd5\xc3\xfb\n1,\xcd\xf5\n", "id int64; col_姓名 string<姓名"},
		{"gbk", "{\"\xd0\xd5\xc3\xfb\":1}\n", "col_姓名 int64<姓名; jsonl"},
	} {
		path := save(t, "in.txt", c.content)
		_, err := inferFile(t, path, "")
		require.ErrorContains(t, err, "--encoding")
		result, err := inferFile(t, path, c.encoding)
		require.NoError(t, err)
		n := parse(t, result)
		assert.Equal(t, c.want, describe(n))
		assert.Equal(t, c.encoding, n.Source.Encoding)
	}
	_, err := inferFile(t, save(t, "in.csv", "a\n1\n\x81\n"), "gbk")
	require.ErrorContains(t, err, "in.csv:3: the text is not gbk")
	_, err = inferFile(t, save(t, "in.csv", "a\n1\n"), "ansi")
	assert.ErrorContains(t, err, `windows-1252, latin1, gbk or shift_jis, not "ansi"`)
}

func TestNamesComeFromTheFile(t *testing.T) {
	for name, want := range map[string]string{
		"Orders.csv": "orders Order", "user-entries [1].csv": "user_entries_1 UserEntries1", "cities.csv": "cities City",
		"status.csv": "status Status", "2024.csv": "data_2024 Data2024", "会员.csv": "data_会员 Data会员", "-.csv": "rows Row",
	} {
		n := source(t, name, "a\n1\n")
		assert.Equal(t, want, n.Name+" "+n.Outputs[0].Record.Name)
		assert.FileExists(t, n.Source.Paths[0])
	}
}

func TestUnreadableFiles(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                            "in.csv: the file is empty",
		"PK\x03\x04\x14\x00\x00\x00":     "workbook",
		"a,b\n1,2\n3\n4,5\n":             "in.csv:3: the row has 1 cell",
		"a,b\n1,Zo\xeb\n":                "in.csv:2: the text is not UTF-8",
		"[\n  {\"a\": 1},\n":             "the file ends before the array is closed",
		"a,b,c\n1,x,2\n2,y,3\n3,z":       "in.csv:4: the row has 2 cells",
		"city,n\nOslo,1\nLima,2\nPun":    "in.csv:4: the row has 1 cell",
		"at,n\n2024-03-05,1\n\n2024-0":   "in.csv:4: the row has 1 cell",
		"a,b\n\"x\",1\n\"y,2\n\"z\",3\n": "in.csv:3: column \"a\": a quote opens the cell",
		"a,b\n1,x\nb,a\ny,2\n":           "in.csv:3: this is a header with other columns",
		"{\"a\":1}\n{\"a\":\n":           "in.csv:2: invalid JSON",
		"{\"a\":1,\"a\":2}\n":            `in.csv:1: key "a" appears twice`,
		"{}\n":                           "no columns",
	} {
		_, err := inferFile(t, save(t, "in.csv", content), "")
		assert.ErrorContains(t, err, want, content)
	}
}

// FuzzFile checks that every result is a valid schema, and that no file is refused for the types chosen.
func FuzzFile(f *testing.F) {
	f.Add("Title\n\nid;Price;day\n1;1.234,50;23/11/2024\n2;NA;\n")
	f.Add("1,\"a\"\"\",1e3,yes,2024-03-05 10:00\n")
	f.Add(`{"a":{"b":1.5,"at":"5.3.2024"},"price":"2","c":[]}` + "\n" + `{"a":null,"c":NaN}`)
	f.Add("A\n001\n\nA;\n10000;0\n0;") // a title that is also the only name in the header
	f.Add("A\nA;0\n0;")
	f.Add("# note\nid\tname\tkg\n\t\t(kg)\n1\t\"a\t2,2\n2\tb\\\n\t\\N\n\nTotal\t\t3\n(2 rows)\n")
	f.Add("// note\n[{\"a\":\"NA\"},\n {\"a\":1,\"b\":\"NA\"}]")
	f.Add("k,2020,2021\na,1,2\nb,3,4\nNet total,4,6\nMean,2,3\n")
	f.Add(`{"before":null,"after":{"items":[{"n":1},null],"by":{"17":[1.5]}},"after.n":1}` + "\n" + `{"before":{"items":[],"by":{}}}`)
	f.Add("1\x01 a\x01\\N\n2\x01\"\x01 3\n")
	path := filepath.Join(f.TempDir(), "in.txt")
	f.Fuzz(func(t *testing.T, content string) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		result, err := inferFile(t, path, "")
		if err != nil {
			require.NotRegexp(t, `is not an? (int64|float64|decimal|bool|date|timestamp)|two readings|no such key`, err.Error())
			return
		}
		parse(t, result)
	})
}
