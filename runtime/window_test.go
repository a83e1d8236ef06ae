package runtime

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
)

func parseInstant(t *testing.T, text string) instant {
	at, err := time.Parse("2006-01-02T15:04Z07:00", text)
	require.NoError(t, err)
	i, ok := instantOf(at)
	require.True(t, ok)
	return i
}

func windowsIn(t *testing.T, zone string, size, slide time.Duration) *Windows {
	w := &Windows{Size: size, Slide: slide}
	if zone != "" {
		var err error
		w.Zone, err = time.LoadLocation(zone)
		require.NoError(t, err)
	}
	return w
}

func TestWindowBounds(t *testing.T) {
	const hour, day = time.Hour, 24 * time.Hour
	for name, c := range map[string]struct {
		zone        string
		size, slide time.Duration
		now, want   string
	}{
		"start is inclusive":    {"", hour, hour, "2026-03-01T10:00Z", "2026-03-01T10:00Z 2026-03-01T11:00Z"},
		"before 1970":           {"", hour, hour, "1969-12-31T23:30Z", "1969-12-31T23:00Z 1970-01-01T00:00Z"},
		"weeks start at 1970":   {"", 7 * day, 7 * day, "1969-12-30T00:00Z", "1969-12-25T00:00Z 1970-01-01T00:00Z"},
		"sliding across 1970":   {"", 3 * hour, 2 * hour, "1970-01-01T00:30Z", "1969-12-31T22:00Z 1970-01-01T01:00Z 1970-01-01T00:00Z 1970-01-01T03:00Z"},
		"end is exclusive":      {"", 3 * hour, 2 * hour, "1970-01-01T01:00Z", "1970-01-01T00:00Z 1970-01-01T03:00Z"},
		"half-hour zone":        {"Asia/Kolkata", hour, hour, "2026-03-01T10:10+05:30", "2026-03-01T10:00+05:30 2026-03-01T11:00+05:30"},
		"day of 23 hours":       {"America/New_York", day, day, "2026-03-08T12:00-04:00", "2026-03-08T00:00-05:00 2026-03-09T00:00-04:00"},
		"day of 25 hours":       {"America/New_York", day, day, "2026-11-01T23:30-05:00", "2026-11-01T00:00-04:00 2026-11-02T00:00-05:00"},
		"repeated hour":         {"America/New_York", hour, hour, "2026-11-01T01:30-05:00", "2026-11-01T01:00-04:00 2026-11-01T02:00-05:00"},
		"repeated half hours":   {"America/New_York", hour / 2, hour / 2, "2026-11-01T01:10-05:00", "2026-11-01T01:30-04:00 2026-11-01T02:00-05:00"},
		"skipped midnight":      {"America/Sao_Paulo", day, day, "2018-11-04T09:00-02:00", "2018-11-04T01:00-02:00 2018-11-05T00:00-02:00"},
		"skipped day":           {"Pacific/Apia", day, day, "2011-12-29T23:00-10:00", "2011-12-29T00:00-10:00 2011-12-31T00:00+14:00"},
		"local day before 1970": {"Europe/Paris", day, day, "1960-06-01T00:30+01:00", "1960-06-01T00:00+01:00 1960-06-02T00:00+01:00"},
		"end of a leap year":    {"America/New_York", day, day, "2040-12-31T12:00-05:00", "2040-12-31T00:00-05:00 2041-01-01T00:00-05:00"},
	} {
		t.Run(name, func(t *testing.T) {
			var want []bounds
			for times := strings.Fields(c.want); len(times) > 0; times = times[2:] {
				want = append(want, bounds{parseInstant(t, times[0]), parseInstant(t, times[1])})
			}
			w := windowsIn(t, c.zone, c.size, c.slide)
			w.locate(parseInstant(t, c.now))
			require.Equal(t, want, w.current)
		})
	}
}

func TestOffsetShiftsTheBounds(t *testing.T) {
	const day = 24 * time.Hour
	weeks := windowsIn(t, "Europe/Berlin", 7*day, 7*day)
	weeks.Offset = 4 * day
	weeks.locate(parseInstant(t, "2026-03-29T23:59+02:00")) // a Sunday, on which the clocks changed
	require.Equal(t, []bounds{{parseInstant(t, "2026-03-23T00:00+01:00"), parseInstant(t, "2026-03-30T00:00+02:00")}}, weeks.current)
}

// OpenPanes takes a key's open panes for the first of the current windows, and reuses those until w.until.
func TestWindowsOpenAndCloseInOrderAcrossClockChanges(t *testing.T) {
	for zone, change := range map[string]string{
		"America/New_York": "2026-03-08T07:00Z", "Europe/Berlin": "2026-10-25T01:00Z",
		"Australia/Lord_Howe": "2026-04-04T15:00Z", "Pacific/Apia": "2011-12-30T10:00Z", "": "1970-01-01T00:00Z",
	} {
		for _, minutes := range [][2]time.Duration{{20, 20}, {60, 60}, {45, 45}, {60, 15}, {30, 10}, {100, 35}, {1440, 360}} {
			w := windowsIn(t, zone, minutes[0]*time.Minute, minutes[1]*time.Minute)
			middle := parseInstant(t, change)
			for now := middle.minus(4 * time.Hour); now < middle.plus(4*time.Hour); now = now.plus(5 * time.Minute) {
				open, until := []bounds{}, w.until
				for _, b := range w.current {
					if b.end > now {
						open = append(open, b)
					}
				}
				w.locate(now)
				where := []any{"%s %d at %v", zone, minutes, now}
				require.NotEmpty(t, w.current, where...)
				require.GreaterOrEqual(t, len(w.current), len(open), where...)
				require.Equal(t, open, w.current[:len(open)], where...)
				for _, b := range w.current[len(open):] {
					require.True(t, b.start <= now && now < b.end, where...)
					require.GreaterOrEqual(t, now, until, where...)
				}
			}
		}
	}
}
