package format

import (
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// AsFormat1 returns what turns the text from transcoder, which came from [Transcoder], into the
// text whose length and checksum a checkpoint of format 1 holds. That has three bytes of 0xFF for
// whatever did not decode, and GBK's characters of four bytes did not.
func AsFormat1(transcoder transform.Transformer) transform.Transformer {
	var f format1
	if d, ok := transcoder.(*strictDecoder); ok && fmt.Sprint(d.encoding) == "GBK" {
		f.gbk = d.encoding.NewEncoder()
	}
	return &f
}

const spoiled = "\xFF\xFF\xFF"

type format1 struct {
	transform.NopResetter
	gbk     *encoding.Encoder // nil for another encoding
	encoded [4]byte
}

func (f *format1) Transform(dst, src []byte, _ bool) (nDst, nSrc int, err error) {
	var room [2 * (len(spoiled) + 1)]byte
	for nSrc < len(src) {
		size := firstLength(src[nSrc:])
		if size == 0 {
			return nDst, nSrc, transform.ErrShortSrc
		}
		spelled := f.spell(room[:0], src[nSrc:nSrc+size])
		if len(spelled) > len(dst)-nDst {
			return nDst, nSrc, transform.ErrShortDst
		}
		nDst += copy(dst[nDst:], spelled)
		nSrc += size
	}
	return nDst, nSrc, nil
}

// firstLength returns the length of the character or escape that text starts with, or 0 if it is cut short.
func firstLength(text []byte) int {
	switch {
	case text[0] >= escapeLead && len(text) >= 2:
		return 2
	case text[0] >= escapeLead, !utf8.FullRune(text):
		return 0
	}
	_, size := utf8.DecodeRune(text)
	return size
}

func (f *format1) spell(dst, character []byte) []byte {
	switch lead := character[0]; {
	case lead >= escapeLead|escapeMore:
		return dst
	case lead >= escapeLead:
		return append(dst, spoiled...)
	case lead >= utf8.RuneSelf && f.gbk != nil:
		if n, _, _ := f.gbk.Transform(f.encoded[:], character, true); n == len(f.encoded) {
			// The second and fourth bytes are digits, which decoded as themselves.
			dst = append(append(dst, spoiled...), f.encoded[1])
			return append(append(dst, spoiled...), f.encoded[3])
		}
	}
	return append(dst, character...)
}
