// Package format is the contract between the runtime and a file format.
// The runtime owns files, buffers and order; a format knows where records end and what they say.
package format

import "golang.org/x/text/transform"

// MaxRecord is the size in bytes of the longest record, or header, that is read. A longer record is
// a bad one.
const MaxRecord = 16 << 20

// An Input reads files of one format into records of type T.
type Input[T any] interface {
	// Name is the format's name in a schema.
	Name() string

	// Transcoder returns what turns a file that starts with head into UTF-8, or nil if it is
	// UTF-8 already. head has at least two bytes unless the file is shorter.
	Transcoder(head []byte) transform.Transformer

	// Begin reads what precedes the first record of a file, such as a byte order mark and a
	// header, and returns its extent. If head is too short to tell, and more may come, the
	// Decoder is nil. The outcome must not depend on how much of the file head holds.
	// The error is a *LineError where a line is to blame.
	Begin(head []byte, atEOF bool) (Decoder[T], Extent, error)
}

// A Decoder reads the records of one file.
type Decoder[T any] interface {
	// Cut returns the extent of the whole records at the front of text, which starts at a record.
	// It runs on one goroutine, in file order, so it limits how far reading scales.
	Cut(text []byte) Extent

	// Decode appends the records of block to rows. A block is what Cut measured, or the rest of
	// the file. Blocks are decoded concurrently. Records may keep substrings of block.
	Decode(block string, rows *Rows[T])
}

// A HeaderChecker is an Input that can tell early that a followed file has the wrong header.
type HeaderChecker interface {
	// CheckHeader is given a head that was too short for Begin. It returns the error that Begin
	// would give if the file ended here, if head shows that waiting is of no use.
	CheckHeader(head []byte) error
}

// A Framer is a Decoder whose files may have lines that only their place tells from records, such
// as a footer. Decode cannot know where its block lies, so they are kept out of blocks.
type Framer interface {
	// Frame is called in place of Cut. At the end of the file, an empty Frame says that all of text
	// is for Decode. A live file has no last row, even once it is left.
	Frame(text []byte, atEOF, live bool) Frame
}

// A Frame is the text at the front of a buffer: records, unless it says otherwise.
type Frame struct {
	Extent
	Skip   bool   // it is not data
	Reason string // if set, it is one bad record
	Fatal  bool   // as in a BadRecord
}

// A Skipper is a Decoder that knows where a record longer than MaxRecord ends. Without one, such a
// record ends at the next LF.
type Skipper interface {
	// Skip returns what passes over the record that Cut has last failed to measure.
	Skip() SkipFunc
}

// A SkipFunc is given one piece of a record after another, from its start. It returns how much of a
// piece belongs to the record, and whether the record ends there. If not, it may leave a few bytes,
// with which the next piece then starts.
type SkipFunc func(piece []byte) (passed Extent, ended bool)

// A Reviewer is a Decoder that can tell from the whole of a file that it was likely misread.
type Reviewer interface {
	// Review is called once every block has been decoded.
	Review() []Doubt
}

// A Doubt is a warning about one field.
type Doubt struct {
	Field, Reason string
}

// An Extent is the size of a stretch of text.
type Extent struct {
	Bytes, Lines int
}

// A Span locates a record in its block.
type Span struct {
	Line       int32 // of its start, counted from 0
	Start, End int32 // byte offsets, without the line ending
}

// Rows is a decoded block.
type Rows[T any] struct {
	Records []T    // spare capacity holds stale records
	Spans   []Span // one for each of Records
	Bad     []BadRecord
}

// A BadRecord is one that could not be read.
type BadRecord struct {
	Span
	Reason string // the column, the value and what was expected; neither file nor line
	Fatal  bool   // the records after it would be misread, so diverting it is no cure
}

// A LineError is a fault that makes a whole file unreadable.
type LineError struct {
	Line   int // counted from 1
	Reason string
}

func (e *LineError) Error() string { return e.Reason }

// An Output writes records of type T in one format.
type Output[T any] interface {
	// Name is the format's name in a schema.
	Name() string

	// Header returns what a file starts with.
	Header() []byte

	// Append appends records to dst and says how many it wrote, which is all of them unless the
	// next one has no form in this format. It is called concurrently.
	Append(dst []byte, records []T) (text []byte, written int, err error)
}
