package runtime

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A checkpoint alone cannot make a live run exact. By the next start a followed file may have been
// truncated, so that it cannot be read again, and an output file rotated, so that it cannot be cut
// back. So such a run keeps a write-ahead log, the journal: what each epoch took in, and the rows
// that it gave to files, are durable there before those rows appear. After a crash, replay.go runs
// the same epochs again to rebuild the state, and writes no row twice.
//
// Many epochs share one record of the journal, and so one sync.

const (
	// maxBatch is how many bytes may wait for the journal before the workers do.
	maxBatch = 8 << 20
	// commitPause keeps a steady trickle of records from taking all the syncs that a disk can do.
	commitPause = 5 * time.Millisecond
)

// The kinds of record that follow a journal's header.
const (
	batchRecord int32 = iota
	publishedRecord
)

// The methods of a nil journal do nothing.
type journal struct {
	run    *run
	sinks  []sink // those that stage their output
	header []byte // the first record of each file: the types of the sources' records, and the names of states
	size   atomic.Int64

	mu    sync.Mutex
	batch batch
	due   chan struct{}

	turn  chan struct{} // holds a token while a batch is committed, and guards the rest
	log   *checkpoint.Journal
	begun bool  // log has its header
	spare batch // the one being committed, whose memory then serves again
	err   error
	busy  activity

	committer sync.WaitGroup
}

// A batch is the epochs that have not been committed.
type batch struct {
	entries []byte
	output  [][]byte // for each staging sink
	// unfinished holds, if the last epoch has more to give, how many rows each such sink has had of it.
	unfinished []int
	size       int
	urgent     bool // it has more than the passing of time
}

func (b *batch) empty() {
	b.entries, b.size, b.urgent = b.entries[:0], 0, false
	for i := range b.output {
		b.output[i] = b.output[i][:0]
	}
}

// An entry is an epoch's part in the journal.
type entry struct {
	input            wire.Writer
	records, rejects wire.Writer
	output           [][]byte // for each staging sink
	rows             []int    // likewise, counting earlier passes
	// published is, in a replay, how many rows each such sink is to pass over.
	published []int
}

func (n *entry) reset() {
	n.input.Buf = n.input.Buf[:0]
	clear(n.rows)
	for i := range n.output {
		n.output[i] = n.output[i][:0]
	}
}

// newJournal returns nil for a run that does not need one.
func newJournal(r *run) (*journal, error) {
	j := &journal{run: r, due: make(chan struct{}, 1), turn: make(chan struct{}, 1)}
	for _, s := range r.graph.sinks {
		if s.stageAt(len(j.sinks)) {
			j.sinks = append(j.sinks, s)
		}
	}
	if !r.live || len(j.sinks) == 0 && !slices.ContainsFunc(r.feeder.feeds, func(f *feed) bool { return f.fleeting }) {
		return nil, nil
	}
	j.batch.output, j.spare.output = make([][]byte, len(j.sinks)), make([][]byte, len(j.sinks))
	types := checkpoint.Snapshot{Pipeline: r.name}
	for _, s := range r.graph.sources {
		types.Sections = append(types.Sections, checkpoint.Section{Owner: s.common().node.UID, Name: journalled, Type: runLayout(s.recordType())})
	}
	for _, c := range r.graph.chains {
		for _, s := range c.sections(r) {
			types.Sections = append(types.Sections, checkpoint.Section{Owner: s.owner, Name: s.name, Type: stateOfAChain})
		}
	}
	var header bytes.Buffer
	err := checkpoint.Encode(&header, &types)
	j.header = header.Bytes()
	return j, err
}

// equip gives a worker's epoch room for the output of the staging sinks.
func (j *journal) equip(e *epoch) *epoch {
	if j != nil {
		e.entry.output, e.entry.rows = make([][]byte, len(j.sinks)), make([]int, len(j.sinks))
	}
	return e
}

