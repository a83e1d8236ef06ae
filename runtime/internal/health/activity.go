package health

import "sync/atomic"

// An Activity counts the beginnings and ends of calls that never overlap, so it is odd during one.
type Activity struct{ edges atomic.Int64 }

// Begin is called before a call.
func (a *Activity) Begin() { a.edges.Add(1) }

// End is called after it.
func (a *Activity) End() { a.edges.Add(1) }

// Do makes a call.
func (a *Activity) Do(call func() error) error {
	a.Begin()
	defer a.End()
	return call()
}

// Count returns how many calls have begun or ended.
func (a *Activity) Count() int64 { return a.edges.Load() }
