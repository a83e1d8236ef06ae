package csv

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// scanSlowly is the scanner as a state machine over single bytes.
func scanSlowly(d lex.Dialect, text string) (positions []int32, whole format.Extent) {
	const (
		atStart = iota
		unquoted
		quoted
		justClosed
	)
	positions = []int32{}
	state, lines := atStart, 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		endsLine := c == '\n' || c == '\r' && i+1 < len(text) && text[i+1] != '\n'
		lines += swar.Bit(endsLine)
		switch {
		case state == quoted && c == '"':
			state = justClosed
		case state == quoted:
		case c == '"' && state != unquoted:
			state = quoted
		case lex.IsBreak(c):
			state, positions = atStart, append(positions, int32(i))
			if endsLine {
				whole = format.Extent{Bytes: i + 1, Lines: lines}
			}
		case strings.HasPrefix(text[i:], d.Comma):
			for j := range len(d.Comma) {
				state, positions = atStart, append(positions, int32(i+j))
			}
			i += len(d.Comma) - 1
		case state != atStart || !d.IsPadding(c):
			state = unquoted
		}
	}
	return positions, whole
}

var dialects = []lex.Dialect{
	{Comma: ",", Trim: true}, {Comma: ","}, {Comma: "\t", Trim: true}, {Comma: " ", Trim: true}, {Comma: "§", Trim: true},
}

func checkScanners(t *testing.T, d lex.Dialect, text string) {
	want, whole := scanSlowly(d, text)
	// The state machine knows nothing of leads.
	if file := (layout{source: &source{InputOptions: InputOptions{Multiline: MultilineAlways}}, Dialect: d}); !strings.ContainsAny(text, "\x00"+format.BOM) {
		require.Equal(t, whole, file.cutAll(text), "%q", text)
	}

	padded := []byte(text + strings.Repeat("x", lex.Chunk-len(text)%lex.Chunk))
	for _, index := range []func([]byte, []int32) lex.Scan{d.Index, d.IndexPortable} {
		positions := make([]int32, len(padded)+lex.Chunk)
		found := index(padded, positions)
		require.Equal(t, want, positions[:found.Separators], "%q", text)
		require.Equal(t, strings.Count(text, "\n")+strings.Count(text, "\r"), found.Breaks)
		require.Equal(t, !strings.ContainsFunc(text, func(r rune) bool { return r == 0 || r >= 0x80 }), found.Plain)
	}
}

func TestScannersAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	regular := []string{"abc,", ",", "\n", "\r", "\r\n", `"",`, "\"a,\n\"\"\r\n\",", "\"x\"\n"}
	all := append([]string{`"`, " ", "\t", "a", "§", "¢"}, regular...)
	for i := range 6000 {
		var text strings.Builder
		for range r.IntN(120) {
			pieces := regular
			if r.IntN(1+i%40) == 0 {
				pieces = all
			}
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		if i%50 == 0 {
			text.WriteByte(0)
		}
		checkScanners(t, dialects[r.IntN(len(dialects))], text.String())
	}
}

func FuzzScanners(f *testing.F) {
	for i := range dialects {
		f.Add(strings.Repeat("a,\"b\"\"\r\n\",c\r\n", 12)+"12\" x, \"y\t\"§\r", uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		checkScanners(t, dialects[int(choice)%len(dialects)], text)
	})
}
