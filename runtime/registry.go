package runtime

import (
	"fmt"
	"slices"
	"sync"
)

const maxPartitions = 1<<(64-lineBits) - 2 // the last number is that of afterRecords

// A registry numbers the partitions of a run. It is safe for concurrent use.
type registry struct {
	mu       sync.Mutex
	all      []*partition // in the order of their adding
	numbered map[uint64]*partition
	last     uint64
	waiting  []*partition // added, and not yet read from
}

// add numbers p, after those before it for as long as numbers last, and then with one that is free.
func (r *registry) add(p *partition) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.numbered) == maxPartitions {
		return fmt.Errorf("%s is one too many: a run reads at most %d files and partitions", p.label, maxPartitions)
	}
	number := r.last%maxPartitions + 1
	for r.numbered[number] != nil {
		number = number%maxPartitions + 1
	}
	r.last = number
	r.insert(p, number)
	if p.next != nil {
		r.waiting = append(r.waiting, p)
	}
	return nil
}

// recall gives the records that an earlier run read from a partition the number that they had then.
func (r *registry) recall(f *feed, name, label string, number uint64) *partition {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p := r.numbered[number]; p != nil && p.feed == f && p.name == name {
		return p
	}
	p := &partition{feed: f, name: name, label: label}
	r.last = max(r.last, number)
	r.insert(p, number)
	return p
}

func (r *registry) insert(p *partition, number uint64) {
	if r.numbered == nil {
		r.numbered = map[uint64]*partition{}
	}
	p.place = number << lineBits
	r.all, r.numbered[number] = append(r.all, p), p
}

func (r *registry) takeWaiting() []*partition {
	r.mu.Lock()
	defer r.mu.Unlock()
	waiting := r.waiting
	r.waiting = nil
	return waiting
}

func (r *registry) partitions() []*partition {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.all
}

// reading returns, by name, the partitions of f that this run reads.
func (r *registry) reading(f *feed) map[string]*partition {
	named := map[string]*partition{}
	for _, p := range r.partitions() {
		if p.feed == f && p.next != nil {
			named[p.name] = p
		}
	}
	return named
}

// at returns the partition of a record's place.
func (r *registry) at(place uint64) *partition {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.numbered[place>>lineBits]
}

// free drops the partitions that will give no more records, and have none held back. It is called
// between epochs, once a checkpoint has noted that they are gone.
func (r *registry) free(holding map[uint64]bool) {
	var freed []*partition
	r.mu.Lock()
	r.all = slices.DeleteFunc(slices.Clone(r.all), func(p *partition) bool {
		gone := (p.next == nil || p.readsAs == hasEnded && p.forgotten()) && !holding[p.place]
		if gone {
			freed = append(freed, p)
		}
		if gone && r.numbered[p.place>>lineBits] == p {
			delete(r.numbered, p.place>>lineBits)
		}
		return gone
	})
	r.mu.Unlock()
	for _, p := range freed {
		p.release()
	}
}

// describe says where in the input a step is.
func (r *registry) describe(at position) string {
	switch {
	case at.place == beforeRecords:
		return "at a processing timer"
	case at.place != afterRecords:
		return fmt.Sprintf("%s:%d", r.at(at.place).label, at.place&lastLine)
	case at.time == beforeTime:
		return "at the end of input"
	default:
		return "at event time " + at.time.String()
	}
}
