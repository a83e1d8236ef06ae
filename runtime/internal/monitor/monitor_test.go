package monitor

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

// serve returns the address that Serve logged.
func serve(t *testing.T, snapshot func() status.Run) (addr string, stop func()) {
	t.Helper()
	var logged strings.Builder
	stop, err := Serve("127.0.0.1:0", snapshot, slog.New(slog.NewTextHandler(&logged, nil)))
	require.NoError(t, err)
	t.Cleanup(stop)
	match := regexp.MustCompile(`url=http://(127\.0\.0\.1:[1-9]\d*)/`).FindStringSubmatch(logged.String())
	require.NotNil(t, match, logged.String())
	return match[1], stop
}

type reply struct {
	code   int
	header http.Header
	body   string
}

func get(t *testing.T, addr, path string) reply {
	t.Helper()
	response, err := http.Get("http://" + addr + path)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Header, string(body)}
}

func TestEndpoints(t *testing.T) {
	addr, _ := serve(t, fraud)

	health := get(t, addr, "/healthz")
	assert.Equal(t, http.StatusOK, health.code)
	assert.Equal(t, "ok\n", health.body)

	scrape := get(t, addr, "/metrics")
	assert.Equal(t, expfmt.TypeTextPlain, expfmt.ResponseFormat(scrape.header).FormatType())
	assert.Contains(t, parse(t, scrape.body), "streamgen_records_in_total fraud detect")

	var run status.Run
	require.NoError(t, json.Unmarshal([]byte(get(t, addr, "/status.json").body), &run))
	assert.Equal(t, fraud().Nodes, run.Nodes)

	assert.Equal(t, http.StatusNotFound, get(t, addr, "/healthy").code)
}

func TestReadyOnlyWhileRunningWithNoTrouble(t *testing.T) {
	starting := fraud()
	starting.Phase = status.Starting
	for _, c := range []struct {
		run  status.Run
		code int
		body string
	}{
		{fraud(), http.StatusOK, "ok\n"},
		{starting, http.StatusServiceUnavailable, "fraud: starting\n"},
		{troubled(), http.StatusServiceUnavailable, "pay: missing: a.log is not there\npay: missing: b.log is not there\nout: stuck: a write has not returned\n"},
	} {
		addr, _ := serve(t, func() status.Run { return c.run })
		ready := get(t, addr, "/readyz")
		assert.Equal(t, c.code, ready.code)
		assert.Equal(t, c.body, ready.body)
		assert.Equal(t, plainText, ready.header.Get("Content-Type"))
		assert.Equal(t, http.StatusOK, get(t, addr, "/healthz").code)
	}
}

func TestOpenPagesLearnHowTheRunEnded(t *testing.T) {
	var phase atomic.Value
	phase.Store(status.Running)
	addr, stop := serve(t, func() status.Run { return status.Run{Phase: phase.Load().(status.Phase)} })
	var pages []io.Reader
	for range 3 {
		response, err := http.Get("http://" + addr + "/events")
		require.NoError(t, err)
		defer response.Body.Close()
		require.Equal(t, "text/event-stream", response.Header.Get("Content-Type"))
		pages = append(pages, response.Body)
	}
	phase.Store(status.Finished)
	stop()
	for _, page := range pages {
		text, _ := io.ReadAll(page) // the connection may close before the body is ended
		events := strings.Split(strings.TrimSuffix(string(text), "\n\n"), "\n\n")
		assert.Regexp(t, `^data: \{.*"Phase":"running".*\}$`, events[0])
		assert.Regexp(t, `^data: \{.*"Phase":"finished".*\}$`, events[len(events)-1])
	}
}

func TestPageThatDoesNotReadCannotHoldTheExit(t *testing.T) {
	huge := status.Run{Name: strings.Repeat("x", 16<<20)} // more than a socket buffers
	addr, stop := serve(t, func() status.Run { return huge })
	response, err := http.Get("http://" + addr + "/events")
	require.NoError(t, err)
	defer response.Body.Close()
	stop()
	_, err = io.ReadAll(response.Body)
	assert.Error(t, err, "it was cut off")
}

func TestPolicyAllowsThePagesOwnScriptAndStyle(t *testing.T) {
	addr, _ := serve(t, fraud)
	index := get(t, addr, "/")
	policy := index.header.Get("Content-Security-Policy")
	assert.Contains(t, policy, "default-src 'none'")
	for _, tag := range []string{"script", "style"} {
		match := regexp.MustCompile(`(?s)<` + tag + `[^>]*>(.+?)</` + tag + `>`).FindStringSubmatch(index.body)
		require.NotNil(t, match, tag)
		sum := sha256.Sum256([]byte(strings.ReplaceAll(match[1], "\r\n", "\n")))
		assert.Contains(t, policy, tag+"-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"';")
	}
}

// The script names fields of the status, which the compiler cannot check.
func TestPageReadsOnlyFieldsThatExist(t *testing.T) {
	data, err := pageData(troubled(), started)
	require.NoError(t, err)
	fields := regexp.MustCompile(`[a-z)]\??\.([A-Z][a-z]\w*)`).FindAllStringSubmatch(script(), -1)
	require.NotEmpty(t, fields)
	for _, field := range fields {
		assert.Contains(t, string(data), `"`+field[1]+`":`)
	}
}

func TestPortIsHeldUntilStop(t *testing.T) {
	addr, stop := serve(t, fraud)
	_, err := Serve(addr, fraud, slog.New(slog.DiscardHandler))
	require.ErrorContains(t, err, addr)

	silent, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	defer silent.Close()
	stop()

	stopAgain, err := Serve(addr, fraud, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	stopAgain()
}
