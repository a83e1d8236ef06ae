package simulation

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
)

// longestHistory keeps a run that logs in a loop from filling memory.
const longestHistory = 5000

// A history is what the world did and what the runs logged, in order.
type history struct {
	mu       sync.Mutex
	lines    []string
	reported time.Time // when a run last warned of a condition
}

func (h *history) add(format string, args ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.lines) == longestHistory {
		return
	}
	h.lines = append(h.lines, time.Now().UTC().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (h *history) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Join(h.lines, "\n")
}

func (h *history) lastReport() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.reported
}

// A listener is the slog.Handler of one run.
type listener struct {
	history *history
	dead    <-chan struct{}
	attrs   []slog.Attr
}

// Enabled silences a killed run, whose goroutines go on for a while.
func (l listener) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo && !closed(l.dead)
}

func (l listener) Handle(_ context.Context, record slog.Record) error {
	attrs := slices.AppendSeq(slices.Clone(l.attrs), record.Attrs)
	l.history.add("    %v %s %v", record.Level, record.Message, attrs)
	has := func(key string) bool {
		return slices.ContainsFunc(attrs, func(a slog.Attr) bool { return a.Key == key && a.Value.String() != "" })
	}
	if record.Level == slog.LevelWarn && has("node") && has("condition") && has("cause") {
		l.history.mu.Lock()
		defer l.history.mu.Unlock()
		l.history.reported = time.Now()
	}
	return nil
}

func (l listener) WithAttrs(attrs []slog.Attr) slog.Handler {
	l.attrs = slices.Concat(l.attrs, attrs)
	return l
}

func (l listener) WithGroup(string) slog.Handler { return l }

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
