// Package ticking closes its windows while input is quiet.
package ticking

import "github.com/streamgen-dev/streamgen/runtime"

type Count struct{}

func (*Count) Add(tally *Tally, _ Event) error {
	tally.Events++
	return nil
}

func (*Count) Result(_ CountKey, window runtime.Window, tally Tally) (Total, error) {
	return Total{Start: window.Start, Events: tally.Events, Late: window.Late}, nil
}
