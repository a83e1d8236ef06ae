//go:build flink

package flink_test

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen/internal/flinktest"
	"github.com/streamgen-dev/streamgen/gen/internal/testapp"
)

func TestMain(m *testing.M) { flinktest.Main(m) }

// An app is a pipeline that is built for local runs too.
type app struct{ source, program string }

// newApp builds the schema and the Go files in dir.
func newApp(t *testing.T, dir string) app {
	module := testapp.New(t)
	files, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	for _, file := range files {
		module.Write(filepath.Base(file), readFile(t, file))
	}
	module.Generate(".", readFile(t, filepath.Join(dir, "pipeline.yaml")))
	return app{module.Dir, module.Build(".")}
}

func newNotesApp(t *testing.T) app { return newApp(t, "testdata/app") }

// A site is a working directory with the input of an app, which writes to the folder out.
type site struct {
	app
	*flinktest.Cluster
	t   *testing.T
	dir string
}

func (a app) at(t *testing.T, dir string) *site { return &site{a, flinktest.Start(t), t, dir} }

// withNotes returns a site whose notes have line breaks, quotes and text that looks like a row.
func (a app) withNotes(t *testing.T, count int) *site {
	s := a.at(t, t.TempDir())
	var notes, labels strings.Builder
	w := csv.NewWriter(&notes)
	require.NoError(t, w.Write([]string{"id", "topic", "text"}))
	for id := 1; id <= count; id++ {
		text := []string{"plain", "two\nlines", "\n7,7,\"row\"\n", "", strings.Repeat("é\n", id%23)}[id%5]
		require.NoError(t, w.Write([]string{strconv.Itoa(id), strconv.Itoa(id * id % 1009), text}))
	}
	w.Flush()
	labels.WriteString("topic,name\n")
	for topic := range 900 {
		fmt.Fprintf(&labels, "%d,label %d\n", topic, topic)
	}
	s.write("notes.csv", notes.String())
	s.write("labels.csv", labels.String())
	require.NoError(t, os.Mkdir(s.path("pids"), 0o777))
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, content string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(content), 0o666))
}

func (s *site) local(flags ...string) *flinktest.Process {
	return flinktest.Run(s.t, s.dir, s.program, flags...)
}

// submit takes the command's own flags, then "--", then the app's.
func (s *site) submit(args ...string) *flinktest.Process {
	return s.Submit(s.t, s.dir, append([]string{s.source}, args...)...)
}

// takeOutput returns a digest of each file in out, and removes them.
func (s *site) takeOutput() map[string]string {
	files, err := os.ReadDir(s.path("out"))
	require.NoError(s.t, err)
	require.NotEmpty(s.t, files)
	digests := map[string]string{}
	for _, f := range files {
		content := readFile(s.t, s.path("out/"+f.Name()))
		digests[f.Name()] = fmt.Sprintf("%d bytes, %x: %.200q", len(content), sha256.Sum256([]byte(content)), content)
	}
	require.NoError(s.t, os.RemoveAll(s.path("out")))
	return digests
}

func (s *site) takeParts() map[string]string {
	flinktest.JoinParts(s.t, s.path("out"))
	return s.takeOutput()
}

var timing = regexp.MustCompile(` in \S+ \(.*/s\)`)

// checkSameAsLocal compares the bytes, and the counts in the summary.
func (s *site) checkSameAsLocal(flags ...string) {
	local := s.local(flags...).Succeed()
	want := s.takeOutput()
	remote := s.submit(append([]string{"--"}, flags...)...).Succeed()
	require.Equal(s.t, want, s.takeParts())
	require.Equal(s.t, timing.ReplaceAllString(local.Stderr, ""), timing.ReplaceAllString(afterAddress(remote), ""))
}

func afterAddress(r flinktest.Result) string {
	_, rest, _ := strings.Cut(r.Stderr, "/overview\n")
	return rest
}

var jobAddress = regexp.MustCompile(`/#/job/running/(\w+)/overview\n`)

// jobOf returns the REST resource of the job whose address is in text.
func jobOf(t *testing.T, text string) string {
	match := jobAddress.FindStringSubmatch(text)
	require.NotNil(t, match, text)
	return "jobs/" + match[1]
}

// running returns the live processes of a kind among those that got "-pids" with this site's folder.
func (s *site) running(kind string) (pids []int) {
	files, err := filepath.Glob(s.path("pids/" + kind + "-*"))
	require.NoError(s.t, err)
	require.NotEmpty(s.t, files)
	for _, file := range files {
		pid := strings.TrimPrefix(filepath.Base(file), kind+"-")
		if command, _ := os.ReadFile("/proc/" + pid + "/cmdline"); strings.Contains(string(command), s.path("pids")) {
			n, err := strconv.Atoi(pid)
			require.NoError(s.t, err)
			pids = append(pids, n)
		}
	}
	return pids
}

func (s *site) checkNoWorkerIsLeft() {
	flinktest.Await(s.t, "the workers to exit", func() bool { return len(s.running("any")) == 0 })
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
