package follow

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// A scan brings the tails in line with a listing. It holds the follower's lock.
type scan[T any] struct {
	*follower[T]
	*folderCache
	found *listing
	began time.Time
	first bool // of this run

	byOrigin   map[string][]*tail[T] // the tails by origin, oldest first
	byRoot     map[string][]*tail[T] // by the root of their origin; nil until it is asked for
	taken      map[string]bool       // the names at which tails have their files
	claimed    fileSet               // the same files, under any name
	unsure     map[string]bool       // the origins about which nothing can be decided now
	regrowing  map[string]bool       // those among them whose file is shorter than what has been read
	nowIgnored map[string]ignored
	conditions map[condition]string
	deferred   int64
}

// A condition identifies one of the source's health conditions.
type condition struct {
	kind    health.Kind
	subject string
}

func (f *follower[T]) newScan(found *listing, began time.Time) *scan[T] {
	return &scan[T]{
		follower: f, folderCache: newFolderCache(f.disk), found: found, began: began,
		taken: make(map[string]bool, len(f.tails)), claimed: make(fileSet, len(f.tails)), unsure: map[string]bool{},
		regrowing: map[string]bool{}, nowIgnored: map[string]ignored{}, conditions: map[condition]string{},
	}
}

func (s *scan[T]) run() {
	if s.ctx.Err() != nil {
		return
	}
	s.locateAll()
	s.apply()
}

// apply adds the partitions that begin before any is told to end or go idle, so that event time
// always has something to wait for.
func (s *scan[T]) apply() {
	s.groupTails() // again, since some may have turned out to be of another path
	s.adoptAll()
	if s.first {
		s.warnOfVanished()
	}
	s.addPlaceholders()
	s.reviewAll()
	s.reportPaths()

	s.lag.Add(s.deferred - s.follower.deferred)
	s.follower.deferred, s.ignored, s.scanned = s.deferred, s.nowIgnored, s.began
	for t := range s.raised {
		if _, lasts := s.conditions[t]; !lasts {
			s.Health.Clear(t.kind, t.subject)
		}
	}
	for t, cause := range s.conditions {
		s.Health.Raise(t.kind, t.subject, cause)
	}
	s.raised = s.conditions
}

func (s *scan[T]) groupTails() {
	s.byOrigin = make(map[string][]*tail[T], len(s.tails))
	for _, t := range s.tails {
		s.byOrigin[t.origin] = append(s.byOrigin[t.origin], t)
	}
}

func (s *scan[T]) claim(e entry) {
	s.taken[e.name] = true
	s.claimed.add(e)
}

func (s *scan[T]) isClaimed(e entry) bool { return s.taken[e.name] || s.claimed.has(s.disk, e.info) }

// postpone leaves the files of origin to a later scan, as one of them could not be looked into.
func (s *scan[T]) postpone(origin, name string, err error) {
	s.unsure[origin] = true
	if errors.Is(err, errMoved) {
		notify(s.rescan)
	} else {
		s.unreadable(name, err)
	}
}

func (s *scan[T]) unreadable(name string, err error) {
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		name, err = pathError.Path, pathError.Err
	}
	s.conditions[condition{health.Unreadable, name}] = fmt.Sprintf("%s cannot be read, and is tried again and again: %v", name, err)
}

// reportPaths raises the conditions of the paths that give no file.
func (s *scan[T]) reportPaths() {
	for name, err := range s.found.errs {
		s.unreadable(name, err)
	}
	for _, path := range s.found.unmatched {
		var read, recent bool
		for _, t := range s.tails {
			if t.origin == path || !s.isLiteralPath(path) && paths.Matches(path, t.origin) {
				read = read || !t.isPlaceholder()
				recent = recent || time.Since(t.unfollowedAt) < rotationGrace && !s.first
			}
		}
		subject := condition{health.Missing, path}
		_, raised := s.raised[subject]
		switch folder := folderOf(path, s.globs); {
		case s.found.errs[path] != nil, recent && !raised:
		case s.away(folder):
			s.conditions[subject] = fmt.Sprintf("the folder %s is not there, so %s is waited for", folder, path)
		case s.isLiteralPath(path):
			s.conditions[subject] = path + " is not there, and is waited for"
		case !read:
			s.conditions[subject] = fmt.Sprintf("no file matches %s, so one is waited for", path)
		}
	}
}

