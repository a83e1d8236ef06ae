package infer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// These numbers of different keys are arbitrary.
const (
	mostFields        = 1000 // of a nested record
	mostUniformFields = 200  // of one whose values are all of a kind
	mostRareFields    = 30   // likewise, where an object has few of them
	mostRareIDs       = 3    // likewise, where each has a digit
)

const whyManyKeys = "it has many different keys"

var (
	// dataKey matches what nobody would call a field: numbers, times, addresses, hashes and paths.
	dataKey = regexp.MustCompile(`^[-+]?\d[\d.,:/ TZWQ+-]*$|^[[:xdigit:]-]{16,}$|^\S+@\S+\.\S+$|^/|://`)
	longID  = regexp.MustCompile(`\d{4}`)
)

func isInteger(key string) bool {
	n, err := strconv.ParseInt(key, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == key
}

// mapReason says why the keys of o are data, or returns "" if they are the names of fields.
func (o *object) mapReason() string {
	var all kinds
	members := 0
	for _, p := range o.keys {
		all |= p.kinds
		members += p.seen
	}
	n, uniform := len(o.keys), !all.several()
	every := func(test func(string) bool) bool {
		return !slices.ContainsFunc(o.keys, func(p *place) bool { return !test(p.key) })
	}
	// atMost reports whether the objects with keys have, on average, up to one in so many of them all.
	atMost := func(oneIn int) bool { return members*oneIn <= n*o.filled }
	switch {
	case n == 0:
		return ""
	case every(func(key string) bool { return key == "" || dataKey.MatchString(key) }),
		uniform && n > 1 && every(longID.MatchString),
		uniform && n > mostRareIDs && atMost(2) && every(func(key string) bool { return strings.ContainsAny(key, "0123456789") }):
		return "keys such as " + cell.Quote(o.keys[0].key) + " look like data"
	case uniform && (n > mostUniformFields || n > mostRareFields && atMost(5)):
		return whyManyKeys
	}
	// A dot in a column descends into an object, so a record would write such a key in another form.
	for _, p := range o.keys {
		if strings.Contains(p.key, ".") && (uniform || len(o.outerKeys(p.key)) > 0) {
			return "keys such as " + cell.Quote(p.key) + " look like labels"
		}
	}
	return ""
}

// outerKeys returns the places that a column with dots would descend into.
func (o *object) outerKeys(key string) (outer []*place) {
	for i, c := range key {
		if c == '.' && o.byKey[key[:i]] != nil {
			outer = append(outer, o.byKey[key[:i]])
		}
	}
	return outer
}

// makeMap gathers the values of all the keys of o at one place, from now on.
func (s *census) makeMap(o *object, at *place, why string) {
	o.keys, o.byKey, o.whyMap = nil, nil, why
	o.values = s.newPlace(at.key, singular(snakeCase(at.name)))
	s.reread = true
}
