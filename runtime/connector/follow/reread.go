package follow

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/framing"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// A second reading starts as the resumed run will, and so finds the same files, rotated or not. Then
// its tails go back to their starts. The resumed run will pass over all that they had read, so a row
// that the second reading misses could leave an older one in its place for good.

// rewindAll fails if a file is missing that an older one could stand in for, or that is waited for.
func (s *scan[T]) rewindAll() error {
	older := false
	for _, t := range s.tails {
		if !t.started() || !t.wanted {
			continue
		}
		found := !t.gone() && !t.displaced
		switch {
		case found && !t.predatesSchema():
			older = true
			if err := t.rewind(); err != nil {
				return err
			}
		case s.AcceptLoss:
		case !found && !t.superseded && s.regrowing[t.origin]:
			return s.shortError(t, "has become shorter")
		case t.displaced:
			return s.shortError(t, "cannot be read just now")
		case older && found:
			return s.shortError(t, "does not fit the schema")
		case older:
			return s.shortError(t, "is gone or overwritten")
		}
	}
	return nil
}

func (f *follower[T]) shortError(t *tail[T], fault string) error {
	return fmt.Errorf("%s %s, so older rows could take the place of those that were read from it (put it back as it was, or pass %s to go on without them)",
		t.name, fault, f.LossSetting())
}

// predatesSchema reports whether t's file has been put aside for one with the new fields.
func (t *tail[T]) predatesSchema() bool {
	if !t.superseded || !t.fullyRead {
		return false
	}
	file, err := t.openFile()
	if err != nil {
		return false // the reading reports it
	}
	c := &framing.Cutter[T]{Name: t.name, Input: t.follower.input, Live: true}
	if c.Text, err = framing.AsUTF8(io.NewSectionReader(file, 0, t.seen.size), c.Input); err != nil {
		return false
	}
	block, err := c.Cut(framing.PieceSize)
	var rows format.Rows[T]
	if err == nil && block.Decode != nil {
		block.Decode(block.Text, &rows)
	}
	return len(rows.Records) == 0
}

func (t *tail[T]) rewind() error {
	read, err := framing.DecodeProgress(t.progress)
	if !t.follower.AcceptLoss {
		t.owedLines = read.Lines
	}
	t.progress, t.consumed, t.fullyRead = nil, 0, false
	t.changed()
	return err
}

// fallsShort is for a tail that has caught up. Its file may be an early copy, or have changed under it.
func (t *tail[T]) fallsShort() bool {
	if t.owedLines == 0 {
		return false
	}
	read, err := framing.DecodeProgress(t.progress)
	return err != nil || read.Lines < t.owedLines
}

// position returns the Position of t's next block. That of a second reading changes only with what is read.
func (t *tail[T]) position() []byte {
	if t.follower.Reached == nil {
		return t.encode()
	}
	reached := t.follower.Reached[t.key]
	if b, ok := decodeBookmark(reached); ok && bytes.Equal(b.progress, t.progress) {
		return reached
	} else if !t.started() {
		return nil
	}
	return t.encode()
}

// mayBeReadAgain reports whether a second reading would need t: to find its file, or to know that it
// is missing after an older one.
func (s *scan[T]) mayBeReadAgain(t *tail[T]) bool {
	return s.Broadcasts && t.started() && slices.ContainsFunc(s.byOrigin[t.origin], func(other *tail[T]) bool {
		return other.number <= t.number && other.started() && !other.gone()
	})
}
