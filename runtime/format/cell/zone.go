package cell

import (
	"fmt"
	"time"
	_ "time/tzdata" // containers often have no zoneinfo
)

// Zone returns the time zone with an IANA name, or UTC for "". It panics if there is none: names
// come from a checked schema.
func Zone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(fmt.Sprintf("cell: %v", err))
	}
	return zone
}

// A RepeatedHour says how to read a local time that occurs twice, as the clocks were set back.
// The zero value refuses it.
type RepeatedHour uint8

// The values of a source's repeated_hour.
const (
	First   RepeatedHour = iota + 1
	Last                 // the reading after the change
	ByOrder              // both readings, as one time that [Readings] takes apart
)

// Readings returns the instants that a result of [Syntax.Timestamp] may be. They differ only for a
// repeated time that was read with ByOrder.
func Readings(t time.Time) (first, last time.Time) {
	// Such a time is its first reading, in its own zone. Every other is in UTC.
	if t.Location() == time.UTC {
		return t, t
	}
	_, before := zoneAt(t.Location(), t.Unix())
	_, after := zoneAt(t.Location(), t.Unix()+before+secondsPerDay)
	return t.UTC(), t.Add(time.Duration(before-after) * time.Second).UTC()
}

func zoneAt(zone *time.Location, seconds int64) (abbreviation string, offset int64) {
	name, east := time.Unix(seconds, 0).In(zone).Zone()
	return name, int64(east)
}

// instants returns the Unix times at which the clocks of zone showed r, which has no offset.
// They differ if a clock change repeats r, and it is an error if one skips it.
func (r reading) instants(zone *time.Location) (first, last int64, err error) {
	if zone == nil {
		zone = time.UTC
	}
	_, before := zoneAt(zone, r.wall-secondsPerDay)
	_, after := zoneAt(zone, r.wall+secondsPerDay)
	first, last = r.wall-before, r.wall-after
	if before == after && r.abbreviation == "" {
		return first, first, nil
	}
	fits := func(seconds int64) bool {
		name, offset := zoneAt(zone, seconds)
		return seconds+offset == r.wall && (r.abbreviation == "" || r.abbreviation == name)
	}
	switch firstFits, lastFits := fits(first), fits(last); {
	case firstFits && lastFits && !r.dateOnly: // a day starts at the first of two midnights
		return first, last, nil
	case firstFits:
		return first, first, nil
	case lastFits:
		return last, last, nil
	case r.abbreviation != "":
		return 0, 0, ambiguity(fmt.Sprintf("says %s, which does not fix an offset; set timezone to a zone that used it at that time", r.abbreviation))
	}
	// Where the clocks jump at midnight, a bare date still means the start of that day.
	if _, justBefore := zoneAt(zone, first-1); justBefore == before && r.wall%secondsPerDay == 0 && r.nanos == 0 {
		return first, first, nil
	}
	return 0, 0, fmt.Errorf("the clocks of timezone %s skipped that time", zone)
}

// repeated applies RepeatedHour to the text s, which names two instants.
func (x Syntax) repeated(s string, first, last time.Time) (time.Time, error) {
	switch x.RepeatedHour {
	case First:
		return first.UTC(), nil
	case Last:
		return last.UTC(), nil
	case ByOrder:
		return first.In(x.Zone), nil
	}
	return time.Time{}, fmt.Errorf("%s has two readings, %s and %s, as the clocks of %s were set back; set repeated_hour to first, last or by_order",
		Quote(s), first.UTC().Format(time.RFC3339), last.UTC().Format(time.RFC3339), x.Zone)
}