// describe notes all that a replay of e will need. It is called before any record of e runs.
func (j *journal) describe(e *epoch) {
	if j == nil {
		return
	}
	a, w := &e.arrival, &e.entry.input
	for _, i := range []instant{e.now, e.from, e.horizon.time, e.latest, e.lastLateAt} {
		putInstant(w, i)
	}
	w.Int64(int64(e.horizon.place))
	ended := slices.DeleteFunc(slices.Clone(j.run.feeder.feeds), func(f *feed) bool { return f.endedIn.Load() != e.number })
	w.Len(len(ended))
	for _, f := range ended {
		w.String(f.node.UID)
	}
	w.Len(len(a.added))
	for _, p := range a.added {
		putMove(w, p, p.start)
	}
	p := a.partition
	w.Bool(p != nil)
	if p == nil {
		return
	}
	putMove(w, p, a.position)
	a.mark.put(w)
	w.Bool(a.block != nil)
	if a.block == nil {
		return
	}
	records, rejects := &e.entry.records, &e.entry.rejects
	records.Buf, rejects.Buf = records.Buf[:0], rejects.Buf[:0]
	a.block.save(e, records, rejects)
	w.String(p.label)
	w.Int64(int64(p.place >> lineBits))
	w.Bool(a.replaces)
	w.Bytes(records.Buf)
	w.Bytes(rejects.Buf)
}

func putMove(w *wire.Writer, p *partition, position []byte) {
	w.String(p.feed.node.UID)
	w.String(p.name)
	w.Bool(position != nil)
	w.Bytes(position)
}

// add takes a pass of e that has reached the sinks. An epoch that fails is left out, so that the
// next run reads its input afresh, which may have been mended by then.
func (j *journal) add(e *epoch) {
	if j == nil {
		return
	}
	j.run.done.wait(e.number)
	if j.run.failure.epoch.Load() <= e.number {
		return
	}
	j.mu.Lock()
	b, n := &j.batch, &e.entry
	b.entries, b.size = append(b.entries, n.input.Buf...), b.size+len(n.input.Buf)
	b.urgent = b.urgent || e.arrival.partition != nil || len(e.arrival.added) > 0
	n.input.Buf, b.unfinished = n.input.Buf[:0], nil
	for i, text := range n.output {
		b.output[i], b.size = append(b.output[i], text...), b.size+len(text)
		b.urgent, n.output[i] = b.urgent || len(text) > 0, text[:0]
	}
	if !e.whole() {
		b.unfinished = slices.Clone(n.rows)
		for i, published := range n.published {
			b.unfinished[i] = max(b.unfinished[i], published)
		}
	}
	urgent, full := b.urgent, b.size >= maxBatch
	j.mu.Unlock()
	if full {
		_ = j.commit() // it fails the run itself
	} else if urgent {
		notify(j.due)
	}
}

// start commits batches in the background, until the run is over. A run that recovers first
// publishes what its sinks have found missing from their files.
func (j *journal) start(past *replay) error {
	if j == nil {
		return nil
	}
	j.run.watchdog.watch(&j.busy, j.run.graph.nodes[0], "a write to the journal", slowWrite)
	if past != nil {
		j.batch.unfinished = past.published(j)
		j.log, j.batch.urgent = j.run.checkpoints.store.InterimJournal(), true
		if err := j.commit(); err != nil {
			return err
		}
	}
	done := j.run.ctx.Done()
	j.committer.Go(func() {
		for {
			select {
			case <-j.due:
			case <-done:
				return
			}
			if j.commit() != nil {
				return
			}
			time.Sleep(commitPause)
		}
	})
	return nil
}

// commit makes the batch durable, and then publishes its output. An error also fails the run.
func (j *journal) commit() error {
	if j == nil {
		return nil
	}
	j.turn <- struct{}{}
	defer func() { <-j.turn }()
	return j.commitInTurn()
}

