package file

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"sync"
	"unsafe"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A blockRef tells another process how to get a block: by its place in the file or, if the file is
// compressed or not UTF-8, by its text.
type blockRef struct {
	line     int64
	text     string
	end      int64 // of text, in the file's text
	verbatim bool  // the file's text is its bytes
}

func (b blockRef) encode() []byte {
	var w wire.Writer
	w.Int64(b.line)
	w.Bool(b.verbatim)
	if !b.verbatim {
		w.String(b.text)
		return w.Buf
	}
	w.Int64(b.end - int64(len(b.text)))
	w.Int64(int64(len(b.text)))
	w.Int64(checksum(unsafe.Slice(unsafe.StringData(b.text), len(b.text))))
	return w.Buf
}

func checksum(text []byte) int64 { return int64(crc32.Checksum(text, castagnoli)) }

// A loader turns the references of one source back into blocks. Files are read one after another,
// so it keeps the decoder of only the latest.
type loader[T any] struct {
	input format.Input[T]
	pool  *pool

	mu    sync.Mutex
	name  string
	first connector.Block[T] // of that file
}

func (l *loader[T]) load(m match, ref []byte) (connector.Block[T], error) {
	first, err := l.firstBlock(m)
	if err != nil {
		return connector.Block[T]{}, err
	}
	r := wire.NewReader(ref)
	block := connector.Block[T]{Line: r.Int64(), Decode: first.Decode, Original: first.Original}
	var text []byte
	if verbatim := r.Bool(); verbatim {
		text, err = readRange(m.name, r.Int64(), r.Int64(), r.Int64())
	} else {
		text = r.View()
	}
	block.Text = unsafe.String(unsafe.SliceData(text), len(text))
	return block, cmp.Or(r.Err(), err)
}

// firstBlock returns a block that has the file's own decoder, which a refused record lacks.
func (l *loader[T]) firstBlock(m match) (connector.Block[T], error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.name == m.name {
		return l.first, nil
	}
	r := newReader(m, l.input, false, l.pool)
	defer r.close()
	for {
		block, err := r.next(context.Background(), 1)
		if err != nil {
			return block, fmt.Errorf("%s: %w", m.name, err)
		}
		if block.Ref != nil {
			l.name = m.name
			l.first = block
			return block, nil
		}
	}
}

func readRange(name string, offset, size, sum int64) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text := make([]byte, size)
	if _, err := f.ReadAt(text, offset); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if checksum(text) != sum {
		return nil, fmt.Errorf("%s has changed while the job read it, or two workers have different files by that name", name)
	}
	return text, nil
}
