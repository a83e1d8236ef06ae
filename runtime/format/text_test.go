package format_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/charset"
)

func TestTranscoder(t *testing.T) {
	const spoilt = "\x01" // stands for a run of what is not UTF-8
	for name, test := range map[string]struct{ encoding, file, want string }{
		"little-endian":          {"", "\xFF\xFEa\x00\x3D\xD8\x00\xDE", "\uFEFFa😀"},
		"mark beats declaration": {"gbk", "\xFE\xFF\x00a", "\uFEFFa"},
		"no mark":                {"utf-16le", "a\x00", "a"},
		"lone surrogate":         {"", "\xFF\xFE\x3D\xD8a\x00", "\uFEFF" + spoilt + "a"},
		"half a unit":            {"", "\xFF\xFEa\x00b", "\uFEFFa" + spoilt},
		"bad byte":               {"gbk", "\xCD\xF5\x81\n", "王" + spoilt + "\n"},
		"four-byte GBK":          {"gbk", "\x95\x32\x82\x36\xCD\xF5", "𠀀王"},
		"single bytes":           {"windows-1252", "\xE9\x81\x8D\x80", "é" + spoilt + "€"},
		"Shift JIS":              {"shift_jis", "\x93\xFA\xFD,\x96\x7B\x93", "日" + spoilt + ",本" + spoilt},
		"shift sequences":        {"iso-2022-jp", "\x1B$BF|\x1B(Ba\xE9b", "日a" + spoilt + "b"},
		"a real U+FFFD": {
			"utf-16le", strings.Repeat("a\x00\xFD\xFF\x3D\xD8\x00\xDE\x3D\xD8b\x00", 2000), strings.Repeat("a\uFFFD😀"+spoilt+"b", 2000),
		},
		"a real U+FFFD in GB18030": {"gb18030", "a\x84\x31\xA4\x37\xFFb", "a\uFFFD" + spoilt + "b"},
	} {
		t.Run(name, func(t *testing.T) {
			var declared encoding.Encoding
			if test.encoding != "" {
				declared = charset.Named(test.encoding)
			}
			for _, file := range []io.Reader{strings.NewReader(test.file), iotest.OneByteReader(strings.NewReader(test.file))} {
				transcoder := format.Transcoder([]byte(test.file), declared)
				got, err := io.ReadAll(transform.NewReader(file, transcoder))
				require.NoError(t, err)
				assert.Equal(t, test.want, strings.ToValidUTF8(string(got), spoilt))
				assert.Equal(t, test.file, string(format.Original(transcoder, string(got))))
			}
		})
	}
}

func TestUTF8NeedsNoTranscoder(t *testing.T) {
	assert.Nil(t, format.Transcoder([]byte("id"), nil))
	assert.Nil(t, format.Transcoder([]byte("id"), charset.Named("utf8")))
	assert.Nil(t, format.Transcoder([]byte(format.BOM), charset.Named("latin1")))
}

func FuzzTranscoder(f *testing.F) {
	f.Add("a\xD8\x00\xDC\x81\x30\x81\x1B$B\xFF\x88\x62\n")
	f.Fuzz(func(t *testing.T, file string) {
		file = "id" + file // with no byte order mark
		for _, name := range []string{"utf-16le", "utf-16be", "windows-1252", "gbk", "big5", "shift_jis", "euc-jp", "euc-kr", "iso-2022-jp"} {
			transcoder := format.Transcoder([]byte(file), charset.Named(name))
			got, _, err := transform.String(transcoder, file)
			require.NoError(t, err, name)
			lenient, err := charset.Named(name).NewDecoder().String(file)
			require.NoError(t, err, name)
			require.Equal(t, strings.ReplaceAll(lenient, "\uFFFD", ""), strings.ReplaceAll(strings.ToValidUTF8(got, ""), "\uFFFD", ""), name)
			require.Equal(t, strings.Contains(lenient, "\uFFFD"), strings.ContainsRune(got, utf8.RuneError), name)
			if strings.HasPrefix(name, "utf") || strings.HasPrefix(name, "windows") {
				require.Equal(t, file, string(format.Original(transcoder, got)), name)
			}
		}
	})
}
