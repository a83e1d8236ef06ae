//go:build promtool

// Package alerttest runs a generated program through faults, and gives promtool what was scraped.
package alerttest

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
)

// patience only bounds how long a failure takes to show.
const patience = time.Minute

func build(t *testing.T) string {
	checkout, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `
		cp "$1/go.mod" "$1/go.sum" .
		go mod edit -module app -require "$2@v0.0.0" -replace "$2=$1"
		go tool streamgen generate
		go build -buildvcs=false -o app`, "sh", checkout, "github.com/streamgen-dev/streamgen")
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return filepath.Join(dir, "app")
}

// An app is the program, with a folder and a broker of its own.
type app struct {
	*testing.T
	program, dir string
	cluster      *kfake.Cluster
	brokers      string
	process      *exec.Cmd
	output       io.Reader // nothing reads it until drain
	url          string
	history
}

func newApp(t *testing.T, program string) *app {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "prices", "sold"))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	a := &app{T: t, program: program, dir: t.TempDir(), cluster: cluster, brokers: cluster.ListenAddrs()[0]}
	a.add("items.csv", "item,name\ntea,Tea\n")
	a.add("sales.csv", "tea,1\n")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(a.log())
		}
	})
	return a
}

func (a *app) path(name string) string { return filepath.Join(a.dir, name) }

func (a *app) log() string {
	text, _ := os.ReadFile(a.path("log")) // it may not be there yet
	return string(text)
}

func (a *app) add(name, text string) {
	f, err := os.OpenFile(a.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	require.NoError(a, err)
	defer f.Close()
	_, err = f.WriteString(text)
	require.NoError(a, err)
}

func (a *app) sell() { a.add("sales.csv", strings.Repeat("tea,1\n", 2000)) }

// launch returns once the program serves metrics.
func (a *app) launch(args ...string) {
	log, err := os.Create(a.path("log"))
	require.NoError(a, err)
	defer log.Close()
	defaults := []string{"-metrics-addr", "127.0.0.1:0", "-rejects", "rejects.jsonl", "-checkpoint-interval", (10 * time.Second / timeLapse).String()}
	process := exec.CommandContext(a.Context(), a.program, append(defaults, args...)...)
	process.Dir, process.Env, process.Stderr = a.dir, append(os.Environ(), "BROKERS="+a.brokers), log
	a.output, err = process.StdoutPipe()
	require.NoError(a, err)
	require.NoError(a, process.Start())
	a.Cleanup(func() { _ = process.Wait() })
	a.process = process

	served := regexp.MustCompile(`url=(\S+)\n`)
	require.Eventually(a, func() bool { return served.MatchString(a.log()) }, patience, 10*time.Millisecond)
	a.url = served.FindStringSubmatch(a.log())[1]
}

func (a *app) drain() {
	go func(output io.Reader) { _, _ = io.Copy(io.Discard, output) }(a.output)
}

// start returns once the program runs, with its output read.
func (a *app) start(args ...string) {
	a.launch(args...)
	a.drain()
	a.awaitReadiness("ok\n")
}

func (a *app) kill() {
	require.NoError(a, a.process.Process.Kill())
	require.Error(a, a.process.Wait())
}

// get returns nothing if the program does not answer.
func (a *app) get(path string) string {
	response, err := (&http.Client{Timeout: patience}).Get(a.url + path)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func (a *app) awaitReadiness(says string) {
	a.Helper()
	require.Eventually(a, func() bool { return strings.Contains(a.get("readyz"), says) }, patience, 50*time.Millisecond, says)
}

// pass scrapes for so many of Prometheus's minutes, and does each chore after every scrape.
func (a *app) pass(minutes int, chores ...func()) {
	for range time.Duration(minutes) * time.Minute / scrapeInterval {
		time.Sleep(scrapeInterval / timeLapse)
		a.record(a.T, a.get("metrics"))
		for _, chore := range chores {
			chore()
		}
	}
}
