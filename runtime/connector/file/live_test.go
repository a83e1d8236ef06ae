package file

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// Each case is what the next run finds after a crash with the row "new" staged for out.csv.
func TestAStagedRowIsWrittenOnce(t *testing.T) {
	const header, before, after = "word\n", "word\nold\n", "word\nold\nnew\n"
	type files = map[string]string
	for name, c := range map[string]struct {
		published   bool
		found, want files
	}{
		"not written":            {false, files{"out.csv": before}, files{"out.csv": after}},
		"half written":           {false, files{"out.csv": before + "ne"}, files{"out.csv": after}},
		"lost by a power cut":    {true, files{"out.csv": before}, files{"out.csv": after}},
		"lost, then rotated":     {true, files{"out.csv.1": before}, files{"out.csv": "word\nnew\n"}},
		"half, then rotated":     {false, files{"old/out.csv.1": before + "n"}, files{"old/out.csv.1": after, "out.csv": header}},
		"torn, then rotated":     {false, files{"out.csv.1": before + "ne\x00\x00"}, files{"out.csv.1": after, "out.csv": header}},
		"written, then taken":    {true, files{}, files{"out.csv": header}},
		"unknown, then taken":    {false, files{}, files{"out.csv": "word\nnew\n"}},
		"in another sink":        {false, files{"out-1.csv": after}, files{"out.csv": "word\nnew\n"}},
		"in its rotation":        {false, files{"out-1.csv.1": after}, files{"out.csv": "word\nnew\n"}},
		"in a file of like name": {false, files{"out_all.csv": after}, files{"out.csv": "word\nnew\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			open := func(w connector.Writing) *liveOutput {
				w.Log, w.Files = slog.New(slog.DiscardHandler), []string{"out.csv", "out-1.csv"}
				l := &liveOutput{Writing: w, disk: disk.OS, name: "out.csv", path: paths.Resolve("out.csv"), header: []byte(header)}
				require.NoError(t, l.open())
				return l
			}
			publish := func(l *liveOutput) {
				done, err := l.Publish()
				require.NoError(t, err)
				require.True(t, done)
			}
			l := open(connector.Writing{})
			_, err := l.Stage([]byte("old\n"))
			require.NoError(t, err)
			publish(l)
			mark, err := l.Stage([]byte("new\n"))
			require.NoError(t, err)
			require.NoError(t, l.file.Close())

			require.NoError(t, os.Remove("out.csv"))
			for name, text := range c.found {
				require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
				require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
			}
			l = open(connector.Writing{Saved: mark, Published: c.published})
			defer l.file.Close()
			publish(l)
			for name, want := range c.want {
				got, err := os.ReadFile(name)
				require.NoError(t, err)
				assert.Equal(t, want, string(got), name)
			}
		})
	}
}
