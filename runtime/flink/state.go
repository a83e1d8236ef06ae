package flink

import (
	"bytes"
	"errors"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/internal/job"
	"github.com/streamgen-dev/streamgen/runtime/state"
)

// A piece of saved state is the name of the submission that saved it, then a checkpoint in the
// local format. A subtask saves one piece that all of them share, and one for each of its key groups.

// restore loads pieces, of which the shared one comes first, as a local run loads a checkpoint.
func (w *worker) restore(pieces [][]byte) error {
	w.saved = append([]checkpoint.State{w.LayoutsState(), w.Reader.ClockState(w.Graph)}, w.role.states()...)
	var whole checkpoint.Snapshot
	for _, piece := range pieces {
		if len(piece) == 0 {
			continue
		}
		submission, encoded, _ := bytes.Cut(piece, []byte{0})
		if string(submission) == setting("SUBMISSION") {
			w.Options.DropState = nil // it was meant for the savepoint, not for each failover after it
		}
		snapshot, err := checkpoint.Decode(encoded)
		if err != nil {
			return errors.Join(errors.New("cannot read the saved state"), err)
		}
		w.resumed = true
		addSections(&whole, snapshot)
	}
	if !w.resumed {
		return nil
	}
	loader := job.Loader{Job: w.Job, States: w.saved, From: "the savepoint"}
	if err := loader.Restore(&whole); err != nil {
		return err
	}
	return loader.Reread() // each worker for itself, as all can read the sources
}

func addSections(whole, piece *checkpoint.Snapshot) {
	whole.Pipeline = piece.Pipeline
	for _, s := range piece.Sections {
		i := slices.IndexFunc(whole.Sections, func(t checkpoint.Section) bool { return t.Owner == s.Owner && t.Name == s.Name })
		if i < 0 {
			s.Data = slices.Clip(s.Data)
			whole.Sections = append(whole.Sections, s)
		} else {
			whole.Sections[i].Data = append(whole.Sections[i].Data, s.Data...)
		}
	}
}

// snapshot returns the subtask's pieces, once the parts that it has written are durable.
func (w *worker) snapshot() (pieces [][]byte, err error) {
	if err := w.outputs.sync(); err != nil {
		return nil, err
	}
	if !w.vertex.Stateful || w.sawLast && w.vertex.Duty != Commit {
		return nil, nil // no ticket will need what it holds
	}
	groups := 0
	if w.vertex.Duty == Keyed {
		groups = state.KeyGroups
	}
	for i, snapshot := range checkpoint.Capture(w.Name, w.saved, groups) {
		if i > 0 && !w.owns(uint8(i-1)) {
			continue
		}
		piece := bytes.NewBufferString(setting("SUBMISSION") + "\x00")
		if err := checkpoint.Encode(piece, &snapshot); err != nil {
			return nil, err
		}
		pieces = append(pieces, piece.Bytes())
	}
	return pieces, nil
}
