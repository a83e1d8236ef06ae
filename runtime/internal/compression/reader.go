package compression

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxWindow bounds the memory that a zstd file can ask for. The zstd command has the same limit.
const maxWindow = 128 << 20

// NewReader returns the text in r, the content of the file at path. A file that is not compressed is
// passed through. Errors do not name path, and Close does not close r.
func NewReader(path string, r io.Reader) (io.ReadCloser, error) {
	switch extension(path) {
	case gzipExtension:
		return openArchive("gzip", r, &gzipDecoders)
	case zstdExtension:
		return openArchive("zstd", r, &zstdDecoders)
	}
	return io.NopCloser(r), nil
}

// A decoder costs more to make than a small file does to read, so it serves one file after another.
type decoder interface {
	io.Reader
	start(in *bufio.Reader) error
}

var gzipDecoders = sync.Pool{New: func() any { return new(gzipDecoder) }}

var zstdDecoders = sync.Pool{New: func() any {
	// A concurrency of 1 decodes on the caller's goroutine.
	d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		panic(err) // the options are constants
	}
	return zstdDecoder{d}
}}

type zstdDecoder struct{ *zstd.Decoder }

func (d zstdDecoder) start(in *bufio.Reader) error { return d.Reset(in) }

// A gzipDecoder passes over the zeros with which tapes and block devices pad a member.
type gzipDecoder struct {
	member gzip.Reader
	in     *bufio.Reader
}

func (d *gzipDecoder) start(in *bufio.Reader) error {
	d.in = in
	err := d.member.Reset(in)
	d.member.Multistream(false)
	return err
}

func (d *gzipDecoder) Read(p []byte) (int, error) {
	for {
		n, err := d.member.Read(p)
		switch {
		case !errors.Is(err, io.EOF):
			return n, err
		case n > 0:
			return n, nil
		}
		if err := skipZeros(d.in); err != nil {
			return 0, err
		}
		if err := d.start(d.in); errors.Is(err, io.EOF) {
			return 0, io.ErrUnexpectedEOF
		} else if err != nil {
			return 0, err
		}
	}
}

func skipZeros(in *bufio.Reader) error {
	for {
		if b, err := in.ReadByte(); err != nil {
			return err
		} else if b != 0 {
			return in.UnreadByte()
		}
	}
}

// archive puts a decoder's errors into words that say what is wrong with the file.
type archive struct {
	decoder decoder
	pool    *sync.Pool
	format  string
	begun   bool // it has given some text
}

func openArchive(format string, r io.Reader, pool *sync.Pool) (io.ReadCloser, error) {
	in := bufio.NewReader(r)
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("the file has no bytes, and even an empty %s archive has some; was it written to the end?", format)
	} else if err != nil {
		return nil, err
	}
	a := &archive{decoder: pool.Get().(decoder), pool: pool, format: format}
	if err := a.decoder.start(in); err != nil {
		return nil, a.explain(err)
	}
	return a, nil
}

func (a *archive) Read(p []byte) (int, error) {
	n, err := a.decoder.Read(p)
	a.begun = a.begun || n > 0
	if err != nil && !errors.Is(err, io.EOF) {
		err = a.explain(err)
	}
	return n, err
}

// Close gives up the decoder.
func (a *archive) Close() error {
	if a.decoder != nil {
		a.pool.Put(a.decoder)
		a.decoder = nil
	}
	return nil
}

func (a *archive) explain(err error) error {
	format := a.format
	foreign := errors.Is(err, gzip.ErrHeader) || errors.Is(err, zstd.ErrMagicMismatch)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		// Not wrapped: a caller of io.ReadFull takes either for the end of a whole file.
		return fmt.Errorf("the %s archive is cut short; was it written to the end?", format)
	case foreign && a.begun:
		return fmt.Errorf("other data follows the %s archive; was plain text appended to it?", format)
	case foreign:
		return fmt.Errorf("the file is named as a %s archive but holds other data; if it is plain text, rename it", format)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd archive is damaged, or needs a window of more than %d MiB; compress it without --long", maxWindow>>20)
	}
	return fmt.Errorf("cannot read the %s archive: %w", format, err)
}
