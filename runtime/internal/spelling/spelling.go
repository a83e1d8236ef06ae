// Package spelling names the settings of a run in messages, as whoever started it would write them.
// No other package spells a flag or an option that has a flag, and a test of package runtime sees to that.
package spelling

import (
	"strconv"
	"strings"
)

// A Style is one way to give a run its settings.
type Style uint8

// The styles.
const (
	Options Style = iota // of Pipeline.Run
	Flags                // of Main, and of a Flink job
)

func (s Style) pick(flag, option string) string {
	if s == Flags {
		return flag
	}
	return "runtime." + option
}

// Source spells the setting that has a source read a file.
func (s Style) Source(name string) string { return s.pick("-source "+name+"=PATH", "WithSource") }

// Sink spells the setting that has a sink write a file.
func (s Style) Sink(name string) string { return s.pick("-sink "+name+"=PATH", "WithSink") }

// Rejects names the setting of the file of rejects.
func (s Style) Rejects() string { return s.pick("-rejects", "WithRejects") }

// RejectsFile is Rejects with what it takes.
func (s Style) RejectsFile() string { return s.pick("-rejects FILE", "WithRejects") }

// Tap names the setting that shows what a node emits.
func (s Style) Tap() string { return s.pick("-tap", "WithTap") }

// CheckpointDir names the setting of the checkpoint directory.
func (s Style) CheckpointDir() string { return s.pick("-checkpoint-dir", "WithCheckpointDir") }

// MetricsAddr names the setting of the address of metrics.
func (s Style) MetricsAddr() string { return s.pick("-metrics-addr", "WithMetricsAddr") }

// DropState names the setting that drops saved state.
func (s Style) DropState() string { return s.pick("-drop-state", "WithDropState") }

// Drop spells DropState for a uid or a state, ready to be copied.
func (s Style) Drop(name string) string {
	switch {
	case s == Options:
		return s.DropState() + "(" + strconv.Quote(name) + ")"
	case strings.ContainsAny(name, " \"'\\$`&|;<>()*?[]{}#~!"): // a shell would read these
		return s.DropState() + " " + strconv.Quote(name)
	case strings.HasPrefix(name, "-"):
		return s.DropState() + "=" + name
	}
	return s.DropState() + " " + name
}
