package follow

import (
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/streamgen-dev/streamgen/internal/glob"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// watch scans until the run is over: at once when something asks for it, and otherwise by the clock.
func (f *follower[T]) watch() {
	defer f.closeFiles()
	events := f.listen()
	poll := time.NewTimer(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-f.rescan:
		case <-poll.C:
		case <-f.ctx.Done():
			return
		}
		began := time.Now()
		found := listFiles(f.disk, f.paths)
		cost := time.Since(began)
		f.mu.lock()
		f.newScan(found, began).run()
		wakes := f.wakesFor(events, found)
		f.mu.unlock()
		events.watchFolders(wakes)

		// However many files there are, and however busy, listing them takes a small share of the time.
		poll.Reset(min(max(pollInterval, 30*cost), rotationGrace))
		select {
		case <-time.After(min(max(time.Millisecond, 5*cost), pollInterval)):
		case <-f.ctx.Done():
			return
		}
	}
}

// A listener passes on the system's events, which only hasten what polling would find. A nil one does nothing.
type listener struct {
	watcher *fsnotify.Watcher
	paths   []string
	globs   []string
	rescan  chan struct{}
	wakes   atomic.Pointer[map[string]chan struct{}] // what a write should wake, by the name in its event
}

func (f *follower[T]) listen() *listener {
	if f.disk != disk.OS {
		return nil
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		f.Log.Warn("changes are noticed only by polling", "every", pollInterval, "error", err)
		return nil
	}
	l := &listener{watcher: watcher, paths: f.paths, globs: f.globs, rescan: f.rescan}
	l.wakes.Store(new(map[string]chan struct{}))
	go l.run(f.ctx.Done())
	notify(f.rescan) // the first scan says which folders to watch
	return l
}

// wakesFor maps each file name to what a write to it should wake: the tail of its file or, if that has none, the next scan.
func (f *follower[T]) wakesFor(l *listener, found *listing) map[string]chan struct{} {
	if l == nil {
		return nil
	}
	wakes := make(map[string]chan struct{}, len(found.files))
	for _, e := range found.files {
		wakes[e.name], wakes[e.target] = f.rescan, f.rescan
	}
	for _, t := range f.tails {
		if t.named {
			wakes[t.name], wakes[t.target] = t.wake, t.wake
		}
	}
	return wakes
}

func (l *listener) run(done <-chan struct{}) {
	defer l.watcher.Close()
	for {
		select {
		case event := <-l.watcher.Events:
			l.route(event)
		case <-l.watcher.Errors: //nolint:errcheck // whatever was missed, a scan finds it
			notify(l.rescan)
		case <-done:
			return
		}
	}
}

// route lets a write to a known file cost no more than a read, and one to another file nothing.
func (l *listener) route(event fsnotify.Event) {
	name := filepath.Clean(event.Name)
	wake, known := (*l.wakes.Load())[name]
	switch {
	case known && event.Op == fsnotify.Write:
		notify(wake)
	case known || slices.ContainsFunc(l.paths, func(path string) bool {
		return glob.MatchName(filepath.Base(path), filepath.Base(name)) || filepath.Base(path) == filepath.Base(name)
	}):
		notify(l.rescan)
	}
}

// watchFolders watches the folders of the paths, and of the files in wakes.
func (l *listener) watchFolders(wakes map[string]chan struct{}) {
	if l == nil {
		return
	}
	folders := map[string]string{} // a folder has one name in events, however many it has in paths
	watched := func(folder string) string {
		if folders[folder] == "" {
			folders[folder] = paths.Resolve(folder)
		}
		return folders[folder]
	}
	for _, path := range l.paths {
		watched(folderOf(path, l.globs))
	}
	byEvent := make(map[string]chan struct{}, len(wakes))
	for name, wake := range wakes {
		byEvent[filepath.Join(watched(filepath.Dir(name)), filepath.Base(name))] = wake
	}
	l.wakes.Store(&byEvent)

	wanted := map[string]bool{}
	for _, folder := range folders {
		wanted[folder] = true
	}
	for _, folder := range l.watcher.WatchList() { // a folder that is deleted leaves it
		if !wanted[folder] {
			_ = l.watcher.Remove(folder) // it may have gone just now
		}
		delete(wanted, folder)
	}
	for folder := range wanted {
		if l.watcher.Add(folder) == nil { // if not, polling serves
			notify(l.rescan) // for what changed before the watch began
		}
	}
}

// folderOf returns the folder that all the files of a path are in or below.
func folderOf(path string, globs []string) string {
	if !slices.Contains(globs, path) {
		return filepath.Dir(path)
	}
	root, _ := paths.SplitGlob(path)
	return root
}
