// Package sourcetest runs a live source of lines for a test, in place of the engine.
package sourcetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
	"github.com/streamgen-dev/streamgen/runtime/internal/spelling"
)

// patience only bounds how long a failure takes to show.
const patience = time.Minute

// A Rig stands in for the runtime, around a live source of lines in a folder of its own.
type Rig struct {
	*testing.T
	Dir        string
	Paths      []string
	Formats    []format.Input[string]
	Source     func() connector.Source[string] // makes the source of those
	Broadcasts bool
	AcceptLoss bool
	IdleAfter  time.Duration
	Disk       disk.FS
	Health     *health.Node
	Cancel     func()
	Stop       func()       // cancels, and waits
	Flow       sync.RWMutex // locking it stalls the run, as a stuck sink does

	mu        sync.Mutex
	Records   []string
	Positions map[string][]byte
	Idle      map[string]bool // by partition
	Bad       []string        // the reasons
	Open      int
	Err       error
	Logs      strings.Builder
}

// New returns a rig for paths in its folder. The line "bad" is a bad record.
func New(t *testing.T, options lines.Options, paths ...string) *Rig {
	r := &Rig{T: t, Dir: t.TempDir(), Disk: disk.OS, Positions: map[string][]byte{}}
	r.Formats = []format.Input[string]{lines.Input(func(line string) (string, error) {
		if line == "bad" {
			return "", errors.New("it is bad")
		}
		return line, nil
	}, options)}
	for _, path := range paths {
		r.Paths = append(r.Paths, r.Path(path))
	}
	return r
}

// Path returns the path of a name in the folder.
func (r *Rig) Path(name string) string { return filepath.Join(r.Dir, name) }

// Append adds text to a file.
func (r *Rig) Append(name, text string) {
	f, err := os.OpenFile(r.Path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	require.NoError(r, err)
	defer f.Close()
	_, err = f.WriteString(text)
	require.NoError(r, err)
}

// WriteFile overwrites a file in place.
func (r *Rig) WriteFile(name, text string) {
	require.NoError(r, os.WriteFile(r.Path(name), []byte(text), 0o666))
}

// Rename renames a file.
func (r *Rig) Rename(from, to string) { require.NoError(r, os.Rename(r.Path(from), r.Path(to))) }

// Remove deletes a file.
func (r *Rig) Remove(name string) { require.NoError(r, os.Remove(r.Path(name))) }

// Write takes a line of the log.
func (r *Rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Logs.Write(line)
}

// Start opens the source at the saved positions, and reads it until Stop.
func (r *Rig) Start() {
	r.Helper()
	require.NoError(r, r.TryStart())
}

// TryStart is Start for a source that may refuse.
func (r *Rig) TryStart() error {
	ctx, cancel := context.WithCancel(disk.With(context.Background(), r.Disk))
	r.Health = new(health.Node)
	r.Idle = map[string]bool{}
	r.Err = nil
	var pumps sync.WaitGroup
	var adding sync.Mutex
	opened := make(chan struct{})
	defer close(opened)
	r.Cancel = func() {
		adding.Lock()
		defer adding.Unlock()
		cancel()
	}
	stop := r.Cancel
	r.Stop = func() {
		stop()
		pumps.Wait()
	}
	r.Cleanup(r.Stop)
	return r.Source().Open(ctx, connector.Reading[string]{
		UID: "lines", Spelling: spelling.Flags, Log: slog.New(slog.NewTextHandler(r, nil)), Saves: true, Saved: maps.Clone(r.Positions), Broadcasts: r.Broadcasts,
		Health: r.Health, AcceptLoss: r.AcceptLoss, IdleAfter: r.IdleAfter, Timed: r.IdleAfter > 0,
		Add: func(p connector.Partition[string]) {
			adding.Lock()
			defer adding.Unlock()
			if ctx.Err() == nil {
				r.take(p.Name, connector.Block[string]{Position: p.Start}, 1, nil)
				pumps.Go(func() { <-opened; r.pump(ctx, p) })
			}
		},
	})
}

func (r *Rig) pump(ctx context.Context, p connector.Partition[string]) {
	if p.Close != nil {
		defer p.Close()
	}
	for {
		block, err := p.Next(ctx, 64)
		r.Flow.RLock()
		r.Flow.RUnlock() //nolint:staticcheck // it only waits
		if ctx.Err() != nil {
			block = connector.Block[string]{}
			err = ctx.Err()
		}
		if err == nil {
			r.take(p.Name, block, 0, nil)
			continue
		}
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			err = nil
		}
		r.take(p.Name, block, -1, err)
		return
	}
}

func (r *Rig) take(name string, block connector.Block[string], opens int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Open += opens
	r.Err = errors.Join(r.Err, err)
	r.Idle[name] = block.Idle || opens < 0
	if block.Replaces {
		r.Records = nil
	}
	if block.Decode != nil {
		var rows format.Rows[string]
		block.Decode(block.Text, &rows)
		r.Records = append(r.Records, rows.Records...)
		for _, bad := range rows.Bad {
			r.Bad = append(r.Bad, bad.Reason)
		}
	}
	if len(block.Position) > 0 {
		r.Positions[name] = block.Position
	} else if block.Position != nil {
		delete(r.Positions, name)
	}
}

// Until waits for holds, which may read what the run changes.
func (r *Rig) Until(what string, holds func() bool) {
	r.Helper()
	locked := func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return holds()
	}
	if !assert.Eventually(r, locked, patience, 5*time.Millisecond, what) {
		r.Stop()
		last := r.Records[max(0, len(r.Records)-10):]
		r.Fatalf("%d records, the last: %q\nerror: %v\nconditions: %v\n%s", len(r.Records), last, r.Err, r.Health.Conditions(), &r.Logs)
	}
}

// Await waits until the records, joined by spaces, are want.
func (r *Rig) Await(want string) {
	r.Helper()
	records := strings.Fields(want)
	what := fmt.Sprintf("%d records, the last: %q", len(records), records[max(0, len(records)-10):])
	r.Until(what, func() bool { return r.Err == nil && slices.Equal(r.Records, records) })
}

// AwaitLog waits until the log has text.
func (r *Rig) AwaitLog(text string) {
	r.Helper()
	r.Until(text, func() bool { return strings.Contains(r.Logs.String(), text) })
}

// Logged returns the log so far.
func (r *Rig) Logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Logs.String()
}

// AwaitCondition waits for a condition with these words in its cause.
func (r *Rig) AwaitCondition(kind health.Kind, cause string) {
	r.Helper()
	r.Until(cause, func() bool {
		return slices.ContainsFunc(r.Health.Conditions(), func(c health.Condition) bool {
			return c.Kind == kind && strings.Contains(c.Cause, cause)
		})
	})
}

// AwaitHealth waits until there is no condition.
func (r *Rig) AwaitHealth() {
	r.Helper()
	r.Until("no condition", func() bool { return len(r.Health.Conditions()) == 0 })
}

// Notes reads the second column of a CSV file with the columns id and note.
func Notes(options csv.InputOptions) format.Input[string] {
	return csv.NewInput([]csv.Field{{Column: "id"}, {Column: "note", Text: true}}, func(b *csv.Batch, rows []string) {
		b.Int64s(0)
		copy(rows, b.Strings(1))
	}, options)
}
