package runtime

import (
	"errors"
	"fmt"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// restore loads a snapshot, or says of each thing in it that does not fit what to do.
func (c *checkpoints) restore(snapshot *checkpoint.Snapshot) error {
	r, dir := c.run, c.run.checkpointDir()
	if snapshot.Pipeline != r.name {
		return fmt.Errorf("%s holds checkpoints of pipeline %q, not of %q; give each pipeline a -checkpoint-dir of its own", dir, snapshot.Pipeline, r.name)
	}
	c.warnOfUnknownDrops(snapshot)
	var errs []error
	for _, saved := range snapshot.Sections {
		i := c.find(saved)
		drop := r.options.dropsState(saved.Owner, saved.Name) || i >= 0 && c.dropsAllSourcesOf(c.sections[i].fedBy)
		switch {
		case drop && r.settling && i >= 0 && !c.isSink(saved.Owner):
			c.loadIfItFits(c.sections[i], saved)
		case drop:
			r.log.Warn("dropping saved state; leave -drop-state out of the next start", "uid", saved.Owner, "state", saved.Name)
		case i < 0:
			errs = append(errs, c.orphaned(saved))
		default:
			errs = append(errs, c.load(c.sections[i], saved))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("cannot resume from %s:\n%w", dir, err)
	}
	c.resumed = true
	r.log.Info("resuming from a checkpoint", "dir", dir)
	for _, f := range r.feeder.feeds {
		if c.complete {
			f.endedIn.Store(endedEarlier)
		}
	}
	r.feeder.wakeAt(beforeTime) // timers may have come due in the meantime
	return nil
}

// find returns the index of the section that takes saved, or -1.
func (c *checkpoints) find(saved checkpoint.Section) int {
	return slices.IndexFunc(c.sections, func(s section) bool { return s.owner == saved.Owner && s.name == saved.Name })
}

// warnOfUnknownDrops does not refuse, as a supervisor may restart a run with a flag that has done its work.
func (c *checkpoints) warnOfUnknownDrops(snapshot *checkpoint.Snapshot) {
	known := map[string]bool{}
	for _, n := range c.run.graph.nodes {
		known[n.UID], known[n.UID+"."+lostInput] = true, n.Kind == "source"
	}
	for _, s := range c.sections {
		known[s.owner], known[s.owner+"."+s.name] = true, true
	}
	for _, s := range snapshot.Sections {
		known[s.Owner], known[s.Owner+"."+s.Name] = true, true
	}
	for _, name := range c.run.options.dropState {
		if !known[name] {
			c.run.log.Warn("-drop-state names no uid or state of the pipeline or its checkpoint, so it drops nothing", "name", name)
		}
	}
}

// dropsAllSourcesOf reports whether a table will be filled anew, so that its old rows must go.
func (c *checkpoints) dropsAllSourcesOf(nodes []*Node) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(c.run.feeder.feeds, func(f *feed) bool {
		return slices.ContainsFunc(nodes, f.reaches) && !c.run.options.drops(f.node.UID)
	})
}

func (c *checkpoints) orphaned(saved checkpoint.Section) error {
	switch {
	case saved.Owner == rejectsNode:
		return errors.New("the run was writing rejects; pass the same -rejects FILE again, or -drop-state=-rejects")
	case slices.ContainsFunc(c.run.graph.nodes, func(n *Node) bool { return n.UID == saved.Owner }):
		return fmt.Errorf("%s has saved state %q, which the schema no longer declares; declare it again, or %s", saved.Owner, saved.Name, dropAdvice(saved))
	default:
		return fmt.Errorf("%s has saved state %q, but no node has that uid; if the node was renamed, give it uid: %s, else pass -drop-state %[1]s", saved.Owner, saved.Name, saved.Owner)
	}
}

func dropAdvice(saved checkpoint.Section) string {
	return fmt.Sprintf("pass -drop-state %s to start that node empty (-drop-state %q drops this state alone)", saved.Owner, saved.Owner+"."+saved.Name)
}

func (c *checkpoints) isSink(uid string) bool {
	return slices.ContainsFunc(c.run.graph.sinks, func(s sink) bool { return s.head().UID == uid })
}

func (c *checkpoints) loadIfItFits(s section, saved checkpoint.Section) {
	if c.load(s, saved) != nil && len(s.fedBy) > 0 {
		c.lostTable = s.owner + "." + s.name
	}
}

func (c *checkpoints) load(s section, saved checkpoint.Section) error {
	if s.load == nil && s.check == nil {
		return nil
	}
	data, dropped, err := wire.Migrate(saved.Data, saved.Type, s.layout)
	if err != nil {
		return fmt.Errorf("state %q of %s does not fit the schema: %w; change the schema back, or %s", s.name, s.owner, err, dropAdvice(saved))
	}
	if len(dropped) > 0 {
		c.run.log.Warn("fields that the schema no longer has are dropped from saved state", "uid", s.owner, "state", s.name, "fields", dropped)
	}
	reader := wire.NewReader(data)
	if s.check != nil {
		return s.check(reader)
	}
	for reader.More() {
		s.load(reader)
	}
	if err := reader.Err(); err != nil {
		return fmt.Errorf("state %q of %s is damaged: %w", s.name, s.owner, err)
	}
	return nil
}

// restoreInput finishes restoring, once the sources have said which partitions they have.
func (c *checkpoints) restoreInput() error {
	if c == nil {
		return nil
	}
	for _, s := range c.run.graph.sources {
		if err := s.common().restoreInput(c.run); err != nil {
			return s.common().node.blame(err)
		}
	}
	return nil
}
