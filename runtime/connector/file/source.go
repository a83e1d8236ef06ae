// Package file reads and writes files, pipes and the standard streams, in any format.
package file

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// A Source reads files, each as a partition.
type Source[T any] struct {
	Paths   []string          // files and globs; "-" is standard input
	Formats []format.Input[T] // the first, unless At finds that an extension names another
	Follow  bool              // read the files as they grow, and as they are rotated
	Reload  time.Duration     // how often to look for a new version of them all
}

// At returns s with other paths. What cannot be followed or reloaded, such as a pipe, is read once.
func (s Source[T]) At(patterns []string) (connector.Source[T], error) {
	input, err := formatOf(s.Formats, patterns)
	s.Paths, s.Formats = patterns, []format.Input[T]{input}
	for _, path := range patterns {
		path, _ = paths.Expand(path) // formatOf has reported any error
		if info, err := os.Stat(path); path == "-" || err == nil && !info.Mode().IsRegular() || s.Follow && compression.Is(path) {
			s.Follow, s.Reload = false, 0
		}
	}
	return s, err
}

// Describe implements connector.Source.
func (s Source[T]) Describe() connector.SourceTraits {
	traits := connector.SourceTraits{
		Live: s.Follow || s.Reload > 0, Fleeting: s.Follow, Paths: s.Paths, OwnReasons: s.Formats[0].Name() == "custom",
	}
	switch {
	case s.Follow:
		traits.Unshared = "it has follow: true"
	case s.Reload > 0:
		traits.Unshared = "it has reload"
	case slices.ContainsFunc(s.Paths, isStandardInput):
		traits.Unshared = "it reads standard input, unless -source NAME=PATH names a file"
	}
	return traits
}

func isStandardInput(path string) bool {
	expanded, _ := paths.Expand(path) // Open reports any error
	return expanded == "-"
}

// Open implements connector.Source.
func (s Source[T]) Open(ctx context.Context, r connector.Reading[T]) error {
	s, err := s.expanded(disk.From(ctx))
	switch {
	case err != nil:
		return err
	case s.Follow:
		return s.follow(ctx, r)
	case s.Reload > 0:
		return s.reload(ctx, r)
	}
	return s.readOnce(ctx, r)
}

// expanded returns s with the values of the variables in its paths, which may name another format.
func (s Source[T]) expanded(d disk.FS) (_ Source[T], err error) {
	patterns := make([]string, len(s.Paths))
	for i, path := range s.Paths {
		if patterns[i], err = paths.ExpandPattern(d, path); err != nil {
			return s, err
		}
		if extension(patterns[i]) != extension(path) { // the schema has not seen it
			if _, err := formatOf(s.Formats[:1], []string{path}); err != nil {
				return s, err
			}
		}
	}
	s.Paths = patterns
	return s, nil
}

// checkFound refuses a file of another format whose extension a wildcard hid. One that a path spells
// out has been judged already, and the schema's format may have overridden it.
func (s Source[T]) checkFound(name string) error {
	if slices.ContainsFunc(s.Paths, func(path string) bool { return extension(path) == extension(name) }) {
		return nil
	}
	return checkExtension(name, s.Formats[0].Name())
}

func (s Source[T]) readOnce(ctx context.Context, r connector.Reading[T]) error {
	matches, err := findFiles(disk.From(ctx), s.Paths)
	if err != nil {
		return err
	}
	gone := maps.Clone(r.Saved)
	for _, m := range matches {
		delete(gone, m.name)
	}
	if len(gone) > 0 {
		return replacedError(r.UID, slices.Min(slices.Collect(maps.Keys(gone))), "is in the checkpoint, but no longer among the source's files")
	}
	matches, void := withoutVoid(matches, r.Saved)
	for _, name := range void {
		if r.PassOver != nil {
			r.PassOver(name)
		}
	}
	if len(matches) == 0 { // a source ends with its last partition, so it needs one
		r.Add(connector.Partition[T]{Name: void[0], Next: noBlocks[T]})
	}
	p, d := &pool{disk: disk.From(ctx)}, &doubts{log: r.Log}
	l := &loader[T]{input: s.Formats[0], pool: p}
	for _, m := range matches {
		if err := s.checkFound(m.name); err != nil {
			return err
		}
		if err := s.add(ctx, r, m, l, d); err != nil {
			return err
		}
	}
	return nil
}

// withoutVoid sets aside the files that have nothing to read, unless a checkpoint says they had.
func withoutVoid(matches []match, saved map[string][]byte) (kept []match, void []string) {
	for _, m := range matches {
		if m.void && len(saved[m.name]) == 0 {
			void = append(void, m.name)
		} else {
			kept = append(kept, m)
		}
	}
	return kept, void
}

func (s Source[T]) add(ctx context.Context, r connector.Reading[T], m match, l *loader[T], d *doubts) error {
	partition := connector.Partition[T]{Name: m.name, Waits: !m.info.Mode().IsRegular()}
	if !partition.Waits {
		partition.Size = m.info.Size()
	}
	var whole *review
	if len(r.Saved[m.name]) == 0 {
		whole = newReview(d)
	}
	var resume func(ctx context.Context, uid string, saved []byte) error
	if partition.Waits || m.name == "-" {
		f := newPipeReader(m, s.Formats[0], r.Saves)
		f.review = whole
		partition.Next, partition.Close, resume = f.next, f.close, f.resume
	} else {
		f := newReader(m, s.Formats[0], r.Saves, l.pool)
		partition.Load = func(_ context.Context, ref []byte) (connector.Block[T], error) { return l.load(m, ref) }
		f.review = whole
		partition.Next, partition.Close, resume = f.next, f.close, f.resume
	}
	r.Add(partition)
	if saved := r.Saved[m.name]; len(saved) > 0 {
		return resume(ctx, r.UID, saved)
	}
	return nil
}

func replacedError(uid, name, what string) error {
	return fmt.Errorf("%s %s; put the earlier input back, pass -drop-state %s to read this source from its start, or remove the checkpoints to start afresh", name, what, uid)
}
