package framing

import (
	"hash/crc32"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format/charset"
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// format1Position returns what format 1 saved after the whole lines of text.
func format1Position(text string) []byte {
	var w wire.Writer
	w.Int64(int64(len(text)))
	w.Int64(int64(strings.Count(text, "\n")))
	w.Int64(int64(crc32.Checksum([]byte(text), castagnoli)))
	w.Bool(false)
	return w.Buf
}

func TestFormat1ResumesPastBytesThatDidNotDecode(t *testing.T) {
	const bad = "\xFF\xFF\xFF"
	for _, test := range []struct{ encoding, read, rest, then string }{
		{"windows-1252", "t\x81\n\xE9\x81\x8D\n", "z\n", "t" + bad + "\né" + bad + bad + "\n"},
		{"windows-1252", "t\n" + strings.Repeat("\xE9\x81\n", 50000), "z\n", "t\n" + strings.Repeat("é"+bad+"\n", 50000)},
		{"utf-16le", "t\x00\n\x00\x3D\xD8a\x00\xFD\xFF\n\x00", "z\x00\n\x00", "t\n" + bad + "a\uFFFD\n"},
		{"gbk", "t\n\x95\x32\x82\x36\xCD\xF5\x81\n", "z\n", "t\n" + bad + "2" + bad + "6王" + bad + "\n"},
		{"gb18030", "t\n\x95\x32\x82\x36\xFF\n", "z\n", "t\n𠀀" + bad + "\n"},
		{"utf-8", "t\na\xF8\x80\n", "z\n", "t\na\xF8\x80\n"},
	} {
		t.Run(test.encoding, func(t *testing.T) {
			input := lines.Input(func(line string) (string, error) { return line, nil }, lines.Options{SkipRows: 1, Encoding: charset.Named(test.encoding)})
			resume := func(file string, position []byte) (*Cutter[string], bool) {
				text, err := AsUTF8(iotest.OneByteReader(strings.NewReader(file)), input)
				require.NoError(t, err)
				c := &Cutter[string]{Input: input, Text: text, Saves: true}
				same, err := c.SkipTo(position)
				require.NoError(t, err)
				return c, same
			}
			file, saved := test.read+test.rest, format1Position(test.then)
			c, same := resume(file, saved)
			require.True(t, same)
			c, same = resume(file, c.Encode())
			require.True(t, same, "the next checkpoint")
			got, _, err := cutRest(c, 100)
			require.NoError(t, err)
			assert.Equal(t, []string{strconv.Itoa(strings.Count(test.then, "\n")+1) + " z"}, got)

			_, same = resume("u"+file[1:], saved)
			assert.False(t, same, "another file")
			_, same = resume(file[:4], saved)
			assert.False(t, same, "a shorter file")

			read, err := DecodeProgress(saved)
			require.NoError(t, err)
			same, err = BeginsWith(strings.NewReader(file), read, input)
			require.NoError(t, err)
			assert.True(t, same, "followed")
		})
	}
}
