package runtime

// A reordering puts the output of a keyed chain's subtasks, which lies one subtask after another,
// into the order of the calls that emitted it. A call is an input row or a firing.
type reordering struct {
	inputSteps int   // how many steps the epoch had before the chain ran
	starts     []int // where each output stood before the subtasks ran
	firstStep  int32 // firing i is step firstStep+i

	ranks  []int32 // of each row, then of each firing, among all calls
	counts []int32
	places []int32
}

func (r *reordering) begin(e *epoch, ports []port) {
	r.firstStep, r.starts = int32(len(e.positions)), r.starts[:0]
	for _, p := range ports {
		r.starts = append(r.starts, len(p.target().steps(e)))
	}
}

// restore sorts each output, and turns its tags back into steps. via holds the step of each row.
// earlier orders the firings of one step.
func (r *reordering) restore(e *epoch, ports []port, via []int32, firings int, earlier func(a, b int32) bool) {
	r.rank(e, via, firings, earlier)
	for i, p := range ports {
		tags := p.target().steps(e)[r.starts[i]:]
		r.places = resize(r.places, len(tags))
		sorted, previous := true, int32(0)
		for j, tag := range tags {
			call := tag
			if tag < 0 {
				call, tags[j] = int32(len(via))+^tag-r.firstStep, ^tag
			} else {
				tags[j] = via[tag]
			}
			rank := r.ranks[call]
			r.places[j], sorted, previous = rank, sorted && previous <= rank, rank
		}
		if sorted {
			continue
		}
		r.place()
		p.target().move(e, r.starts[i], r.places)
		e.spareSteps = append(e.spareSteps[:0], tags...)
		for j, place := range r.places {
			tags[place] = e.spareSteps[j]
		}
	}
}

// rank merges the firings into the rows. Within a step, rows come first.
func (r *reordering) rank(e *epoch, via []int32, firings int, earlier func(a, b int32) bool) {
	r.ranks = resize(r.ranks, len(via)+firings)
	at := e.positions[r.firstStep:]
	order := e.sorter.sort(firings, func(a, b int32) bool {
		return at[a].before(at[b]) || at[a].ties(at[b]) && earlier(a, b)
	})
	row := 0
	for i, firing := range order {
		for ; row < len(via) && !at[firing].before(e.positions[via[row]]); row++ {
			r.ranks[row] = int32(row + i)
		}
		r.ranks[len(via)+int(firing)] = int32(row + i)
	}
	for ; row < len(via); row++ {
		r.ranks[row] = int32(row + firings)
	}
}

// place turns the ranks in places into the places that a stable sort by them gives.
func (r *reordering) place() {
	r.counts = resize(r.counts, len(r.ranks))
	clear(r.counts)
	for _, rank := range r.places {
		r.counts[rank]++
	}
	startsOf(r.counts)
	for j, rank := range r.places {
		r.places[j] = r.counts[rank]
		r.counts[rank]++
	}
}