// addPlaceholders keeps a partition with no records for each path that has no file to read yet.
func (s *scan[T]) addPlaceholders() {
	wanted := map[string]bool{}
	want := func(path string, quietSince time.Time) {
		lineage := s.byOrigin[path]
		if slices.ContainsFunc(lineage, func(t *tail[T]) bool { return !t.isPlaceholder() }) {
			return // the last file holds the place of the next
		}
		wanted[path] = true
		if len(lineage) == 0 {
			s.add(s.newTail(bookmark{origin: path, name: path, target: path, fullyRead: true, modified: quietSince, unfollowedAt: quietSince, rotatedAfter: s.rotatedAfterFor(path)}, ""))
		}
	}
	for _, path := range s.found.unmatched {
		want(path, s.began)
	}
	for name := range s.found.errs {
		want(name, s.began)
	}
	for _, e := range s.found.files {
		if v, judged := s.nowIgnored[e.name]; !s.isClaimed(e) && (!judged || v.reason == blank) {
			want(e.name, notAhead(e.info.ModTime()))
		}
	}
	// What stands in for a path goes once its file has been added, and so never leaves the source with nothing.
	for _, t := range s.tails {
		if t.isPlaceholder() && !wanted[t.origin] && !s.unsure[t.origin] {
			s.handOver(t, s.rotatedAfterFor(t.origin))
		}
	}
}

// rotatedAfterFor returns the time up to which the rotated files of origin need no reading.
func (s *scan[T]) rotatedAfterFor(origin string) (settled time.Time) {
	if lineage := s.byOrigin[origin]; len(lineage) > 0 {
		for _, t := range lineage {
			settled = later(settled, t.rotatedAfter)
		}
		return settled
	}
	if !s.scanned.IsZero() {
		return s.scanned.Add(-clockGrain) // the path has come into use since
	}
	// What was rotated before the first run began is history.
	settled = s.began
	if e, listed := s.found.named[origin]; listed {
		settled = notAhead(e.info.ModTime()) // it is by the clock that the rotated files go by
	}
	settled = settled.Add(-clockGrain)
	relatives, _ := s.relativesOfAll(origin) // they only make it more exact
	for _, r := range relatives {
		settled = later(settled, notAhead(r.info.ModTime()))
	}
	return settled
}

// add numbers a new tail, and gives the runtime its partition.
func (s *scan[T]) add(t *tail[T]) {
	s.lastNumber++
	t.number, t.archivesAfter = s.lastNumber, s.archivesAfter
	t.key = t.partitionName()
	t.queueBehind(s.tails)
	t.queueBehind(s.byOrigin[t.origin])
	s.tails = append(s.tails, t)
	s.byOrigin[t.origin] = append(s.byOrigin[t.origin], t)
	s.Add(t.partition())
}

// originOf returns the path that a followed file was most likely rotated or copied from, or else its name.
func (s *scan[T]) originOf(name string, fits func(origin string, k rotation.Relation) bool) (string, rotation.Relation) {
	dir := filepath.Dir(name)
	for range subfolderDepth + 1 {
		for base, k := range rotation.OriginsOf(filepath.Base(name)) {
			origin := filepath.Join(dir, base)
			_, listed := s.found.named[origin]
			if (listed || len(s.byOrigin[origin]) > 0 || s.isLiteralPath(origin)) && fits(origin, k) {
				return origin, k
			}
		}
		dir = filepath.Dir(dir)
	}
	return name, rotation.Unrelated
}

// relativesOfAll returns the relatives of a path, of where it leads if it is a link, and of other names.
func (s *scan[T]) relativesOfAll(names ...string) (all []relative, err error) {
	if e, listed := s.found.named[names[0]]; listed && e.target != e.name && !slices.Contains(names, e.target) {
		names = append(names, e.target)
	}
	for _, name := range names {
		relatives, err := s.relativesOf(name)
		if err != nil {
			return nil, err
		}
		all = append(all, relatives...)
	}
	return all, nil
}
