package framing

import (
	"bufio"
	"errors"
	"io"

	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

// A UTF8Text is text in UTF-8, whatever the encoding of its file.
type UTF8Text struct {
	io.Reader
	Transcoder transform.Transformer // nil if it needs none
}

// A transcoded reader knows how its text was made from the file's bytes.
type transcoded interface {
	MadeBy() transform.Transformer
}

// MadeBy returns the transcoder.
func (t UTF8Text) MadeBy() transform.Transformer { return t.Transcoder }

// transcoderOf returns nil if text is the file's own bytes.
func transcoderOf(text io.Reader) transform.Transformer {
	if t, ok := text.(transcoded); ok {
		return t.MadeBy()
	}
	return nil
}

// AsUTF8 is Transcode for a format.
func AsUTF8[T any](raw io.Reader, input format.Input[T]) (io.Reader, error) {
	return Transcode(raw, input.Transcoder)
}

// Transcode returns raw in UTF-8. transcoderFor is as [format.Input] has it.
func Transcode(raw io.Reader, transcoderFor func(head []byte) transform.Transformer) (UTF8Text, error) {
	peeker := bufio.NewReaderSize(raw, 16) // larger reads bypass it
	head, err := peeker.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return UTF8Text{}, err
	}
	if transcoder := transcoderFor(head); transcoder != nil {
		return UTF8Text{transform.NewReader(peeker, transcoder), transcoder}, nil
	}
	return UTF8Text{Reader: peeker}, nil
}
