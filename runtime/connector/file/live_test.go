//go:build unix

package file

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
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

// patience only bounds how long a failure takes to show.
const patience = time.Minute

func init() {
	pollInterval, linger, settle = 20*time.Millisecond, 400*time.Millisecond, 100*time.Millisecond
}

// A rig stands in for the runtime, around a live source of lines in a folder of its own.
type rig struct {
	*testing.T
	dir        string
	source     Source[string]
	broadcasts bool
	acceptLoss bool
	idleAfter  time.Duration
	disk       disk.FS
	health     *health.Node
	cancel     func()
	stop       func()       // cancels, and waits
	flow       sync.RWMutex // locking it stalls the run, as a stuck sink does

	mu        sync.Mutex
	records   []string
	positions map[string][]byte
	idle      map[string]bool // by partition
	bad       []string        // the reasons
	open      int
	err       error
	log       strings.Builder
}

func newRig(t *testing.T, options lines.Options, paths ...string) *rig {
	r := &rig{T: t, dir: t.TempDir(), disk: disk.OS, positions: map[string][]byte{}}
	r.source.Formats = []format.Input[string]{lines.Input(func(line string) (string, error) {
		if line == "bad" {
			return "", errors.New("it is bad")
		}
		return line, nil
	}, options)}
	for _, path := range paths {
		r.source.Paths = append(r.source.Paths, r.path(path))
	}
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) add(name, text string) {
	f, err := os.OpenFile(r.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	require.NoError(r, err)
	defer f.Close()
	_, err = f.WriteString(text)
	require.NoError(r, err)
}

func (r *rig) write(name, text string) {
	require.NoError(r, os.WriteFile(r.path(name), []byte(text), 0o666))
}

func (r *rig) rename(from, to string) { require.NoError(r, os.Rename(r.path(from), r.path(to))) }

func (r *rig) remove(name string) { require.NoError(r, os.Remove(r.path(name))) }

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *rig) start() {
	r.Helper()
	require.NoError(r, r.tryStart())
}

func (r *rig) tryStart() error {
	ctx, cancel := context.WithCancel(disk.With(context.Background(), r.disk))
	r.health, r.idle, r.err = new(health.Node), map[string]bool{}, nil
	var pumps sync.WaitGroup
	var adding sync.Mutex
	opened := make(chan struct{})
	defer close(opened)
	r.cancel = func() {
		adding.Lock()
		defer adding.Unlock()
		cancel()
	}
	stop := r.cancel
	r.stop = func() {
		stop()
		pumps.Wait()
	}
	r.Cleanup(r.stop)
	return r.source.Open(ctx, connector.Reading[string]{
		UID: "lines", Log: slog.New(slog.NewTextHandler(r, nil)), Saves: true, Saved: maps.Clone(r.positions), Broadcasts: r.broadcasts,
		Health: r.health, AcceptLoss: r.acceptLoss, IdleAfter: r.idleAfter, Timed: r.idleAfter > 0,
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

func (r *rig) pump(ctx context.Context, p connector.Partition[string]) {
	if p.Close != nil {
		defer p.Close()
	}
	for {
		block, err := p.Next(ctx, 64)
		r.flow.RLock()
		r.flow.RUnlock() //nolint:staticcheck // it only waits
		if ctx.Err() != nil {
			block, err = connector.Block[string]{}, ctx.Err()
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

func (r *rig) take(name string, block connector.Block[string], opens int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open, r.err = r.open+opens, errors.Join(r.err, err)
	r.idle[name] = block.Idle || opens < 0
	if block.Replaces {
		r.records = nil
	}
	if block.Decode != nil {
		var rows format.Rows[string]
		block.Decode(block.Text, &rows)
		r.records = append(r.records, rows.Records...)
		for _, bad := range rows.Bad {
			r.bad = append(r.bad, bad.Reason)
		}
	}
	if len(block.Position) > 0 {
		r.positions[name] = block.Position
	} else if block.Position != nil {
		delete(r.positions, name)
	}
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	locked := func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return holds()
	}
	if !assert.Eventually(r, locked, patience, 5*time.Millisecond, what) {
		r.stop()
		last := r.records[max(0, len(r.records)-10):]
		r.Fatalf("%d records, the last: %q\nerror: %v\nconditions: %v\n%s", len(r.records), last, r.err, r.health.Conditions(), &r.log)
	}
}

// await waits until the records, joined by spaces, are want.
func (r *rig) await(want string) {
	r.Helper()
	records := strings.Fields(want)
	what := fmt.Sprintf("%d records, the last: %q", len(records), records[max(0, len(records)-10):])
	r.until(what, func() bool { return r.err == nil && slices.Equal(r.records, records) })
}

func (r *rig) awaitLog(text string) {
	r.Helper()
	r.until(text, func() bool { return strings.Contains(r.log.String(), text) })
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *rig) awaitCondition(kind health.Kind, cause string) {
	r.Helper()
	r.until(cause, func() bool {
		return slices.ContainsFunc(r.health.Conditions(), func(c health.Condition) bool {
			return c.Kind == kind && strings.Contains(c.Cause, cause)
		})
	})
}

func (r *rig) awaitHealth() {
	r.Helper()
	r.until("no condition", func() bool { return len(r.health.Conditions()) == 0 })
}

// numbered returns lines that are together longer than a fingerprint.
func numbered(prefix string) (text string) {
	for i := range 400 {
		text += fmt.Sprintln(prefix + fmt.Sprint(i))
	}
	return text
}
