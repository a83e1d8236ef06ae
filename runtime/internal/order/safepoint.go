package order

import "sync"

// Safepoints lets one worker stop all the others, at points where what they hold can be saved.
// It is a sync.RWMutex whose waits testing/synctest can see.
type Safepoints struct {
	mu      sync.Mutex
	changed sync.Cond
	running int
	stopped bool
}

// Enter is called before a worker touches anything that a checkpoint reads.
func (s *Safepoints) Enter() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.stopped {
		s.changed.Wait()
	}
	s.running++
}

// Leave is called when a worker has reached a safepoint.
func (s *Safepoints) Leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	if s.stopped {
		s.changed.Broadcast()
	}
}

// Idle makes a wait a safepoint.
func (s *Safepoints) Idle(wait func()) {
	s.Leave()
	wait()
	s.Enter()
}

// StopOthers calls alone while every other worker is at a safepoint. One worker at a time may call it.
func (s *Safepoints) StopOthers(alone func()) {
	s.mu.Lock()
	if s.changed.L == nil { // workers that the last call has woken read it without the lock
		s.changed.L = &s.mu
	}
	s.stopped = true
	for s.running > 1 {
		s.changed.Wait()
	}
	s.mu.Unlock()

	alone()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = false
	s.changed.Broadcast()
}
