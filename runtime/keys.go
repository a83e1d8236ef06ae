package runtime

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/state"
)

// Keys is a subtask of a keyed chain: its share of the keys, with their state and timers.
type Keys[K comparable, S any] struct {
	Subtask
	// Current is the key that the operator is working on. It moves when the next is entered.
	Current *state.Entry[K, S]

	shards *shards[K, S]
	keyed  *Keyed[K, S]
	task   Task
	table  state.Table[K, S]
	size   atomic.Int64

	now               instant // what ttl goes by: event time, or the wall clock on an untimed stream
	wake              instant // no event timer or expiry is due before this
	event, processing queue[K, S]
	expiries          []queue[K, S] // one for each state; only those with a ttl fill
	onTimer           func(Timer)
	onEnd             func()

	pause
	lastEpoch int64
	version   uint64 // of broadcast state
	firings   []firing[K]
	inRound   bool
	fault     *keyFault[K] // of its turn in a round
	lastFired instant
	firstSet  instant   // the earliest timer that the current call of OnTimer has set
	rearms    map[K]int // after the end of input
	ended     bool      // OnEnd has begun, so no timer may fire, though other operators go on
}

func (k *Keys[K, S]) keys() *Keys[K, S] { return k } //nolint:unused // generated chains satisfy KeyedTask with it

func (k *Keys[K, S]) init(all *shards[K, S], task Task) {
	k.shards, k.keyed, k.task = all, all.keyed, task
	k.wake, k.lastEpoch = never, -1
	k.event.timers, k.processing.timers = k.keyed.EventTimers, k.keyed.ProcessingTimers
	for _, s := range k.keyed.States {
		k.expiries = append(k.expiries, queue[K, S]{timers: s.expiry})
	}
	if task, ok := task.(interface{ OnTimer(Timer) }); ok {
		k.onTimer = task.OnTimer
	}
	if task, ok := task.(interface{ OnEnd() }); ok {
		k.onEnd = task.OnEnd
	}
	k.failKeyed = k.fail
}

// Enter makes key current for the record at row, after the timers that precede that record.
// It reports false if the chain has failed.
func (k *Keys[K, S]) Enter(row int32, hash uint64, key K) bool {
	if k.keyed.Timed {
		now := k.epoch.positions[k.via[row]].time
		if now >= k.wake {
			k.advance(now)
		}
		k.now = now
	}
	if k.Stopped {
		return false
	}
	k.Step, k.Operator = row, 0
	if k.Current = k.table.Find(hash, key); k.Current == nil {
		if keep := k.keyed.Key.Keep; keep != nil {
			key = keep(&k.Keeper, key)
		}
		k.Current = k.table.Insert(hash, key)
	}
	return true
}

// Forget frees the current key, which holds nothing.
func (k *Keys[K, S]) Forget() { k.table.Delete(k.Current) }

// find makes key current, if it is still there.
func (k *Keys[K, S]) find(key K) bool {
	k.Current = k.table.Find(k.keyed.Key.Hash(key), key)
	return k.Current != nil
}

// leave frees the current key if it holds nothing.
func (k *Keys[K, S]) leave() {
	s := &k.Current.Value
	if !k.holdsState(s) && !k.event.holds(s) && !k.processing.holds(s) {
		k.Forget()
	}
}

func (k *Keys[K, S]) holdsState(s *S) bool {
	for i := range k.keyed.States {
		if !k.keyed.States[i].empty(s) {
			return true
		}
	}
	return false
}

// appendKeys appends the keys that hold state.
func (k *Keys[K, S]) appendKeys(keys []K) []K {
	entries := k.table.Entries()
	for i := range entries {
		if k.holdsState(&entries[i].Value) {
			keys = append(keys, entries[i].Key)
		}
	}
	return keys
}

// publish tells the rest of the run how large the subtask is, and when it next needs an epoch.
func (k *Keys[K, S]) publish(e *epoch) {
	k.size.Store(int64(k.table.Len()))
	due := k.processing.due()
	if !k.keyed.Timed {
		due = min(due, k.wake)
	}
	e.run.feeder.wakeAt(due)
}

// end calls OnEnd for each key that holds state.
func (k *Keys[K, S]) end(now instant) {
	if k.ended = true; k.keyed.Timed {
		k.now = now
		k.sweep()
	}
	keys := k.appendKeys(nil)
	slices.SortFunc(keys, k.keyed.Key.Compare)
	hashes := make([]uint64, len(keys))
	for i, key := range keys {
		hashes[i] = k.keyed.Key.Hash(key)
	}
	at := position{time: now, place: afterRecords}
	for i, key := range keys {
		if k.Stopped || !at.before(k.epoch.limit) {
			return
		}
		if i%state.WarmGroup == 0 {
			k.table.Warm(hashes[i:])
		}
		k.Current = k.table.Find(hashes[i], key)
		k.fire(at, now, k.onEnd)
	}
}

// ForEachKey calls visit on the subtask of each key that holds state, in key order, with that key
// current. k is the subtask that runs the broadcast element; the others are waiting.
func ForEachKey[C Task, K comparable, S any](k *Keys[K, S], visit func(C) error) error {
	all := k.shards
	if all.visiting {
		return errors.New("ForEachKey was called from its own callback")
	}
	all.visiting = true
	defer func() { all.visiting = false }()
	if all.peers != nil {
		defer all.peers.beginVisits()()
	}
	var keys []K
	for _, shard := range all.all {
		shard.epoch, shard.via, shard.Step = k.epoch, nil, k.Step
		keys = shard.appendKeys(keys)
	}
	slices.SortFunc(keys, k.keyed.Key.Compare)
	for _, key := range keys {
		shard := all.all[shardOf(k.keyed.Key.Hash(key), len(all.all))]
		if all.peers != nil {
			all.peers.visit(key)
		}
		shard.find(key)
		err := visit(shard.task.(C))
		shard.leave()
		if err != nil || k.Stopped || shard.Stopped {
			return err
		}
	}
	return nil
}
