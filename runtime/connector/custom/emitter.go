package custom

import (
	"context"
	"errors"
	"sync"
)

var errEnded = errors.New("a record was emitted after Run had returned")

// An Emitter takes the records of a source until Run returns. Several goroutines may use it at once.
type Emitter[T any] struct {
	ctx context.Context

	mu       sync.Mutex
	changed  sync.Cond // there is room, or news for the runtime, or ctx is done
	records  []T
	room     int
	position []byte
	beyond   int64 // how many records have come since the one that gave position
	repeats  int64 // how many of those Run has yet to emit again, after a resume
	caughtUp bool
	news     bool  // the runtime has yet to hear of something
	ended    error // io.EOF if Run ended well
}

// Emit passes a record on. It waits while the pipeline is busy, and fails once the run is over,
// when Run should return.
//
// position is what Run will be given to go on after this record. It is copied, and an empty one
// leaves the last in force.
func (e *Emitter[T]) Emit(record T, position []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.records) >= e.room && e.refusal() == nil {
		e.changed.Wait()
	}
	if err := e.refusal(); err != nil {
		return err
	}
	if e.repeats > 0 {
		e.repeats--
		return nil
	}
	e.records = append(e.records, record)
	e.beyond++
	if len(position) > 0 {
		e.position, e.beyond = append(e.position[:0], position...), 0
	}
	e.announce()
	return nil
}

// CaughtUp says that what existed at start-up has been emitted. If the source feeds a broadcast
// input, main records wait for this call or for Run to return.
func (e *Emitter[T]) CaughtUp() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.caughtUp {
		e.caughtUp = true
		e.announce()
	}
}

func (e *Emitter[T]) refusal() error {
	if err := e.ctx.Err(); err != nil || e.ended == nil {
		return err
	}
	return errEnded
}

func (e *Emitter[T]) announce() {
	if !e.news {
		e.news = true
		e.changed.Broadcast()
	}
}

func (e *Emitter[T]) unrepeated() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.repeats
}

func (e *Emitter[T]) end(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ended = err
	e.changed.Broadcast()
}

func (e *Emitter[T]) interrupt() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changed.Broadcast()
}

// A batch is what was emitted between two calls of take.
type batch[T any] struct {
	records  []T
	position string
	beyond   int64
	caughtUp bool
}

// take waits for news but never for more of it, so batches grow only while the pipeline is busy.
// The next may hold room records. How Run ended comes after all that it emitted.
func (e *Emitter[T]) take(room int) (batch[T], error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.room = room
	for !e.news && e.refusal() == nil {
		e.changed.Wait()
	}
	// A Run that returns nil because it was cancelled has not reached the end of its input.
	if err := e.ctx.Err(); err != nil {
		return batch[T]{}, err
	}
	if !e.news {
		return batch[T]{}, e.ended
	}
	b := batch[T]{e.records, string(e.position), e.beyond, e.caughtUp}
	e.records = make([]T, 0, len(e.records))
	e.news = false
	e.changed.Broadcast()
	return b, nil
}
