package simulation

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// A sink is an output path.
type sink struct {
	path    string
	header  string // empty for the rejects
	windows int    // how many of its windows a row is in

	torn     bool            // a crash may have left half a line
	headless bool            // it was truncated in the middle of a write, which then had no header
	had      map[string]bool // every line that it was ever seen to have
}

func (w *world) newSinks() []*sink {
	sinks := []*sink{
		{path: oneOf(w, "out/rows.csv", "out/rows.csv", "out/rows.csv", "out/rows.csv.gz"), header: "id,key,note,nth"},
		{path: "out/rejects.jsonl"},
	}
	if w.timed {
		const header = "key,start,end,late,members"
		sinks[0].header = w.header()
		sinks = append(sinks,
			&sink{path: "out/tumbled.csv", header: header, windows: 1},
			&sink{path: "out/slid.csv", header: header, windows: 2},
			&sink{path: "out/sessions.csv", header: header, windows: 1})
	}
	if w.copies() {
		sinks = append(sinks, &sink{path: "out/copies.csv", header: "id,key,copy,version,nth"})
	}
	for _, s := range sinks {
		s.had = map[string]bool{}
	}
	return sinks
}

func (w *world) anySink() *sink { return oneOf(w, w.sinks[0], oneOf(w, w.sinks...)) }

// rotateOutput loses nothing itself: it copies and truncates in one step, and compresses no file
// that a write is still on its way to.
func (w *world) rotateOutput() {
	s := w.anySink()
	if !w.exists(s.path) {
		return
	}
	w.must(w.disk.SyncDir(".")) // what logrotate does is durable, so its folder is
	for n := len(w.filesOf(s)); n > 0; n-- {
		for _, suffix := range []string{"", ".gz"} {
			if from := fmt.Sprint(s.path, ".", n, suffix); w.exists(from) {
				w.rename(from, fmt.Sprint(s.path, ".", n+1, suffix))
			}
		}
	}
	name := s.path + ".1"
	if w.oneIn(3) {
		w.must(w.disk.WriteFile(name, w.read(s.path)))
		w.must(w.disk.WriteFile(s.path, nil))
		w.history.add("%s is copied to %s and truncated", s.path, name)
		s.headless = s.headless || w.run != nil && (w.racing || w.run.stuck)
	} else if w.rename(s.path, name); w.oneIn(2) {
		w.must(w.disk.WriteFile(s.path, nil))
		w.history.add("%s is created", s.path)
	}
	if w.oneIn(3) && !strings.HasSuffix(s.path, ".gz") && (w.run == nil || !w.run.stuck) {
		w.beat()
		w.compress(name, ".gz")
	}
}

// filesOf returns the file of s and its rotated ones, but for an archive that is still being written.
func (w *world) filesOf(s *sink) (names []string) {
	entries, _ := w.disk.ReadDir("out") // no run may have made it yet
	for _, entry := range entries {
		name := "out/" + entry.Name()
		plain, archive := strings.CutSuffix(name, ".gz")
		if strings.HasPrefix(name, s.path) && (!archive || !w.exists(plain)) {
			names = append(names, name)
		}
	}
	return names
}

// lines returns the whole lines in the files of s, without headers.
func (w *world) lines(s *sink) []string {
	var all []string
	for _, name := range w.filesOf(s) {
		data, whole := w.read(name), true
		if strings.Contains(name, ".gz") {
			data, whole = unzip(data)
		}
		lines := strings.Split(string(data), "\n")
		rest := lines[len(lines)-1]
		lines = lines[:len(lines)-1]
		if (rest != "" || !whole) && !s.torn && !w.dying() {
			w.t.Fatalf("torn output: %s ends in %.80q", name, rest)
		}
		if len(lines) > 0 && lines[0] == s.header {
			lines = lines[1:]
		} else if len(lines) > 0 && s.header != "" && !s.headless {
			w.t.Fatalf("no header: %s begins with %.80q", name, lines[0])
		}
		all = append(all, lines...)
	}
	return all
}

var unzipper gzip.Reader

// unzip returns the text of an archive's members, up to any that is torn.
func unzip(archive []byte) (text []byte, whole bool) {
	for rest := bytes.NewReader(archive); rest.Len() > 0; {
		if unzipper.Reset(rest) != nil {
			return text, false
		}
		unzipper.Multistream(false)
		member, err := io.ReadAll(&unzipper)
		if err != nil {
			return text, false
		}
		text = append(text, member...)
	}
	return text, true
}
