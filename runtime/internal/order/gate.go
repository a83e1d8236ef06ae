package order

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Waits are mostly shorter than a sleep and a wake-up, so a gate first yields this many times.
const gateSpins = 400

// A Gate lets numbered epochs through one at a time, in order. The zero Gate is open for number 0.
type Gate struct {
	passed   atomic.Int64
	sleepers atomic.Int32
	mu       sync.Mutex
	opened   sync.Cond
}

// IsOpen reports whether turn epochs have passed.
func (g *Gate) IsOpen(turn int64) bool { return g.passed.Load() >= turn }

// Spin reports whether the gate opens for turn within a moment.
func (g *Gate) Spin(turn int64) bool {
	for range gateSpins {
		if g.IsOpen(turn) {
			return true
		}
		runtime.Gosched()
	}
	return false
}

// Sleep returns once the gate is open for turn.
func (g *Gate) Sleep(turn int64) { g.SleepUnless(turn, func() bool { return false }) }

// SleepUnless also returns once excused does. Call Wake when that may have changed.
func (g *Gate) SleepUnless(turn int64, excused func() bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opened.L == nil {
		g.opened.L = &g.mu
	}
	g.sleepers.Add(1)
	for !g.IsOpen(turn) && !excused() {
		g.opened.Wait()
	}
	g.sleepers.Add(-1)
}

// Wait is Spin, and then Sleep if need be.
func (g *Gate) Wait(turn int64) {
	if !g.Spin(turn) {
		g.Sleep(turn)
	}
}

// Pass opens the gate for the next epoch.
func (g *Gate) Pass() {
	g.passed.Add(1)
	g.Wake()
}

// Wake has those that sleep look again.
func (g *Gate) Wake() {
	if g.sleepers.Load() > 0 {
		g.mu.Lock()
		g.opened.Broadcast()
		g.mu.Unlock()
	}
}
