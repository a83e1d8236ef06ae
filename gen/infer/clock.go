package infer

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/schema"
)

// repeatedHours is for checking a result. by_order is chosen only where it cannot fail.
var repeatedHours = map[string]cell.RepeatedHour{"first": cell.First, "by_order": cell.ByOrder}

// changingZones has a zone for each of the common rules by which clocks are set back.
var changingZones = sync.OnceValue(func() (zones []*time.Location) {
	for _, name := range []string{
		"America/New_York", "America/Santiago", "America/Mexico_City", "America/Sao_Paulo", "Europe/London", "Europe/Berlin",
		"Europe/Helsinki", "Asia/Jerusalem", "Africa/Cairo", "Australia/Sydney", "Pacific/Auckland",
	} {
		zones = append(zones, cell.Zone(name))
	}
	return zones
})

// A clock follows a column of times, for the hour that a clock change repeats.
type clock struct {
	previous time.Time
	stepped  bool // back, in the repeated hour that previous is in

	example  string // quoted: a time that occurs twice
	file     dataFile
	line     int
	steps    int  // back, within a repeated hour
	disorder int  // other steps back
	confused bool // the order within a repeated hour is not that of time
	tied     bool // other times are shared by rows too
}

func (c *clock) add(text, layout string, zone *time.Location, f dataFile, line int) {
	t, err := cell.Syntax{Zone: zone, RepeatedHour: cell.ByOrder}.Timestamp(text, layout)
	if err != nil {
		return // the last pass reports a time that the zone skips
	}
	back := c.previous.Sub(t)
	c.previous = t
	twice := occursTwice(t)
	if zone == nil { // then only a step back is a sign, and there are many zones to ask
		twice = back >= 0 && back < time.Hour && occursTwiceSomewhere(text, layout, t)
	}
	if twice && c.example == "" {
		c.example, c.file, c.line = cell.Quote(text), f, line
	}
	switch {
	case !twice:
		c.stepped = false
		c.tied = c.tied || back == 0
		if back > 0 {
			c.disorder++
		}
	case back > 0:
		c.confused = c.confused || c.stepped || back >= time.Hour
		c.stepped = true
		c.steps++
	}
}

func occursTwice(t time.Time) bool {
	first, last := cell.Readings(t)
	return !first.Equal(last)
}

func occursTwiceSomewhere(text, layout string, wall time.Time) bool {
	if hour := wall.Hour(); hour > 3 && hour < 23 { // clocks change at night
		return false
	}
	return slices.ContainsFunc(changingZones(), func(zone *time.Location) bool {
		t, err := cell.Syntax{Zone: zone, RepeatedHour: cell.ByOrder}.Timestamp(text, layout)
		return err == nil && occursTwice(t)
	})
}

// inOrder reports whether the rows go by time, but for a few fresh starts such as one for each sensor.
func (c *clock) inOrder(rows int) bool {
	const rowsToAStart = 20 // arbitrary
	return !c.confused && c.disorder*rowsToAStart <= rows
}

// chooseRepeatedHour sets repeated_hour if the zone is known. If not, it says where one is needed.
func (r *reading) chooseRepeatedHour(columns []*column, fields []field) {
	for i, c := range columns {
		clock := &c.clock
		if clock.example == "" || fields[i].Type.Scalar != schema.Timestamp {
			continue
		}
		at := fmt.Sprintf("%s on %s", clock.example, r.place(clock.file, clock.line))
		switch ordered := clock.inOrder(c.values); {
		case r.zone == nil && ordered && (clock.steps > 0 || !clock.tied):
			fields[i].note("read as UTC, but " + at + " repeats an hour as a local clock does in autumn; " +
				"if it is local, infer again with --timezone, which sets timezone and repeated_hour")
		case r.zone == nil, r.source.RepeatedHour == "first":
		case !ordered:
			r.source.RepeatedHour = "first"
			r.why["repeated_hour"] = at + " occurs twice, and the rows are not in time order, so this is a guess; the other reading is last"
		case clock.steps > 0:
			r.source.RepeatedHour = "by_order"
			r.why["repeated_hour"] = "the clock steps back in the hour of " + at
		case r.source.RepeatedHour == "":
			r.source.RepeatedHour = "by_order"
			r.why["repeated_hour"] = at + " occurs twice, but the clock does not step back, so all of that hour is read as the first of the two"
		}
	}
}
