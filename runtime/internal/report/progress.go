package report

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

const (
	firstFrame   = 200 * time.Millisecond // a shorter run would only flicker
	frameEvery   = 100 * time.Millisecond
	defaultWidth = 80 // for a terminal that does not tell its size
	minBar       = 10
	maxBar       = 40
)

// Progress keeps one line of w up to date, if w is a terminal, until stop erases it.
// Once stop returns, snapshot is not called again.
func Progress(w *os.File, snapshot func() status.Run) (stop func()) {
	fd := int(w.Fd())
	if !term.IsTerminal(fd) {
		return func() {}
	}
	return animate(w, snapshot, func() int {
		if width, _, err := term.GetSize(fd); err == nil && width > 0 {
			return width
		}
		return defaultWidth
	})
}

// MayReachTerminal reports whether what is written to f may be printed over a progress bar, where
// the rest of the bar would pass for data. The program that reads a pipe often prints.
func MayReachTerminal(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0 || term.IsTerminal(int(f.Fd()))
}

// animate uses only carriage returns and spaces, which every terminal understands. The cursor
// rests at the start of the line, so that a log line overwrites the bar instead of trailing it.
func animate(w io.Writer, snapshot func() status.Run, width func() int) (stop func()) {
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		var shown int
		draw := func(line string, room int) {
			fmt.Fprintf(w, "\r%-*s\r", min(shown, room), line)
			shown = len(line)
		}
		var firstAt time.Time
		var firstConsumed int64
		timer := time.NewTimer(firstFrame)
		defer timer.Stop()
		for {
			select {
			case <-timer.C:
				run, room := snapshot(), width()-1 // some terminals wrap at the last column
				if firstAt.IsZero() {
					firstAt, firstConsumed = time.Now(), run.Consumed
				}
				left := remaining(run.Size-run.Consumed, run.Consumed-firstConsumed, time.Since(firstAt))
				draw(progressLine(run, left, room), room)
				timer.Reset(frameEvery)
			case <-done:
				if shown > 0 {
					draw("", width()-1)
				}
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
	})
}

// remaining estimates the time for todo bytes from the pace seen since the first frame, which leaves
// out what a resumed run had read before. It is 0 while there is no telling.
func remaining(todo, done int64, took time.Duration) time.Duration {
	if todo <= 0 || done <= 0 {
		return 0
	}
	const longest = 1000 * time.Hour
	estimate := min(float64(took)*float64(todo)/float64(done), float64(longest))
	return max(time.Duration(estimate).Round(time.Second), time.Second)
}

// progressLine is at most room characters of ASCII.
func progressLine(run status.Run, left time.Duration, room int) string {
	elapsed, read := time.Since(run.Started), RecordsRead(run)
	count, pace := Counted(read, "record"), Rate(read, elapsed)
	if run.Size <= 0 {
		return fit(room, count, pace, elapsed.Truncate(time.Second).String())
	}
	consumed := min(run.Consumed, run.Size) // a file can grow while it is read
	share := float64(consumed) / float64(run.Size)
	parts := []string{fmt.Sprintf("%3d%%", int(share*100))}
	if left > 0 {
		parts = append(parts, "ETA "+left.String())
	}
	parts = append(parts, count, pace)

	// The bar's length follows the terminal alone, so it holds still as the numbers change.
	const forText = 50
	length := min(room-forText, maxBar)
	if length < minBar {
		return fit(room, parts...)
	}
	bar := fmt.Sprintf("[%-*s] ", length, strings.Repeat("=", int(share*float64(length))))
	return bar + fit(room-len(bar), parts...)
}

// fit joins as many of the leading parts as there is room for.
func fit(room int, parts ...string) string {
	for ; len(parts) > 0; parts = parts[:len(parts)-1] {
		if line := strings.Join(parts, "  "); len(line) <= room {
			return line
		}
	}
	return ""
}