func (j *journal) commitInTurn() error {
	if j.err != nil {
		return j.err
	}
	j.mu.Lock()
	j.batch, j.spare = j.spare, j.batch
	b := &j.spare
	j.batch.unfinished = b.unfinished
	j.mu.Unlock()
	if !b.urgent && b.size == 0 {
		return nil
	}
	if j.err = j.publish(b); j.err != nil {
		j.run.abort(j.err)
	}
	return j.err
}

func (j *journal) publish(b *batch) (err error) {
	marks := make([][]byte, len(j.sinks))
	for done := false; !done; {
		for i, s := range j.sinks {
			if marks[i], err = s.stage(b.output[i]); err != nil {
				return err
			}
		}
		if err := j.append(b, marks); err != nil {
			return err
		}
		b.empty()
		if done, err = j.publishStaged(); err != nil {
			return err
		}
	}
	return j.confirm(b, marks)
}

// publishStaged notes each write before it waits for the disk, which is when most kills come. The
// next run needs the note if the file has been taken away by then.
func (j *journal) publishStaged() (done bool, err error) {
	done = true
	for _, s := range j.sinks {
		published, err := s.publish()
		if err == nil && published {
			var w wire.Writer
			w.Int32(publishedRecord)
			w.String(s.head().UID)
			err = j.busy.do(func() error { return j.log.Note(w.Buf) })
		}
		if err != nil {
			return false, err
		}
		done = done && published
	}
	for _, s := range j.sinks {
		if err := s.syncPublished(); err != nil {
			return false, err
		}
	}
	return done, nil
}

// confirm records that the output is out, which the next run would otherwise have to find in the
// files. The record of the next batch says as much.
func (j *journal) confirm(b *batch, staged [][]byte) error {
	j.mu.Lock()
	more := j.batch.urgent
	j.mu.Unlock()
	if more {
		return nil
	}
	marks := make([][]byte, len(j.sinks))
	for i, s := range j.sinks {
		var err error
		if marks[i], err = s.stage(nil); err != nil {
			return err
		}
	}
	if slices.EqualFunc(marks, staged, bytes.Equal) {
		return nil
	}
	return j.append(b, marks)
}

// append writes a record: where each staging sink stands, and then the entries of b.
func (j *journal) append(b *batch, marks [][]byte) error {
	var w wire.Writer
	w.Int32(batchRecord)
	w.Bool(b.unfinished != nil)
	w.Len(len(j.sinks))
	for i, s := range j.sinks {
		w.String(s.head().UID)
		w.Bytes(marks[i])
		if b.unfinished != nil {
			w.Int64(int64(b.unfinished[i]))
		}
	}
	j.size.Add(int64(len(w.Buf) + len(b.entries)))
	return j.busy.do(func() error {
		if !j.begun {
			j.begun = true
			if err := j.log.Append(j.header); err != nil {
				return err
			}
		}
		return j.log.Append(w.Buf, b.entries)
	})
}

// cut commits what is left, calls between while no batch can be committed, and goes on in log.
func (j *journal) cut(log func() *checkpoint.Journal, between func() error) error {
	if j == nil {
		return between()
	}
	j.turn <- struct{}{}
	defer func() { <-j.turn }()
	if err := j.commitInTurn(); err != nil {
		return err
	}
	if j.log != nil {
		j.log.Close()
	}
	j.log, j.begun = log(), false
	j.size.Store(0)
	return between()
}

// outgrows reports whether a replay would take much longer than loading a checkpoint of that size.
func (j *journal) outgrows(checkpointSize int64) bool {
	return j != nil && j.size.Load() > max(64<<20, 4*checkpointSize)
}

// close publishes the epochs that came before a failure. The run's context is done.
func (j *journal) close() {
	if j == nil || j.log == nil {
		return
	}
	j.committer.Wait()
	_ = j.commit() // if it fails, the next run has these epochs to do
	j.log.Close()
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
