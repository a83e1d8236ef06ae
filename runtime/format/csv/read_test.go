package csv_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

var blockSizes = []int{1, 2, 3, 7, 63, 64, 65, 200, 5000, 1 << 20}

// An outcome is all that reading a file gives.
type outcome[T any] struct {
	Records []T
	Lines   []int    // of Records
	Errors  []string // of bad records, or of the file
	Raw     []string // of bad records
}

// readBlocks drives an input as the runtime does, handing it size more bytes at a time.
func readBlocks[T any](t testing.TB, in format.Input[T], data []byte, size int) (out outcome[T]) {
	if transcoder := in.Transcoder(data[:min(len(data), 4)]); transcoder != nil {
		var err error
		data, err = io.ReadAll(transform.NewReader(bytes.NewReader(data), transcoder))
		require.NoError(t, err)
	}
	var decoder format.Decoder[T]
	var done format.Extent
	end := 0
	for decoder == nil {
		atEOF := end == len(data)
		end = min(end+size, len(data))
		var err error
		head := bytes.Clone(data[:end])
		decoder, done, err = in.Begin(head, atEOF)
		clear(head) // the runtime reuses it
		if fault, ok := errors.AsType[*format.LineError](err); ok {
			return outcome[T]{Errors: []string{fmt.Sprintf("in.csv:%d: %s", fault.Line, fault.Reason)}}
		}
		require.NoError(t, err)
		require.False(t, decoder == nil && atEOF)
	}
	for done.Bytes < len(data) {
		atEOF := end == len(data)
		text := data[done.Bytes:end:end]
		next := decoder.(format.Framer).Frame(text, false, false)
		if next.Bytes == 0 && atEOF {
			next = decoder.(format.Framer).Frame(text, true, false)
		}
		if next.Bytes == 0 && atEOF {
			next.Bytes = len(text)
		}
		if next.Bytes == 0 {
			end = min(end+size, len(data))
			continue
		}
		block := string(text[:next.Bytes])
		var rows format.Rows[T]
		if next.Reason != "" {
			rows.Bad = []format.BadRecord{{Span: format.Span{End: int32(len(strings.TrimRight(block, "\r\n")))}, Reason: next.Reason, Fatal: next.Fatal}}
		} else if !next.Skip {
			decoder.Decode(block, &rows)
		}
		require.Len(t, rows.Spans, len(rows.Records))
		out.Records = append(out.Records, rows.Records...)
		for _, span := range rows.Spans {
			out.Lines = append(out.Lines, done.Lines+int(span.Line)+1)
		}
		for _, bad := range rows.Bad {
			if bad.Fatal {
				bad.Reason = "fatal: " + bad.Reason
			}
			out.Errors = append(out.Errors, fmt.Sprintf("in.csv:%d: %s", done.Lines+int(bad.Line)+1, bad.Reason))
			out.Raw = append(out.Raw, block[bad.Start:bad.End])
		}
		done = format.Extent{Bytes: done.Bytes + next.Bytes, Lines: done.Lines + next.Lines}
	}
	return out
}

// read reads a file, and checks that the size of blocks makes no difference.
func read[T any](t testing.TB, in format.Input[T], text string) outcome[T] {
	t.Helper()
	want := readBlocks(t, in, []byte(text), len(text)+1)
	for _, size := range blockSizes {
		if size*size*100 > len(text) {
			require.Equal(t, want, readBlocks(t, in, []byte(text), size), "blocks of %d bytes of %q", size, text)
		}
	}
	return want
}

func write[T any](t testing.TB, out format.Output[T], records []T) string {
	t.Helper()
	text, written, err := out.Append(bytes.Clone(out.Header()), records)
	require.NoError(t, err)
	require.Len(t, records, written)
	return string(text)
}
