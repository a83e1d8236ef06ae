// Package service is a live pipeline for the tests of package runtime, which steer it through its context.
package service

import (
	"context"
	"strconv"
)

//go:generate go tool streamgen generate

// A Script is what one run's source and sink do.
type Script struct {
	Last    int64       // the source emits the events up to this one, and then waits
	Flushed func(Visit) // hears of each visit that the sink has flushed
}

type scriptKey struct{}

// With returns a context whose run follows s.
func With(ctx context.Context, s Script) context.Context {
	return context.WithValue(ctx, scriptKey{}, s)
}

func scriptOf(ctx context.Context) Script {
	s, _ := ctx.Value(scriptKey{}).(Script)
	return s
}

// Events is the source.
type Events struct{}

// Run emits events of users 0 to 2 in turn.
func (*Events) Run(ctx context.Context, resume []byte, out *EventsEmitter) error {
	id, _ := strconv.ParseInt(string(resume), 10, 64) // 0 on a first run
	for id++; id <= scriptOf(ctx).Last; id++ {
		if err := out.Emit(Event{ID: id, User: id % 3}, strconv.AppendInt(nil, id, 10)); err != nil {
			return err
		}
	}
	<-ctx.Done()
	return nil
}

// Greet names the user of each event, and counts their visits.
type Greet struct{}

// OnBroadcastChange reads the lookup once in each subtask.
func (*Greet) OnBroadcastChange(view GreetBroadcastView) error {
	view.Users().Contains(-1)
	return nil
}

// ProcessElement leaves the name of an unknown user empty.
func (*Greet) ProcessElement(ctx *GreetContext, event Event, out *GreetCollector) error {
	visits, _ := ctx.Visits().Get()
	ctx.Visits().Set(visits + 1)
	user, _ := ctx.Users().Get(event.User)
	out.Collect(Visit{ID: event.ID, Name: user.Name, Nth: visits + 1})
	return nil
}

// Audit is the custom sink.
type Audit struct{ pending []Visit }

// Write buffers a visit.
func (a *Audit) Write(_ context.Context, visit Visit) error {
	a.pending = append(a.pending, visit)
	return nil
}

// Flush tells the script.
func (a *Audit) Flush(ctx context.Context) error {
	if flushed := scriptOf(ctx).Flushed; flushed != nil {
		for _, visit := range a.pending {
			flushed(visit)
		}
	}
	a.pending = a.pending[:0]
	return nil
}
