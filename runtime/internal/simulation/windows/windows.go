// Package windows is the simulation's timed pipeline.
package windows

import (
	"strconv"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/simulation/pace"
)

//go:generate go tool streamgen generate

// Tumbling lists the rows of each half minute.
type Tumbling struct{ roll }

// Sliding does so twice as often.
type Sliding struct{ roll }

// Session lists the rows between two pauses.
type Session struct{ roll }

// A roll lists the ids of a window's rows, which says more than their number.
type roll struct{}

func (roll) Add(tally *Tally, row Row) error {
	pace.Work()
	tally.Members += " " + strconv.FormatInt(row.ID, 10)
	return nil
}

func (roll) Result(key int64, window runtime.Window, tally Tally) (Total, error) {
	pace.Work()
	return Total{Key: key, Start: window.Start, End: window.End, Late: window.Late, Members: strings.TrimSpace(tally.Members)}, nil
}
