package infer

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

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
	head string
	tail string // empty if head is all there is
	backslashes
}

// backslashes says what follows the backslashes in some text.
type backslashes struct {
	null    bool // N, as a word
	escapes bool // what MySQL, PostgreSQL or Spark escape
	other   bool
}

func (b *backslashes) add(text string) {
	for {
		_, rest, _ := strings.Cut(text, `\`)
		switch {
		case rest == "":
			return
		case rest[0] == 'N' && (len(rest) == 1 || strings.IndexByte("\t\r\n,;|\"", rest[1]) >= 0):
			b.null = true
		case strings.IndexByte("\\\"'\t\r\n,;|0bfnrtvZ", rest[0]) >= 0:
			b.escapes = true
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
	if start := strings.TrimLeft(s.head, "\x00"); err == nil && isBinary(start[:min(len(start), 32)]) {
		err = fmt.Errorf("%s: the file is not text; if it is a workbook, save it as CSV in UTF-8; "+
			"if it is compressed, its name must end in .gz or .zst; if it is UTF-16, give --encoding utf-16le", f.name)
	}
	return s, err
}

// isBinary tells scattered NUL bytes from the one run of them that a power cut leaves.
func isBinary(start string) bool {
	before, _, _ := strings.Cut(start, "\x00")
	return strings.Count(start, "\x00") > 2 && !strings.HasSuffix(before, "\n") || strings.HasPrefix(start, "\x1f\x8b")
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
