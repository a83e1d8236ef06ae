package runtime

import (
	"slices"
	"sync"
	"sync/atomic"
)

// While the partition that holds time back has nothing, live ones that are ahead of it are read until
// this many records are held, so that their bad records come to light.
const readAhead = 1 << 16

// A schedule picks the partition to read next. Only arrive is called without the feeder's turn.
type schedule struct {
	behind lineup       // the timed partitions that hold time back
	ready  []*partition // have fetched, and may be read now
	ahead  []*partition // have fetched, but are not needed yet
	turns  int

	// awaited is the partition that all others wait for, while it has nothing.
	awaited atomic.Pointer[partition]

	arriving sync.Mutex
	arrivals []*partition
}

func readingPosition(p *partition) (position, bool) {
	at := position{time: instant(p.reached.Load()), place: p.place >> 1}
	// Until each file has been looked into, the workers should not all read ahead in the first.
	if p.waits || p.blocks.Load() > 0 {
		at.place |= 1 << 63
	}
	return at, p.feed.timed && p.readsAs == holdsTime
}

// arrive says that the pump of p has put something in its slot.
func (s *schedule) arrive(p *partition) {
	s.arriving.Lock()
	defer s.arriving.Unlock()
	s.arrivals = append(s.arrivals, p)
}

func (s *schedule) sortArrivals() {
	s.arriving.Lock()
	arrivals := s.arrivals
	s.arrivals = nil
	s.arriving.Unlock()
	for _, p := range arrivals {
		p.pending = true
		switch {
		case !p.feed.timed || p.readsAs != holdsTime || p.slot.block == nil:
			s.offer(p)
		case p.feed.live && !p.isAhead:
			p.isAhead, s.ahead = true, append(s.ahead, p)
		}
	}
}

func (s *schedule) offer(p *partition) {
	if p.pending {
		p.pending, s.ready = false, append(s.ready, p)
	}
}

// choose returns the partition to read now, if there is one.
func (f *feeder) choose() *partition {
	s := &f.schedule
	s.sortArrivals()
	s.turns++
	first := f.foremost()
	if first != nil && first.waits {
		s.offer(first)
	} else if first != nil && (len(s.ready) == 0 || s.turns%2 == 0) {
		s.awaited.Store(nil)
		return first
	}
	s.awaited.Store(first)
	for len(s.ready) == 0 && len(s.ahead) > 0 && f.run.heldBack() < readAhead {
		p := shift(&s.ahead)
		p.isAhead = false
		s.offer(p)
	}
	if len(s.ready) == 0 {
		return nil
	}
	return shift(&s.ready)
}

// foremost starts the partitions whose turn has come, and returns the one that the run needs most.
// An untimed source goes before those after it: all of it or, if it is live, its backlog.
func (f *feeder) foremost() (first *partition) {
	for _, s := range f.feeds {
		if !s.timed && !s.live {
			s.unstarted = dropWhile(s.unstarted, func(p *partition) bool { return p.readsAs == hasEnded })
			if len(s.unstarted) == 0 {
				continue
			}
			f.start(s.unstarted[0])
			return s.unstarted[0]
		}
		for len(s.unstarted) > 0 {
			f.start(shift(&s.unstarted))
		}
		s.backlog = dropWhile(s.backlog, func(p *partition) bool { return p.readsAs != catchingUp })
		if len(s.backlog) > 0 {
			first = s.backlog[0]
		}
		if len(s.backlog) > 0 && !s.timed {
			break
		}
	}
	if first == nil {
		first, _ = f.behind.first()
	}
	return first
}

func shift(queue *[]*partition) *partition {
	p := (*queue)[0]
	(*queue)[0], *queue = nil, (*queue)[1:]
	return p
}

func dropWhile(queue []*partition, done func(*partition) bool) []*partition {
	if i := slices.IndexFunc(queue, func(p *partition) bool { return !done(p) }); i >= 0 {
		return queue[i:]
	}
	return nil
}
