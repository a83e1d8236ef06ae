package follow

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
)

// These are arbitrary: enough to get past a header, and to hold a line or two.
const (
	headSize   = 1024
	lastSize   = 256
	sampleSize = 4096
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A fingerprint is a sample of a file as it was last seen, read or not. It tells cheaply that a
// file has only grown. What counts as read is the business of a bookmark's progress.
type fingerprint struct {
	size     int64
	ends     uint32 // the checksum of the first headSize and the last lastSize bytes
	lineSums lineSums
	whole    int64 // the offset after the last line ending, if there is one near the end
}

// fingerprintOf samples the first size bytes of f. The error is io.EOF if it has fewer.
func fingerprintOf(f io.ReaderAt, size int64) (fingerprint, error) {
	head, last, err := sample(f, size, sampleSize, sampleSize)
	if err != nil {
		return fingerprint{}, err
	}
	p := fingerprint{size: size, ends: endsOf(head, last), lineSums: lineSumsOf(head)}
	if i := bytes.LastIndexAny(last, "\r\n"); i >= 0 {
		p.whole = size - int64(len(last)-i-1)
	}
	return p, nil
}

// in reports whether f starts with what was seen.
func (p fingerprint) in(f io.ReaderAt) (bool, error) {
	head, last, err := sample(f, p.size, headSize, lastSize)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil && endsOf(head, last) == p.ends, err
}

// sample reads both ends of the first size bytes of f.
func sample(f io.ReaderAt, size, headLength, lastLength int64) (head, last []byte, err error) {
	head = make([]byte, min(size, headLength))
	if n, err := f.ReadAt(head, 0); n < len(head) {
		return nil, nil, err
	}
	if size <= headLength {
		return head, head[max(0, size-lastLength):], nil
	}
	last = make([]byte, lastLength)
	if n, err := f.ReadAt(last, size-lastLength); n < len(last) {
		return nil, nil, err
	}
	return head, last, nil
}

func endsOf(head, last []byte) uint32 {
	sum := crc32.Checksum(head[:min(len(head), headSize)], castagnoli)
	return crc32.Update(sum, castagnoli, last[max(0, len(last)-lastSize):])
}

// lineSums holds the checksums of a file up to the ends of lines 1 to 8, 16, 32 and so on, and of
// a full sample. With it, a file that is shorter than one that is gone can still be compared with that.
type lineSums []uint32

func lineSumsOf(head []byte) (o lineSums) {
	var sum uint32
	var count uint
	for line := range bytes.Lines(head) {
		sum = crc32.Update(sum, castagnoli, line)
		count++
		if bytes.HasSuffix(line, []byte("\n")) && (count <= 8 || bits.OnesCount(count) == 1) {
			o = append(o, sum)
		}
	}
	if len(head) == sampleSize { // the first record may be too long to end in it
		o = append(o, sum)
	}
	return o
}

// agrees reports whether two files start with the same lines, as far as both go.
func (o lineSums) agrees(other lineSums) bool {
	n := min(len(o), len(other))
	return slices.Equal(o[:n], other[:n])
}
