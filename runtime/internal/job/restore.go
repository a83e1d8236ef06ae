package job

import (
	"errors"
	"fmt"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/output"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A Loader matches what a snapshot holds with what a job keeps.
type Loader struct {
	*Job
	States []checkpoint.State
	From   string // where the snapshot lies, for messages

	// KeepsDropped has states that -drop-state names loaded all the same, if they fit, but for those of sinks.
	KeepsDropped bool
	// LostTable then names a broadcast state that did not.
	LostTable string
}

// Restore loads a snapshot, or says of each thing in it that does not fit what to do.
func (l *Loader) Restore(snapshot *checkpoint.Snapshot) error {
	if snapshot.Pipeline != l.Name {
		return fmt.Errorf("%s holds checkpoints of pipeline %q, not of %q; give each pipeline a -checkpoint-dir of its own", l.From, snapshot.Pipeline, l.Name)
	}
	l.warnOfUnknownDrops(snapshot)
	var errs []error
	for _, saved := range snapshot.Sections {
		s := l.Find(saved)
		drop := l.Options.DropsState(saved.Owner, saved.Name) || s != nil && l.dropsAll(s.FedBy)
		switch {
		case drop && l.KeepsDropped && s != nil && !l.isSink(saved.Owner):
			if l.load(s, saved) != nil && len(s.FedBy) > 0 {
				l.LostTable = s.Owner + "." + s.Name
			}
		case drop:
			l.Options.Log.Warn("dropping saved state; leave -drop-state out of the next start", "uid", saved.Owner, "state", saved.Name)
		case s == nil:
			errs = append(errs, l.Orphaned(saved))
		default:
			errs = append(errs, l.load(s, saved))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("cannot resume from %s:\n%w", l.From, err)
	}
	l.Options.Log.Info("resuming from a checkpoint", "dir", l.From)
	return nil
}

// Find returns the state that takes saved, or nil.
func (l *Loader) Find(saved checkpoint.Section) *checkpoint.State {
	for i, s := range l.States {
		if s.Owner == saved.Owner && s.Name == saved.Name {
			return &l.States[i]
		}
	}
	return nil
}

// warnOfUnknownDrops does not refuse, as a supervisor may restart a run with a flag that has done its work.
func (l *Loader) warnOfUnknownDrops(snapshot *checkpoint.Snapshot) {
	known := map[string]bool{}
	for _, n := range l.Nodes {
		known[n.UID], known[n.UID+"."+connector.LostInput] = true, n.Kind == flow.KindSource
	}
	for _, s := range l.States {
		known[s.Owner], known[s.Owner+"."+s.Name] = true, true
	}
	for _, s := range snapshot.Sections {
		known[s.Owner], known[s.Owner+"."+s.Name] = true, true
	}
	for _, name := range l.Options.DropState {
		if !known[name] {
			l.Options.Log.Warn("-drop-state names no uid or state of the pipeline or its checkpoint, so it drops nothing", "name", name)
		}
	}
}

// dropsAll reports whether a table that sources fill will be filled anew, so that its old rows must go.
func (l *Loader) dropsAll(sources []string) bool {
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(uid string) bool { return !l.Options.Drops(uid) })
}

// Orphaned is the error for a section that no state takes.
func (l *Loader) Orphaned(saved checkpoint.Section) error {
	switch {
	case saved.Owner == RejectsUID:
		return errors.New("the run was writing rejects; pass the same -rejects FILE again, or -drop-state=-rejects")
	case slices.ContainsFunc(l.Nodes, func(n *flow.Node) bool { return n.UID == saved.Owner }):
		return fmt.Errorf("%s has saved state %q, which the schema no longer declares; declare it again, or %s", saved.Owner, saved.Name, dropAdvice(saved))
	default:
		return fmt.Errorf("%s has saved state %q, but no node has that uid; if the node was renamed, give it uid: %s, else pass -drop-state %[1]s", saved.Owner, saved.Name, saved.Owner)
	}
}

func dropAdvice(saved checkpoint.Section) string {
	return fmt.Sprintf("pass -drop-state %s to start that node empty (-drop-state %q drops this state alone)", saved.Owner, saved.Owner+"."+saved.Name)
}

func (l *Loader) isSink(uid string) bool {
	return slices.ContainsFunc(l.Sinks, func(s *output.Sink) bool { return s.Node.UID == uid })
}

func (l *Loader) load(s *checkpoint.State, saved checkpoint.Section) error {
	if s.Load == nil && s.Check == nil {
		return nil
	}
	data, dropped, err := wire.Migrate(saved.Data, saved.Type, s.Layout)
	if err != nil {
		return fmt.Errorf("state %q of %s does not fit the schema: %w; change the schema back, or %s", s.Name, s.Owner, err, dropAdvice(saved))
	}
	if len(dropped) > 0 {
		l.Options.Log.Warn("fields that the schema no longer has are dropped from saved state", "uid", s.Owner, "state", s.Name, "fields", dropped)
	}
	reader := wire.NewReader(data)
	if s.Check != nil {
		return s.Check(reader)
	}
	for reader.More() {
		s.Load(reader)
	}
	if err := reader.Err(); err != nil {
		return fmt.Errorf("state %q of %s is damaged: %w", s.Name, s.Owner, err)
	}
	return nil
}
