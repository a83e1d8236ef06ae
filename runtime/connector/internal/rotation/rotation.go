// Package rotation tells from a file's name whether log rotation may have made it from another.
package rotation

import (
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Relation is what a file's name suggests that it is to a path, here app.log.
type Relation int

// The relations, from the least sure to the surest.
const (
	Unrelated       Relation = iota
	Backup                   // app.log~, app.log.bak: an editor's earlier version
	OtherSuffix              // app.log.old, app.log.gz
	MaybeRotated             // app-2.log, which is as likely another program's
	ProbablyRotated          // app.1.log, app-20260101.log, app.log.1.old
	Rotated                  // app.log.1, app.log-20260101.gz
)

// Stamped reports whether the name has the number or date that rotation adds.
func (k Relation) Stamped() bool { return k >= MaybeRotated }

var (
	stamp          = regexp.MustCompile(`^[._-][0-9][0-9._T:-]*$`)
	stampAndSuffix = regexp.MustCompile(`^[._-][0-9][0-9._T:-]*\.[a-z]+$`)
	logrotateStamp = regexp.MustCompile(`^(\.[0-9]+$|.[0-9]{4}[._-]?[0-9]{2}[._-]?[0-9]{2})`)
	backupSuffix   = regexp.MustCompile(`^(~|\.~[0-9]+~|\.bak|\.orig)$`)
	digits         = regexp.MustCompile(`[0-9]+`)
)

// OriginsOf yields the base names that base may have been made from, shortest first.
func OriginsOf(base string) iter.Seq2[string, Relation] {
	return func(yield func(string, Relation) bool) {
		plain := PlainName(base)
		for i := 1; i < len(plain); i++ {
			if !strings.ContainsRune("._-~", rune(plain[i])) {
				continue
			}
			if k := relationOfSuffix(plain[:i], plain[i:]); k != Unrelated && !yield(plain[:i], k) {
				return
			}
			ext := filepath.Ext(plain[i+1:])
			if k := relationOfInfix(plain[i : len(plain)-len(ext)]); ext != "" && k != Unrelated && !yield(plain[:i]+ext, k) {
				return
			}
		}
		if plain != base {
			yield(plain, OtherSuffix)
		}
	}
}

func relationOfSuffix(origin, suffix string) Relation {
	switch {
	case stamp.MatchString(suffix):
		return Rotated
	case backupSuffix.MatchString(suffix):
		return Backup
	case filepath.Ext(origin) == "":
		return Unrelated // app and app.log, or worker and worker-b
	case stampAndSuffix.MatchString(suffix):
		return ProbablyRotated
	}
	return OtherSuffix
}

func relationOfInfix(infix string) Relation {
	switch {
	case !stamp.MatchString(infix):
		return Unrelated
	case logrotateStamp.MatchString(infix):
		return ProbablyRotated
	}
	return MaybeRotated
}

// RelationOf goes by base names alone, since rotation may move a file to another folder.
func RelationOf(name, origin string) Relation {
	for base, k := range OriginsOf(filepath.Base(name)) {
		if base == filepath.Base(origin) {
			return k
		}
	}
	return Unrelated
}

// ShapeOf is the same for the names that one scheme of rotation gives.
func ShapeOf(name string) string { return digits.ReplaceAllString(PlainName(name), "0") }

// compressedExtensions are what rotation's compressors add to a name.
var compressedExtensions = []string{".gz", ".zst", ".xz", ".bz2", ".bz", ".br", ".lz", ".lz4", ".lzma", ".lzo", ".sz", ".z", ".zip", ".7z"}

// IsCompressed reports whether name has the extension of any compressor.
func IsCompressed(name string) bool {
	return slices.Contains(compressedExtensions, strings.ToLower(filepath.Ext(name)))
}

// PlainName returns name without such an extension.
func PlainName(name string) string {
	if !IsCompressed(name) {
		return name
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}
