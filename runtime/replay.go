package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// journalled names a source's records in the header of a journal.
const journalled = "journal"

// stateOfAChain is the type of the other sections there, which only have names.
var stateOfAChain = stringLayout

// A replay is the epochs that the journals hold beyond the checkpoint.
type replay struct {
	run     *run
	sources map[string]source // by uid
	epochs  []pastEpoch
	// unfinished holds, if the last epoch was cut short, how many of its rows each sink has had.
	unfinished map[string]int
}

type pastEpoch struct {
	now, from, latest, lastLateAt instant
	horizon                       position
	ended                         []*feed
	arrival                       arrival
	admit                         func(*epoch) // nil if it has no block
}

// readJournals moves the saved positions of sources and sinks on to where the journals end.
func (c *checkpoints) readJournals() (*replay, error) {
	journals, err := c.store.Journals()
	if err != nil || len(journals) == 0 {
		return nil, err
	}
	p := &replay{run: c.run, sources: map[string]source{}}
	for _, s := range c.run.graph.sources {
		p.sources[s.common().node.UID] = s
	}
	for _, records := range journals {
		if err := p.readJournal(records[0], records[1:]); err != nil {
			return nil, fmt.Errorf("cannot resume from %s:\n%w", c.run.checkpointDir(), err)
		}
	}
	return p, nil
}

func (p *replay) readJournal(header []byte, records [][]byte) error {
	types, err := checkpoint.Decode(header)
	if err != nil {
		return fmt.Errorf("a journal is %w", err)
	}
	layouts := map[string]wire.Type{}
	var orphans []error
	for _, s := range types.Sections {
		if s.Type.Kind != stateOfAChain.Kind {
			layouts[s.Owner] = s.Type
		} else if c := p.run.checkpoints; c.find(s) < 0 && !p.run.options.dropsState(s.Owner, s.Name) {
			orphans = append(orphans, c.orphaned(s))
		}
	}
	for _, record := range records {
		r := wire.NewReader(record)
		if r.Int32() == publishedRecord {
			p.eachSink(r.String(), sink.resumePublished)
			continue
		}
		p.readMarks(r)
		for r.More() {
			if err := p.readEpoch(r, layouts); err != nil {
				return err
			}
		}
		if r.Err() != nil {
			return fmt.Errorf("a journal is damaged: %w", r.Err())
		}
	}
	// The records would have left state that the checkpoint does not show, such as a window of another size.
	if slices.ContainsFunc(p.epochs, func(e pastEpoch) bool { return e.admit != nil }) {
		return errors.Join(orphans...)
	}
	return nil
}

func (p *replay) readMarks(r *wire.Reader) {
	if p.unfinished = nil; r.Bool() {
		p.unfinished = map[string]int{}
	}
	for range r.Len() {
		uid, mark := r.String(), r.View()
		if p.unfinished != nil {
			p.unfinished[uid] = int(r.Int64())
		}
		p.eachSink(uid, func(s sink) { s.resumeAt(mark) })
	}
}

// eachSink visits the sink with a uid, unless that is dropped or gone.
func (p *replay) eachSink(uid string, visit func(sink)) {
	for _, s := range p.run.graph.sinks {
		if s.head().UID == uid && !p.run.options.dropsState(uid, outputState) {
			visit(s)
		}
	}
}

func (p *replay) readEpoch(r *wire.Reader, layouts map[string]wire.Type) error {
	var e pastEpoch
	for _, i := range []*instant{&e.now, &e.from, &e.horizon.time, &e.latest, &e.lastLateAt} {
		*i = getInstant(r)
	}
	e.horizon.place = uint64(r.Int64())
	for range r.Len() {
		if s := p.sources[r.String()]; s != nil {
			e.ended, e.arrival.ends = append(e.ended, s.common()), true
		}
	}
	for range r.Len() {
		p.readMove(r)
	}
	var err error
	if r.Bool() {
		err = p.readArrival(r, &e, layouts)
	}
	p.epochs = append(p.epochs, e)
	return err
}

