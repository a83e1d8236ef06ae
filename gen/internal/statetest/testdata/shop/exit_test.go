package shop

import (
	goruntime "runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
)

func withStore(hook Hook) runtime.Option {
	return WithStore(func() *Store { return &Store{Hook: hook} })
}

// That is what t.Fatal does in a fake.
func TestCodeThatEndsItsGoroutineFailsTheRun(t *testing.T) {
	prepare(t, 100)
	for call, node := range map[string]string{"keep": "operator keep", "timer": "operator watch", "store": "sink store"} {
		hook := func(c string, _ int64) error {
			if c == call {
				goruntime.Goexit()
			}
			return nil
		}
		eachSetting(func(settings ...runtime.Option) {
			require.Regexp(t, node+".*runtime.Goexit", run(t, hooked(t, hook, append(settings, withStore(hook))...)...))
		})
	}
}

func TestASinkThatFailsToClosePublishesNoFile(t *testing.T) {
	prepare(t, 10)
	require.ErrorIs(t, run(t, withStore(failing("store close", 0, false))), errHook)
	require.NoFileExists(t, "lines.jsonl")
}
