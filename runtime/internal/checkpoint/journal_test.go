package checkpoint

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// journal writes records after a new checkpoint, and returns their file.
func (f *fixture) journal(records ...string) string {
	j := f.NextJournal()
	defer j.Close()
	f.save("job")
	for _, record := range records {
		require.NoError(f.t, j.Append([]byte(record[:1]), []byte(record[1:])))
	}
	return f.dir.journalPath(j.number)
}

func (f *fixture) replay() (records []string, err error) {
	f.restart()
	f.latest()
	journals, err := f.Journals()
	for _, journal := range journals {
		for _, record := range journal {
			records = append(records, string(record))
		}
	}
	return records, err
}

func TestJournalsContinueTheCheckpointThatIsUsed(t *testing.T) {
	f := newFixture(t)
	f.journal("one", "two")
	f.journal("three")
	records, err := f.replay()
	require.NoError(t, err)
	assert.Equal(t, []string{"three"}, records)

	require.NoError(t, os.Truncate(f.dir.path(f.last), 20))
	records, err = f.replay()
	require.NoError(t, err)
	assert.Equal(t, []string{"one", "two", "three"}, records)
}

func TestOnlyTheLastRecordMayBeTorn(t *testing.T) {
	f := newFixture(t)
	path := f.journal("one", "two")
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	for length := frameSize + len("one"); length < len(whole); length++ {
		require.NoError(t, os.WriteFile(path, whole[:length], 0o600))
		records, err := f.replay()
		require.NoError(t, err)
		assert.Equal(t, []string{"one"}, records)
	}

	for i := range frameSize + len("one") {
		damaged := slices.Clone(whole)
		damaged[i] ^= 1
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		_, err = f.replay()
		require.ErrorIs(t, err, errDamaged, "byte %d", i)
	}
}

func TestANoteMayBeTornBeforeAWholeRecord(t *testing.T) {
	f := newFixture(t)
	j := f.NextJournal()
	f.save("job")
	require.NoError(t, errors.Join(j.Append([]byte("one")), j.Note([]byte("note")), j.Note([]byte("two"))))
	j.Close()
	path := f.dir.journalPath(j.number)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.Replace(data, []byte("note"), make([]byte, 4), 1), 0o600))
	records, err := f.replay()
	require.NoError(t, err)
	assert.Equal(t, []string{"one"}, records)
}
