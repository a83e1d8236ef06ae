//go:build unix

// Package livetest generates and compiles the pipelines in testdata/live, and runs them as services.
package livetest

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/internal/quickbuild"
)

// patience only bounds how long a failure takes to show.
const patience = time.Minute

var binary string

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return
	}
	dir, err := os.MkdirTemp("", "livetest")
	if err != nil {
		log.Fatal(err)
	}
	binary = filepath.Join(dir, "app")
	code := 1
	if err := build(dir); err != nil {
		log.Print(err)
	} else {
		code = m.Run()
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

func build(dir string) error {
	checkout, err := filepath.Abs("../../..")
	if err != nil {
		return err
	}
	if err := writeUpgrades(filepath.Join(checkout, "testdata/live"), dir); err != nil {
		return err
	}
	cmd := exec.Command("sh", "-ec", `
		GOFLAGS= go build -C "$1" -ldflags=-w -o "$PWD/streamgen" ./cmd/streamgen
		cp -R "$1"/testdata/live/* "$1/go.mod" "$1/go.sum" .
		go mod edit -module app -require "$2@v0.0.0" -replace "$2=$1"
		for schema in */pipeline.yaml; do ./streamgen generate "$schema"; done
		go build -o app`, "sh", checkout, "github.com/streamgen-dev/streamgen")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), quickbuild.Env()...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the pipelines: %w\n%s", err, out)
	}
	return nil
}

// A site is the folder in which a pipeline runs. Its files "stdout" and "stderr" span all runs.
type site struct {
	*testing.T
	pipeline, dir string
}

func newSite(t *testing.T, pipeline string) site {
	t.Parallel()
	return site{t, pipeline, t.TempDir()}
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) appender(name string) *os.File {
	f, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	require.NoError(s, err)
	return f
}

func (s site) add(name, text string) {
	f := s.appender(name)
	defer f.Close()
	_, err := f.WriteString(text)
	require.NoError(s, err)
}

func (s site) rename(from, to string) { require.NoError(s, os.Rename(s.path(from), s.path(to))) }

func (s site) replace(name, text string) {
	s.add(".next", text)
	s.rename(".next", name)
}

func (s site) read(name string) string {
	text, _ := os.ReadFile(s.path(name)) // it may not be there yet
	return string(text)
}

func (s site) eventually(check func(*assert.CollectT)) {
	s.Helper()
	if !assert.EventuallyWithT(s, check, patience, 5*time.Millisecond) {
		s.Fatal(s.read("stderr"))
	}
}

// await waits for a file to hold exactly want.
func (s site) await(name, want string) {
	s.Helper()
	s.eventually(func(c *assert.CollectT) { assert.GreaterOrEqual(c, len(s.read(name)), len(want)) })
	require.Equal(s, want, s.read(name), s.read("stderr"))
}

func (s site) awaitLog(text string) {
	s.Helper()
	s.eventually(func(c *assert.CollectT) { assert.Contains(c, s.read("stderr"), text) })
}

type process struct {
	site
	cmd   *exec.Cmd
	stdin io.WriteCloser
}

func (s site) start(args ...string) process {
	cmd := exec.CommandContext(s.Context(), binary, args...)
	stdout, stderr := s.appender("stdout"), s.appender("stderr")
	defer stdout.Close()
	defer stderr.Close()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, append(os.Environ(), "PIPELINE="+s.pipeline), stdout, stderr
	stdin, err := cmd.StdinPipe()
	require.NoError(s, err)
	require.NoError(s, cmd.Start())
	s.Cleanup(func() { _ = cmd.Wait() })
	return process{s, cmd, stdin}
}

func (p process) send(text string) {
	_, err := io.WriteString(p.stdin, text)
	require.NoError(p, err)
}

func (p process) exits(code int) {
	p.Helper()
	_ = p.cmd.Wait() // the code says more
	require.Equal(p, code, p.cmd.ProcessState.ExitCode(), p.read("stderr"))
}

func (p process) stop() {
	p.Helper()
	require.NoError(p, p.cmd.Process.Signal(syscall.SIGTERM))
	p.exits(0)
}

func (p process) kill() {
	p.Helper()
	require.NoError(p, p.cmd.Process.Kill())
	p.exits(-1)
}