// readMove returns no source for one that is gone.
func (p *replay) readMove(r *wire.Reader) (s source, name string) {
	s, name = p.sources[r.String()], r.String()
	moved, position := r.Bool(), r.View()
	if s == nil {
		return nil, name
	}
	all := s.common().saved
	saved := all[name]
	if moved {
		saved.position = position
	}
	if all[name] = saved; moved && len(position) == 0 {
		delete(all, name)
	}
	return s, name
}

func (p *replay) readArrival(r *wire.Reader, e *pastEpoch, layouts map[string]wire.Type) error {
	s, name := p.readMove(r)
	mark := getWatermark(r)
	if s != nil {
		if saved, known := s.common().saved[name]; known {
			s.common().saved[name] = savedPartition{saved.position, mark}
		}
	}
	if !r.Bool() {
		return nil
	}
	label, number, replaces, records, rejects := r.String(), uint64(r.Int64()), r.Bool(), r.View(), r.View()
	if s == nil {
		return nil
	}
	uid := s.common().node.UID
	records, _, err := wire.Migrate(records, layouts[uid], runLayout(s.recordType()))
	switch {
	case err != nil && p.run.options.drops(uid):
		return nil
	case err != nil:
		return fmt.Errorf("the records that %s read since the last checkpoint do not fit the schema: %w; "+
			"%s, or pass -drop-state %[1]s to read this source from its start", uid, err, settleAdvice)
	}
	if table := p.missingTable(layouts); table != "" {
		return fmt.Errorf("the last run did not stop in good order, and its last records cannot be processed again without the table %s, which is new or has changed; %s",
			table, settleAdvice)
	}
	e.arrival.partition, e.arrival.replaces = p.run.feeder.recall(s.common(), name, label, number), replaces
	good, bad := wire.NewReader(records), wire.NewReader(rejects)
	e.admit = s.recall(e.arrival.partition, good, bad)
	return errors.Join(good.Err(), bad.Err())
}

const settleAdvice = "start the earlier build once more and stop it"

// missingTable names what feeds a broadcast input, but would be empty in the replay.
func (p *replay) missingTable(layouts map[string]wire.Type) string {
	for _, f := range p.run.feeder.feeds {
		if _, known := layouts[f.node.UID]; !known && f.feedsBroadcast {
			return f.node.Name
		}
	}
	return p.run.checkpoints.lostTable
}

// published returns how many rows of the last epoch each staging sink has had, or nil if it has had all.
func (p *replay) published(j *journal) (rows []int) {
	if j == nil || p.unfinished == nil {
		return nil
	}
	for _, s := range j.sinks {
		rows = append(rows, p.unfinished[s.head().UID])
	}
	return rows
}

// play runs the epochs again. Sinks that stage have had their rows; the others get them once more.
func (p *replay) play() error {
	if p == nil {
		return nil
	}
	r := p.run
	r.log.Info("replaying the journal", "epochs", len(p.epochs))
	e := r.newEpoch(0)
	e.entry.published = make([]int, len(e.entry.rows))
	for i := range e.entry.published {
		e.entry.published[i] = math.MaxInt
	}
	// Until an epoch has rows to add, the journal has nothing to learn.
	j := r.journal
	r.journal = nil
	defer func() { r.journal = j }()
	for i, past := range p.epochs {
		if i == len(p.epochs)-1 && p.published(j) != nil {
			r.journal, e.entry.published = j, p.published(j)
		}
		past.restage(e)
		r.clock.release(e)
		r.finishEpoch(e)
		if err := cmp.Or(r.failure.error(), r.ctx.Err()); err != nil {
			return err
		}
		p.epochs[i] = pastEpoch{}
	}
	return nil
}

// restage brings e and the clock to where they stood once the block had been let in.
func (past *pastEpoch) restage(e *epoch) {
	f, c := &e.run.feeder, &e.run.clock
	f.issue(e, past.arrival)
	for _, s := range past.ended {
		s.endedIn.Store(e.number)
	}
	e.now, e.from, e.until, e.latest, e.horizon = past.now, past.from, past.horizon.time, past.latest, past.horizon
	c.horizon, c.latest, c.lastLateAt = past.horizon, past.latest, past.lastLateAt
	c.settle()
	c.stamping.pass()
	e.begin()
	if past.admit != nil {
		past.admit(e)
	}
}
