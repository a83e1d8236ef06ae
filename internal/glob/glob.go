// Package glob matches names against a pattern, so that the paths in a schema and those given to a
// run are judged alike. As in a shell, ** alone between separators matches any number of folders.
package glob

import (
	"path/filepath"
	"slices"
	"strings"
)

// AnyDepth is the segment that matches any number of names.
const AnyDepth = "**"

// Match reports whether the segments of a pattern match the names of a path.
func Match(segments, names []string) bool {
	// reached[i] says that the segments so far match names[:i].
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, segment := range segments {
		next := make([]bool, len(reached))
		next[0] = reached[0] && segment == AnyDepth
		for i, name := range names {
			if segment == AnyDepth {
				next[i+1] = reached[i+1] || next[i] && MatchName("*", name)
			} else {
				next[i+1] = reached[i] && MatchName(segment, name)
			}
		}
		reached = next
	}
	return reached[len(names)]
}

// workFolders hold what a writer has not published, or keeps for itself. Other names that start with
// an underscore may well be data.
var workFolders = []string{"_temporary", "_spark_metadata", "_delta_log", "lost+found"}

// MatchName lets no wildcard match the root, a parent folder, a hidden name or a writer's work folder.
func MatchName(segment, name string) bool {
	if name == "" {
		return segment == ""
	}
	if (name[0] == '.' || slices.Contains(workFolders, name)) && !strings.HasPrefix(segment, name[:1]) {
		return false
	}
	matches, _ := filepath.Match(segment, name) // a bad pattern matches nothing
	return matches
}

// IsMarker knows the files, such as _SUCCESS, in which Hadoop's and Spark's committers say that a job
// is done. A source passes over one that a glob finds.
func IsMarker(name string) bool {
	base := filepath.Base(name)
	return base == "_SUCCESS" || strings.HasPrefix(base, "_committed_") || strings.HasPrefix(base, "_started_")
}
