// Package monitor serves the status of a run over HTTP: Prometheus metrics, health checks and a page.
package monitor

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

const (
	requestTimeout   = 10 * time.Second
	idleTimeout      = 2 * time.Minute        // longer than a scrape interval, so that connections are reused
	lastEventTimeout = 500 * time.Millisecond // how long a page that does not read may delay the exit
	maxHeaderBytes   = 64 << 10

	plainText = "text/plain; charset=utf-8"
)

// Serve listens at addr before it returns, and answers until stop is called.
// It calls snapshot for each request, on any goroutine, and during stop to tell open pages how the
// run ended.
func Serve(addr string, snapshot func() status.Run, log *slog.Logger) (stop func(), err error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	events := &feed{snapshot: snapshot, ending: make(chan struct{})}
	server := &http.Server{
		Handler:        handler(snapshot, events),
		ReadTimeout:    requestTimeout,
		WriteTimeout:   requestTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	log.Info("serving metrics and the status page", "url", "http://"+listener.Addr().String()+"/")
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("metrics are no longer served", "error", err)
		}
	}()
	return sync.OnceFunc(func() {
		impatience := time.AfterFunc(lastEventTimeout, func() { _ = server.Close() })
		defer impatience.Stop()
		events.end()
		// Shutdown would let a browser's spare connection delay the exit.
		_ = server.Close()
		<-stopped
	}), nil
}

func handler(snapshot func() status.Run, events http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /events", events)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, plainText, "ok\n")
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if reasons := whyNotReady(snapshot()); len(reasons) > 0 {
			respond(w, http.StatusServiceUnavailable, plainText, strings.Join(reasons, "\n")+"\n")
			return
		}
		respond(w, http.StatusOK, plainText, "ok\n")
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, metricsContentType, metrics(snapshot(), time.Now()))
	})
	mux.HandleFunc("GET /status.json", func(w http.ResponseWriter, _ *http.Request) {
		body, err := pageData(snapshot(), time.Now())
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		respond(w, http.StatusOK, "application/json", string(body))
	})
	html, policy := page()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		respond(w, http.StatusOK, "text/html; charset=utf-8", html)
	})
	return mux
}

func whyNotReady(run status.Run) (reasons []string) {
	if run.Phase != status.Running {
		reasons = append(reasons, fmt.Sprintf("%s: %s", run.Name, run.Phase))
	}
	for _, n := range run.Nodes {
		for _, c := range n.Conditions {
			reasons = append(reasons, fmt.Sprintf("%s: %s: %s", n.Name, c.Kind, c.Cause))
		}
	}
	return reasons
}

func respond(w http.ResponseWriter, code int, contentType, body string) {
	setHeaders(w, contentType)
	w.WriteHeader(code)
	_, _ = io.WriteString(w, body) // fails only when the client has gone
}

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}
