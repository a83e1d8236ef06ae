package format

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NotUTF8 is the reason given for a record that is not valid UTF-8 once transcoded.
const NotUTF8 = "the text is not valid in the source's encoding (UTF-8 unless set); " +
	"set `encoding` to the file's, such as windows-1252 or gbk"

// BOM is the byte order mark in UTF-8. Transcoding keeps it, so a format must skip it.
const BOM = "\uFEFF"

// Transcoder returns what turns a file that starts with head into UTF-8, or nil if it is UTF-8
// already. A byte order mark overrides declared, which may be nil. Bytes that do not decode come
// out as invalid UTF-8, so one check of each record finds them whatever the encoding.
func Transcoder(head []byte, declared encoding.Encoding) transform.Transformer {
	switch {
	case bytes.HasPrefix(head, []byte{0xFF, 0xFE}):
		declared = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}):
		declared = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case declared == nil, declared == unicode.UTF8, bytes.HasPrefix(head, []byte(BOM)):
		return nil
	}
	genuine, err := declared.NewEncoder().Bytes(replacement)
	if err != nil {
		genuine = nil
	}
	return &strictDecoder{
		Transformer: declared.NewDecoder(), encoding: declared, genuine: genuine,
		stateful: fmt.Sprint(declared) == "ISO-2022-JP",
	}
}

// Original returns the bytes that transcoder, which came from [Transcoder], has turned into text.
// A character that the encoding can spell in two ways comes back in the usual one.
func Original(transcoder transform.Transformer, text string) []byte {
	d, ok := transcoder.(*strictDecoder)
	if !ok {
		return []byte(text)
	}
	var original []byte
	for encoder := encoding.ReplaceUnsupported(d.encoding.NewEncoder()); text != ""; {
		n := 0
		for n < len(text) && text[n] < escapeLead {
			n++
		}
		original, _, _ = transform.Append(encoder, original, []byte(text[:n])) // it replaces what it cannot encode
		if n+1 < len(text) {
			original = append(original, text[n]<<6|text[n+1]&0x3F)
		}
		text = text[min(n+2, len(text)):]
	}
	return original
}

var replacement = []byte(string(utf8.RuneError))

// A byte that does not decode becomes two: escapeLead with its top two bits, which UTF-8 never has,
// and a continuation byte with the rest. Of the bytes that fail together, all but the last have escapeMore.
const (
	escapeLead = 0xF8
	escapeMore = 0x04
)

// A strictDecoder escapes the bytes for which its Transformer substitutes U+FFFD.
type strictDecoder struct {
	transform.Transformer
	encoding encoding.Encoding
	genuine  []byte // how the encoding spells U+FFFD itself, if it can
	stateful bool   // the same bytes cannot be decoded twice
}

func (d *strictDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if !d.stateful {
		nDst, nSrc, err = d.Transformer.Transform(dst, src, atEOF)
		if !bytes.Contains(dst[:nDst], replacement) {
			return nDst, nSrc, err
		}
	}
	return d.step(dst, src, atEOF)
}

// step gives the decoder room for just one U+FFFD at a time, which shows the bytes that each came from.
func (d *strictDecoder) step(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const longest = 4 // of a character, in any encoding
	for room := len(replacement); len(dst)-nDst >= 2*longest; {
		wrote, read, err := d.Transformer.Transform(dst[nDst:nDst+room], src[nSrc:], atEOF)
		if from := src[nSrc : nSrc+read]; bytes.Equal(dst[nDst:nDst+wrote], replacement) && !bytes.Equal(from, d.genuine) {
			wrote = escape(dst[nDst:], from[max(0, read-longest):])
		}
		nDst, nSrc = nDst+wrote, nSrc+read
		switch {
		case !errors.Is(err, transform.ErrShortDst):
			return nDst, nSrc, err
		case read > 0:
			room = len(replacement)
		case room < utf8.UTFMax:
			room = utf8.UTFMax
		default:
			return nDst, nSrc, err
		}
	}
	return nDst, nSrc, transform.ErrShortDst
}

func escape(dst, undecoded []byte) int {
	for i, b := range undecoded {
		dst[2*i], dst[2*i+1] = escapeLead|b>>6, 0x80|b&0x3F
		if i < len(undecoded)-1 {
			dst[2*i] |= escapeMore
		}
	}
	return 2 * len(undecoded)
}
