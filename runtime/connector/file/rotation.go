package file

import (
	"cmp"
	"iter"
	"path/filepath"
	"regexp"
	"strings"
)

// A kinship is what a file's name suggests that it is to a path, here app.log.
type kinship int

const (
	unrelated       kinship = iota
	backup                  // app.log~, app.log.bak: an editor's earlier version
	namesake                // app.log.old, app.log.gz
	maybeRotated            // app-2.log, which is as likely another program's
	probablyRotated         // app.1.log, app-20260101.log, app.log.1.old
	rotated                 // app.log.1, app.log-20260101.gz
)

// stamped reports whether the name has the number or date that rotation adds.
func (k kinship) stamped() bool { return k >= maybeRotated }

var (
	stamp            = regexp.MustCompile(`^[._-][0-9][0-9._T:-]*$`)
	stampAndSuffix   = regexp.MustCompile(`^[._-][0-9][0-9._T:-]*\.[a-z]+$`)
	logrotateStamp   = regexp.MustCompile(`^(\.[0-9]+$|.[0-9]{4}[._-]?[0-9]{2}[._-]?[0-9]{2})`)
	backupSuffix     = regexp.MustCompile(`^(~|\.~[0-9]+~|\.bak|\.orig)$`)
	digits           = regexp.MustCompile(`[0-9]+`)
	sedTemporaryName = regexp.MustCompile(`^sed[0-9A-Za-z]{6}$`)
)

// originsOf yields the base names that base may have been made from, shortest first.
func originsOf(base string) iter.Seq2[string, kinship] {
	return func(yield func(string, kinship) bool) {
		plain := unpackedName(base)
		for i := 1; i < len(plain); i++ {
			if !strings.ContainsRune("._-~", rune(plain[i])) {
				continue
			}
			if k := kinshipAfter(plain[:i], plain[i:]); k != unrelated && !yield(plain[:i], k) {
				return
			}
			ext := filepath.Ext(plain[i+1:])
			if k := kinshipWithin(plain[i : len(plain)-len(ext)]); ext != "" && k != unrelated && !yield(plain[:i]+ext, k) {
				return
			}
		}
		if plain != base {
			yield(plain, namesake)
		}
	}
}

func kinshipAfter(origin, suffix string) kinship {
	switch {
	case stamp.MatchString(suffix):
		return rotated
	case backupSuffix.MatchString(suffix):
		return backup
	case filepath.Ext(origin) == "":
		return unrelated // app and app.log, or worker and worker-b
	case stampAndSuffix.MatchString(suffix):
		return probablyRotated
	}
	return namesake
}

func kinshipWithin(infix string) kinship {
	switch {
	case !stamp.MatchString(infix):
		return unrelated
	case logrotateStamp.MatchString(infix):
		return probablyRotated
	}
	return maybeRotated
}

// kinshipOf goes by base names alone, since rotation may move a file to another folder.
func kinshipOf(name, origin string) kinship {
	for base, k := range originsOf(filepath.Base(name)) {
		if base == filepath.Base(origin) {
			return k
		}
	}
	return unrelated
}

// shapeOf is the same for the names that one scheme of rotation gives.
func shapeOf(name string) string { return digits.ReplaceAllString(unpackedName(name), "0") }

// byAge puts the oldest first. Where clocks are coarse, that is the one with the highest count, as
// in app.log.10, or the earliest date.
func byAge(a, b entry) int {
	if order := a.info.ModTime().Compare(b.info.ModTime()); order != 0 {
		return order
	}
	nameA, nameB := unpackedName(a.name), unpackedName(b.name)
	order := cmp.Or(cmp.Compare(len(nameA), len(nameB)), cmp.Compare(nameA, nameB))
	const yearDigits = 4
	for _, number := range digits.FindAllString(filepath.Base(nameA), -1) {
		if len(number) >= yearDigits && !strings.Contains(nameB, number) || len(number) == yearDigits {
			return order
		}
	}
	return -order
}
