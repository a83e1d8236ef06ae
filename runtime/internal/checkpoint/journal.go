package checkpoint

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A record of a journal follows a frame: its length, how much of the file had been synced before
// it, its checksum, and the checksum of those three.
const frameSize = 8 + 8 + 2*checksumSize

// A Journal is the records that follow one checkpoint. It has no file until it has a record.
type Journal struct {
	dir    directory
	number uint64
	file   disk.File

	length, synced uint64
}

// NextJournal returns the journal of the checkpoint that Save will write next. It can be written
// before that checkpoint is, since it also continues the journal before it.
func (s *Store) NextJournal() *Journal { return &Journal{dir: s.dir, number: s.last + 1} }

// InterimJournal returns a journal that continues those on disk, and has no checkpoint of its own.
func (s *Store) InterimJournal() *Journal {
	j := s.NextJournal()
	s.last++
	return j
}

// Append adds one record, made of parts, and returns once it will survive a power cut.
func (j *Journal) Append(parts ...[]byte) error {
	if err := j.Note(parts...); err != nil {
		return err
	}
	if err := j.file.Sync(); err != nil {
		return fmt.Errorf("cannot sync the journal: %w", err)
	}
	j.synced = j.length
	return nil
}

// Note adds a record that will survive a kill, but a power cut only once another is appended.
func (j *Journal) Note(parts ...[]byte) error {
	if err := j.write(parts); err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

func (j *Journal) write(parts [][]byte) (err error) {
	if j.file == nil {
		if j.file, err = j.dir.OpenFile(j.dir.journalPath(j.number), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return err
		}
		if err := j.dir.sync(); err != nil {
			return err
		}
	}
	size, sum := 0, uint32(0)
	for _, part := range parts {
		size, sum = size+len(part), crc32.Update(sum, castagnoli, part)
	}
	frame := binary.LittleEndian.AppendUint64(nil, uint64(size))
	frame = binary.LittleEndian.AppendUint64(frame, j.synced)
	frame = binary.LittleEndian.AppendUint32(frame, sum)
	frame = binary.LittleEndian.AppendUint32(frame, crc32.Checksum(frame, castagnoli))
	j.length += uint64(frameSize + size)
	for _, part := range append([][]byte{frame}, parts...) {
		if _, err := j.file.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the file, of which Append has synced all that counts.
func (j *Journal) Close() {
	if j.file != nil {
		_ = j.file.Close()
	}
}

// Journals returns the records of each journal since the checkpoint that Latest returned, in order.
func (s *Store) Journals() (journals [][][]byte, err error) {
	numbers, err := s.dir.list(journalFiles)
	if err != nil {
		return nil, fmt.Errorf("cannot list journals: %w", err)
	}
	for _, n := range numbers {
		if n < s.good {
			continue
		}
		path := s.dir.journalPath(n)
		data, err := s.dir.readJournal(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read a journal: %w; make it readable and start again", err)
		}
		records, err := splitRecords(data)
		if err != nil {
			return nil, fmt.Errorf("%s is %w; restore it from a backup, or remove it and those after it, which may repeat rows", path, err)
		}
		if len(records) > 0 {
			journals = append(journals, records)
		}
	}
	return journals, nil
}

// splitRecords leaves out the end that a crash has torn. Nothing has been done on its word.
func splitRecords(data []byte) (records [][]byte, err error) {
	offset := 0
	for {
		f, valid := readFrame(data[offset:])
		rest := data[min(offset+frameSize, len(data)):]
		if !valid || f.size > uint64(len(rest)) || crc32.Checksum(rest[:f.size], castagnoli) != f.sum {
			break
		}
		records = append(records, rest[:f.size])
		offset += frameSize + int(f.size)
	}
	// A crash cannot tear what a later frame says had been synced.
	for later := offset + 1; later < len(data); later++ {
		if f, valid := readFrame(data[later:]); valid && f.synced > uint64(offset) {
			return nil, errDamaged
		}
	}
	return records, nil
}

type frame struct {
	size, synced uint64
	sum          uint32
}

func readFrame(data []byte) (f frame, valid bool) {
	if len(data) < frameSize {
		return f, false
	}
	f = frame{binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:]), binary.LittleEndian.Uint32(data[16:])}
	return f, crc32.Checksum(data[:20], castagnoli) == binary.LittleEndian.Uint32(data[20:])
}
