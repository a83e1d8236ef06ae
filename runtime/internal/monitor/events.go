package monitor

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

const eventEvery = time.Second

// A feed sends the status to open pages as server-sent events. A page that only polled could not
// tell a run that has finished from one that was killed.
type feed struct {
	snapshot func() status.Run
	ending   chan struct{}
	streams  sync.RWMutex // each open stream is a reader
}

func (f *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.streams.RLock()
	defer f.streams.RUnlock()
	setHeaders(w, "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	for f.send(w) == nil {
		select {
		case <-time.After(eventEvery):
		case <-f.ending:
			_ = f.send(w) // fails only when the page has gone
			return
		case <-r.Context().Done():
			return
		}
	}
}

func (f *feed) send(w http.ResponseWriter) error {
	data, err := pageData(f.snapshot(), time.Now())
	if err != nil {
		return err
	}
	stream := http.NewResponseController(w)
	if err := stream.SetWriteDeadline(time.Now().Add(requestTimeout)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "data: %s\n\n", data); err != nil {
		return err
	}
	return stream.Flush()
}

// end returns once every stream has sent the last status, or lost its connection.
func (f *feed) end() {
	close(f.ending)
	f.streams.Lock()
	defer f.streams.Unlock()
}
