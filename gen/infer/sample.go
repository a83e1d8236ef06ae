package infer

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/internal/filetype"
	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// The sizes of the two ends of a file that decide its shape.
const (
	headSize = 1 << 20
	tailSize = 64 << 10
)

// A sample is what a pass over a file's text shows, before it is known how to split it.
type sample struct {
	head      string
	tail      string // empty if head is all there is
	hasQuotes bool
	backslashes
}

// backslashes says what follows the backslashes in some text.
type backslashes struct {
	null    bool // N, as a word
	escapes bool // what MySQL, PostgreSQL or Spark escape
	quote   bool // which is one of those
	other   bool
}

func (b *backslashes) add(text string) {
	for {
		_, rest, _ := strings.Cut(text, `\`)
		switch {
		case rest == "":
			return
		case rest[0] == 'N' && (len(rest) == 1 || strings.IndexByte(delimiters+"\r\n\"", rest[1]) >= 0):
			b.null = true
		case strings.IndexByte(delimiters+"\\\"'\r\n0bfnrtvZ", rest[0]) >= 0:
			b.escapes, b.quote = true, b.quote || rest[0] == '"'
		case !strings.HasPrefix(rest, ".\n"): // PostgreSQL's end of data
			b.other = true
		}
		text = rest[1:]
	}
}

// takeSample reads all of a file, for its end.
func (r *reading) takeSample(ctx context.Context, f dataFile) (s sample, err error) {
	var head strings.Builder
	err = blocks(ctx, f, rawInput{r.encoding}, func(block connector.Block[struct{}]) error {
		s.add(block.Text)
		s.hasQuotes = s.hasQuotes || strings.Contains(block.Text, `"`)
		if head.Len() < headSize {
			head.WriteString(block.Text)
			return nil
		}
		if s.tail == "" && block.Text != "" {
			s.tail = head.String()
		}
		s.tail = lastLines(s.tail) + block.Text
		return nil
	})
	s.head, s.tail = head.String(), lastLines(s.tail)
	if err != nil {
		return s, err
	}
	return s, checkText(f, strings.TrimLeft(s.head, "\x00"))
}

// unpackCommands has the command for each compression.
var unpackCommands = map[string]string{"gzip": "zcat", "zstd": "zstdcat", "xz": "xzcat", "bzip2": "bzcat"}

// checkText refuses a file by its start, and says how to make text of it.
func checkText(f dataFile, start string) error {
	if command, compressed := unpackCommands[filetype.Compression([]byte(start))]; compressed {
		advice := fmt.Sprintf("unpack it first, as in: %s FILE | streamgen infer -", command)
		if f.name == stdinName {
			return fmt.Errorf("%s is compressed; %s", f.name, advice)
		}
		return fmt.Errorf("%s: the file is compressed; a source reads gzip or zstd from a name that ends in .gz or .zst, so rename it or %s", f.name, advice)
	}
	if isBinary(start[:min(len(start), 32)]) {
		return fmt.Errorf("%s: the file is not text; if it is a workbook, save it as CSV in UTF-8; "+
			"if it is a zip archive, unpack it; if it is UTF-16, give --encoding utf-16le", f.name)
	}
	return nil
}

// isBinary tells scattered NUL bytes from the one run of them that a power cut leaves.
func isBinary(start string) bool {
	before, _, _ := strings.Cut(start, "\x00")
	return strings.Count(start, "\x00") > 2 && !strings.HasSuffix(before, "\n")
}

// lastLines returns the whole lines in the last tailSize bytes of text.
func lastLines(text string) string {
	if len(text) <= tailSize {
		return text
	}
	text = text[len(text)-tailSize:]
	return text[strings.IndexAny(text, "\r\n")+1:]
}

func (s sample) isBlank() bool { return strings.Trim(s.head, " \t\r\n\x00"+format.BOM) == "" }

// A rawInput is a format with no records, whose blocks are a file's text in UTF-8.
type rawInput struct{ encoding encoding.Encoding }

func (rawInput) Name() string { return "custom" }

func (in rawInput) Transcoder(head []byte) transform.Transformer {
	return format.Transcoder(head, in.encoding)
}

func (in rawInput) Begin([]byte, bool) (format.Decoder[struct{}], format.Extent, error) {
	return in, format.Extent{}, nil
}

// Cut ends a block with a line if it can. One line of JSON may be all of a file.
func (rawInput) Cut(text []byte) format.Extent {
	if end := bytes.LastIndexAny(text, "\r\n") + 1; end > 0 {
		return format.Extent{Bytes: end}
	}
	return format.Extent{Bytes: len(text)}
}

func (rawInput) Decode(string, *format.Rows[struct{}]) {}
