package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/streamgen-dev/streamgen/runtime"
)

var alerts = strings.Fields(`
{"at":"2026-03-02T09:03:30Z","account":"alice","spent":550.00}
{"at":"2026-03-02T09:30:10Z","account":"bob","spent":480.00}
{"at":"2026-03-02T09:50:00Z","account":"alice","spent":480.00}
`)

func TestOnTopics(t *testing.T) {
	program := filepath.Join(t.TempDir(), "demo.exe")
	built, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program, "./demo").CombinedOutput()
	require.NoError(t, err, string(built))
	cluster, err := kfake.NewCluster()
	require.NoError(t, err)
	defer cluster.Close()
	t.Setenv("KAFKA_BROKERS", strings.Join(cluster.ListenAddrs(), ","))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()

	demo := exec.CommandContext(ctx, program)
	output, err := demo.StdoutPipe()
	require.NoError(t, err)
	demo.Stderr = demo.Stdout
	require.NoError(t, demo.Start())
	defer func() { stop(); _ = demo.Wait() }()
	lines := bufio.NewScanner(output)
	lines.Scan()
	require.Contains(t, lines.Text(), "sent the payments")

	ended := make(chan error)
	go func() { ended <- NewPipeline().Run(ctx, runtime.WithoutCheckpoints()) }()
	var got []string
	for range alerts {
		lines.Scan()
		got = append(got, lines.Text())
	}
	stop()
	require.NoError(t, <-ended)
	assert.Equal(t, alerts, got)
}

func TestOnFiles(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, NewPipeline().Run(t.Context(),
		runtime.WithSource("payments", "demo/payments.jsonl"),
		runtime.WithSink("alerts", filepath.Join(dir, "alerts.jsonl")),
	))
	got, err := os.ReadFile(filepath.Join(dir, "alerts.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, alerts, strings.Fields(string(got)))
}
