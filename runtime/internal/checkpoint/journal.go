package checkpoint

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A record of a journal is framed by its length and its checksum.
const frameSize = 8 + checksumSize

// A Journal is the records that follow one checkpoint. It has no file until it has a record.
type Journal struct {
	dir    directory
	number uint64
	file   disk.File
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
	if err := j.append(parts); err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

func (j *Journal) append(parts [][]byte) (err error) {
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
	frame := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(size)), sum)
	for _, part := range append([][]byte{frame}, parts...) {
		if _, err := j.file.Write(part); err != nil {
			return err
		}
	}
	return j.file.Sync()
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

// splitRecords leaves out a last record that a crash has torn. Nothing has been done on its word.
func splitRecords(data []byte) (records [][]byte, err error) {
	for {
		record, rest, whole := nextRecord(data)
		if whole {
			records, data = append(records, record), rest
			continue
		}
		if _, _, more := nextRecord(rest); more {
			return nil, errDamaged
		}
		return records, nil
	}
}

func nextRecord(data []byte) (record, rest []byte, whole bool) {
	if len(data) < frameSize {
		return nil, nil, false
	}
	size, sum := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint32(data[8:])
	if data = data[frameSize:]; size == 0 || size > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:size], data[size:], crc32.Checksum(data[:size], castagnoli) == sum
}
