package simulation

import (
	"path"
	"slices"
	"strings"
	"time"
)

const inputFolder = "in"

// A log is one followed path: a program that writes it, and the files that rotation makes of it.
type log struct {
	stem   string
	policy policy
	rows   []*row // all that were ever written

	current *logFile   // under the path; nil while there is none
	writing *logFile   // what the program has open, which may have been renamed
	rotated []*logFile // newest first
	days    int        // how often it has been rotated

	half *row   // whose line the program has begun
	rest string // of that line

	// A run need not look for the rotated files of a path that it has never seen.
	created    time.Time
	seen       bool // by a run that has not crashed since
	remembered bool // even through a crash, since some of it has come out
}

// A logFile is a file of a log, with the rows that it holds in whole or part.
type logFile struct {
	name   string // in the input folder, without suffix
	suffix string // of its compression
	rows   []*row
	headed bool
	known  bool // some of it had come out while it was under the path
	hole   int  // zero bytes that come before the next write
}

func (w *world) newLog(stem string) *log { return &log{stem: stem, policy: w.newPolicy()} }

func (w *world) pathOf(f *logFile) string { return w.folder + "/" + f.name + f.suffix }

// create makes an empty file under the path of l.
func (w *world) create(l *log) {
	l.current = &logFile{name: l.stem + ".csv"}
	l.created = time.Now()
	w.must(w.disk.WriteFile(w.pathOf(l.current), nil))
}

// compose returns the text that adds rows to the file that l's program has open.
func (w *world) compose(l *log, rows []*row) string {
	if l.writing == nil {
		if l.current == nil {
			w.create(l)
		}
		l.writing = l.current
	}
	f := l.writing
	var text strings.Builder
	text.Write(make([]byte, f.hole))
	if !f.headed {
		text.WriteString(w.header() + "\n")
	}
	f.hole, f.headed = 0, true
	if l.half != nil {
		text.WriteString(l.rest)
		l.half.written = time.Now()
		l.half = nil
	}
	for _, r := range rows {
		r.log, r.line, r.written = l, len(f.rows)+2, time.Now()
		if len(f.rows) > 0 {
			r.before = f.rows[len(f.rows)-1]
		}
		f.rows, l.rows = append(f.rows, r), append(l.rows, r)
		text.WriteString(r.text + "\n")
	}
	return text.String()
}

func (w *world) write(l *log, rows ...*row) {
	text := w.compose(l, rows)
	w.must(w.disk.Append(w.pathOf(l.writing), []byte(text)))
	if len(rows) > 0 {
		w.history.add("%s gets %s", w.pathOf(l.writing), describe(rows))
	} else if text != "" {
		w.history.add("%s gets %.40q", w.pathOf(l.writing), text)
	}
}

func (w *world) appendRows() {
	w.write(oneOf(w, w.logs...), w.newRows(w.random.IntN(oneOf(w, 3, 6, 25)))...)
}

// appendHalfLine leaves a line unfinished until the next write, often with only its ending to come.
func (w *world) appendHalfLine() {
	l, r := oneOf(w, w.logs...), w.newRow(goodRow)
	text := w.compose(l, []*row{r})
	cut := len(text) - oneOf(w, 1, 1+w.random.IntN(len(r.text)))
	l.half, l.rest, r.written = r, text[cut:], time.Time{}
	r.half = strings.TrimSuffix(r.text+"\n", l.rest)
	w.must(w.disk.Append(w.pathOf(l.writing), []byte(text[:cut])))
	w.history.add("%s gets row %d but for %q", w.pathOf(l.writing), r.id, l.rest)
}

func (w *world) finishLine(l *log) {
	if l.half != nil {
		w.write(l)
	}
}

// trickle keeps one log busy while the others are quiet, which must not hold up their rows.
func (w *world) trickle() {
	w.speedUp()
	l, began, same := oneOf(w, w.logs...), time.Now(), w.run
	for time.Since(began) < max(w.patience(), reportInterval+notice) {
		w.write(l, w.newRow(goodRow))
		w.sleep(3 * time.Second)
	}
	if w.run == nil || w.run != same {
		return
	}
	w.look()
	// Rows wait for time to reach them, and one log is still moving it.
	waiting := slices.DeleteFunc(w.waiting(began), func(r *row) bool { return r.at.After(began.Add(-w.lag)) })
	if len(waiting) > 0 && !w.reportsWhy() {
		w.t.Fatalf("silent stall: %v has waited for %v beside a busy log", waiting[0], time.Since(began))
	}
}

// rsync renames a longer copy over the file.
func (w *world) rsync() {
	l := oneOf(w, w.logs...)
	if l.current == nil {
		return
	}
	name, draft := w.pathOf(l.current), w.folder+"/."+l.current.name+".Xq3f"
	w.copyFile(name, draft)
	w.beat()
	rows := w.newRows(1 + w.random.IntN(3))
	if w.oneIn(3) {
		w.rows, rows = w.rows[:rows[0].id], nil // as sed -i that finds nothing to change
	}
	w.must(w.disk.Append(draft, []byte(w.compose(l, rows))))
	w.rename(draft, name)
	if len(rows) > 0 {
		w.history.add("which adds %s", describe(rows))
	}
}

func (w *world) truncateLog() {
	if l := oneOf(w, w.logs...); l.current != nil {
		w.truncate(l)
	}
}

// truncate empties the file of l. A program that did not open it to append goes on at its old offset.
func (w *world) truncate(l *log) {
	w.look()
	name := w.pathOf(l.current)
	size := len(w.read(name)) + l.current.hole
	w.must(w.disk.WriteFile(name, nil))
	w.history.add("%s is truncated", name)
	*l.current = logFile{name: l.current.name}
	l.half = nil
	if l.policy.keepsOffset {
		l.current.hole = size
	}
}

func (w *world) removeLog() {
	if l := oneOf(w, w.logs...); l.current != nil {
		w.look()
		w.remove(w.pathOf(l.current))
		l.current, l.writing, l.half = nil, nil, nil
	}
}

// moveFolder takes the input folder away, as a mount may go, or brings it back. The logs go on.
func (w *world) moveFolder() {
	to := inputFolder
	if w.folder == inputFolder {
		to = "away"
	}
	w.rename(w.folder, to)
	w.folder = to
	for _, l := range w.logs {
		l.created = time.Now()
	}
}

// noteSeen marks the paths that the run has had time to see.
func (w *world) noteSeen() {
	for _, l := range w.logs {
		if l.current != nil && w.unhindered() && time.Since(l.created) > notice && time.Since(w.run.calmSince) > notice {
			l.seen = true
		}
	}
}

// noteDestroyed marks the rows that are in no file which the run can be expected to find and read.
func (w *world) noteDestroyed() {
	safe := make([]bool, len(w.rows))
	for _, l := range w.logs {
		for _, f := range append([]*logFile{l.current}, l.rotated...) {
			if f == nil || f.suffix == unreadable {
				continue
			}
			known := l.seen || l.remembered
			findable := known || w.follows(f)
			for _, r := range f.rows {
				safe[r.id] = safe[r.id] || findable
				r.overlooked = r.overlooked || !known && f != l.current
			}
		}
	}
	for _, r := range w.rows {
		r.destroyed = r.destroyed || !safe[r.id]
	}
}

func (w *world) follows(f *logFile) bool {
	return f.suffix == "" && slices.ContainsFunc(w.paths, func(pattern string) bool {
		matches, _ := path.Match(pattern, inputFolder+"/"+f.name)
		return matches
	})
}
