package cell_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

func dates(x cell.Syntax, layout string) func(string) ([]byte, error) {
	return rewriter(func(s string) (time.Time, error) { return x.Date(s, layout) },
		func(dst []byte, t time.Time) []byte { return cell.AppendDate(dst, t, "") })
}

func timestamps(x cell.Syntax, layout string) func(string) ([]byte, error) {
	return rewriter(func(s string) (time.Time, error) { return x.Timestamp(s, layout) },
		func(dst []byte, t time.Time) []byte { return cell.AppendTimestamp(dst, t, "") })
}

func TestDate(t *testing.T) {
	c := cases{
		"23/11/2024": "2024-11-23", "11/23/2024": "2024-11-23", "3/3/2024": "2024-03-03", "2024-02-29": "2024-02-29",
		"05/03/2024": "!format", "05-03-2024": "!5 March and 3 May", "5.3.24": "!format", "5-Mar-24": "!format", "45356": "!count of days",
		"2023-02-29": "!no such day", "1900-02-29": "!no such day", "11.23.2024": "!day first", "0000-00-00": "!null_values",
		"2024-03-05 00:00:01": "!time of day", "Mon, 5 Mar 2024": "!Tuesday", "March 2024": "!format", "2024-03": "!format",
		"05032024": "!format", "2024-03-05x": "!not a date", "-2024-03-05": "!not a date", "NaT": "!null_values",
	}
	for _, text := range []string{
		"2024-03-05", "2024/3/5", "2024.03.05", "2024. 3. 5.", "20240305", "5.3.2024", "5 Mar 2024", "05-MAR-2024", "05MAR2024",
		"March 5, 2024", "Mar. 5th 2024", "Tuesday, 5th of March 2024", "2024-Mar-05", "2024年3月5日", "２０２４年３月５日", "2024년 3월 5일",
		"2024-03-05 00:00:00", "2024-03-05T00:00:00.000Z", "2024-03-05T00:00:00+09:00", "5.3.2024 0:00", "Mar 5 2024 12:00AM",
	} {
		c[text] = "2024-03-05"
	}
	c.check(t, dates(cell.Syntax{Zone: cell.Zone("Asia/Tokyo")}, ""))
	cases{"05/03/2024": "2024-03-05", "5/3/2024": "2024-03-05", "03/23/2024": `!format "02/01/2006"`}.check(t, dates(commas, "02/01/2006"))
	cases{"1709596800": "2024-03-05", "1709596801": "!time of day"}.check(t, dates(commas, "unix"))
}

func TestTimestamp(t *testing.T) {
	c := cases{
		"2024-03-05": "2024-03-05T00:00:00Z", "2024-03-05 24:00:00": "2024-03-06T00:00:00Z", "2024-03-05 12:05 am": "2024-03-05T00:05:00Z",
		"2024-03-05 14:30:00,25": "2024-03-05T14:30:00.25Z", "2024-03-05T14:30:00.123456789000Z": "2024-03-05T14:30:00.123456789Z",
		"2024-03-05T14:30:00.1234567891Z": "!nanosecond", "2024-03-05 25:00:00": "!no such time", "2024-03-05 14:30 PM": "!no such time",
		"2016-12-31T23:59:60Z": "!no such time", "2024-03-05 14:30 CST": "!timezone", "1709649000": "!unix", "14:30": "!format",
		"2024-03-05 14": "!format", "2024-03-05T14:30:00+25:00": "!not a", "9999-12-31T23:00:00-05:00": "!years",
	}
	for _, text := range []string{
		"2024-03-05T14:30:00Z", "2024-03-05 14:30:00", "2024-03-05t14:30z", "2024-03-05 15:30:00+01", "2024-03-05 20:00:00 +0530",
		"2024-03-05T09:30:00.000-05:00", "2024-03-05 14:30:00 UTC", "2024-03-05 15:30:00 +0100 CET", "2024/3/5 2:30 PM", "20240305T143000Z",
		"20240305143000", "5.3.2024 14.30", "Tue, 05 Mar 2024 14:30:00 GMT", "Tue Mar  5 14:30:00 UTC 2024", "05/Mar/2024:07:30:00 -0700",
		"Tue Mar 05 2024 15:30:00 GMT+0100 (Central European Standard Time)", "2024-03-05T15:30+01:00[Europe/Paris]",
		"March 5, 2024 at 2:30\u202fp.m.", "2024年3月5日 下午2:30", "2024年3月5日14时30分00秒", "2024-03-05 8 PM +05:30",
	} {
		c[text] = "2024-03-05T14:30:00Z"
	}
	c.check(t, timestamps(commas, ""))
}

func TestClockChanges(t *testing.T) {
	newYork := cell.Syntax{Zone: cell.Zone("America/New_York")}
	for _, layout := range []string{"", time.DateTime} {
		cases{
			"2024-07-01 12:00:00": "2024-07-01T16:00:00Z", "2024-03-10 01:59:59": "2024-03-10T06:59:59Z",
			"2024-03-10 02:30:00": "!skipped", "2024-03-10 03:00:00": "2024-03-10T07:00:00Z",
			"2024-11-03 01:30:00": "!repeated_hour", "2024-11-03 02:00:00": "2024-11-03T07:00:00Z",
		}.check(t, timestamps(newYork, layout))
	}
	for _, layout := range []string{"", "2006-01-02 15:04 MST"} {
		cases{
			"2024-11-03 01:30 EDT": "2024-11-03T05:30:00Z", "2024-11-03 01:30 EST": "2024-11-03T06:30:00Z", "2024-11-03 01:30 CET": "!timezone",
			"2024-11-03 01:30 UTC": "2024-11-03T01:30:00Z", "2024-11-03 04:30 GMT+3": "2024-11-03T01:30:00Z",
		}.check(t, timestamps(newYork, layout))
	}
	cases{"2018-11-04": "2018-11-04T03:00:00Z"}.check(t, timestamps(cell.Syntax{Zone: cell.Zone("America/Sao_Paulo")}, ""))
}

func TestRepeatedHour(t *testing.T) {
	for _, c := range []struct{ zone, text, layout, first, last string }{
		{"America/New_York", "2024-11-03 01:00:00", "", "2024-11-03T05:00:00Z", "2024-11-03T06:00:00Z"},
		{"America/New_York", "Nov 3 2024 1:59:59.5 AM", "", "2024-11-03T05:59:59.5Z", "2024-11-03T06:59:59.5Z"},
		{"Europe/Berlin", "27.10.2024 02:30", "02.01.2006 15:04", "2024-10-27T00:30:00Z", "2024-10-27T01:30:00Z"},
		{"Australia/Lord_Howe", "2024-04-07 01:45:00", "", "2024-04-06T14:45:00Z", "2024-04-06T15:15:00Z"},
		{"Europe/Moscow", "2014-10-26 01:30 MSK", "", "2014-10-25T21:30:00Z", "2014-10-25T22:30:00Z"},
		{"America/Havana", "2024-11-03 00:00:00", "", "2024-11-03T04:00:00Z", "2024-11-03T05:00:00Z"},
	} {
		with := func(choice cell.RepeatedHour) cell.Syntax {
			return cell.Syntax{Zone: cell.Zone(c.zone), RepeatedHour: choice}
		}
		cases{c.text: "!set repeated_hour"}.check(t, timestamps(with(0), c.layout))
		cases{c.text: c.first}.check(t, timestamps(with(cell.First), c.layout))
		cases{c.text: c.last}.check(t, timestamps(with(cell.Last), c.layout))
		both, err := with(cell.ByOrder).Timestamp(c.text, c.layout)
		require.NoError(t, err)
		first, last := cell.Readings(both)
		assert.Equal(t, [2]string{c.first, c.last}, [2]string{first.Format(time.RFC3339Nano), last.Format(time.RFC3339Nano)})
	}
}

func TestADayStartsAtTheFirstOfTwoMidnights(t *testing.T) {
	for _, choice := range []cell.RepeatedHour{0, cell.Last} {
		havana := cell.Syntax{Zone: cell.Zone("America/Havana"), RepeatedHour: choice}
		cases{"2024-11-03": "2024-11-03T04:00:00Z", "3 Nov 2024": "2024-11-03T04:00:00Z"}.check(t, timestamps(havana, ""))
		cases{"03/11/2024": "2024-11-03T04:00:00Z"}.check(t, timestamps(havana, "02/01/2006"))
	}
}

func TestFormats(t *testing.T) {
	cases{
		"1709649000": "2024-03-05T14:30:00Z", "1709649000.5": "2024-03-05T14:30:00.5Z", "-0.25": "1969-12-31T23:59:59.75Z",
		"1709649000000": "!unix_ms", "1.70965E+09": "!all its digits", "0.0000000001": "!nanosecond",
	}.check(t, timestamps(commas, "unix"))
	cases{"1709649000123": "2024-03-05T14:30:00.123Z", "-1": "1969-12-31T23:59:59.999Z"}.check(t, timestamps(commas, "unix_ms"))
	cases{
		"1709649000123456": "2024-03-05T14:30:00.123456Z", "-0.5": "1969-12-31T23:59:59.9999995Z", "1709649000123456789": "!unix_ns",
	}.check(t, timestamps(commas, "unix_us"))
	cases{
		"1709649000123456789": "2024-03-05T14:30:00.123456789Z", "-1": "1969-12-31T23:59:59.999999999Z", "1.5": "!nanosecond",
		"1.709649000123456789e18": "2024-03-05T14:30:00.123456789Z", "1.7096490001234568e18": "!all its digits",
	}.check(t, timestamps(commas, "unix_ns"))
	for _, nanos := range []int64{0, 1, -1, 1e9, -1e9, -1e9 - 1, 1709649000000000001, math.MinInt64} {
		assert.Equal(t, strconv.FormatInt(nanos, 10), string(cell.AppendTimestamp(nil, time.Unix(0, nanos), "unix_ns")))
	}
	cases{
		"03/05/2024 14:30:00 +0100": "2024-03-05T13:30:00Z", "03/05/2024 14:30:00.0000000001 +0100": "!nanosecond",
	}.check(t, timestamps(commas, "01/02/2006 15:04:05 -0700"))
	assert.Equal(t, `5 Mar "24`, string(cell.AppendDate(nil, time.Unix(1709649000, 0).UTC(), `2 Jan "06`)))
}

func TestTimesAreWrittenAsPackageTimeWouldAndReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	first, last := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix(), time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	for range 30_000 {
		when := time.Unix(first+random.Int64N(last-first), 0).Add(time.Duration(random.IntN(1e9)).Truncate([]time.Duration{1, 1e3, 1e6, 1e9}[random.IntN(4)])).UTC()
		require.Equal(t, when.Format(time.RFC3339Nano), string(cell.AppendTimestamp(nil, when, "")))
		require.Equal(t, when.Format(time.DateTime), string(cell.AppendTimestamp(nil, when, time.DateTime)))
		require.Equal(t, when.Format(time.DateOnly), string(cell.AppendDate(nil, when, "")))
		for _, layout := range []string{"", "unix", "unix_ms", "unix_us", "unix_ns", "Jan _2 2006 15:04:05.999999999"} {
			got, err := commas.Timestamp(string(cell.AppendTimestamp(nil, when, layout)), layout)
			require.NoError(t, err)
			require.Equal(t, when, got, layout)
			got, err = commas.Date(string(cell.AppendDate(nil, when, layout)), layout)
			require.NoError(t, err)
			require.Equal(t, when.Truncate(24*time.Hour), got, layout)
		}
	}
}

func TestADateIsWrittenAsTheDayItShows(t *testing.T) {
	east := time.Date(2024, 3, 5, 0, 0, 0, 0, time.FixedZone("", 9*3600))
	west := time.Date(2024, 3, 5, 23, 0, 0, 0, time.FixedZone("", -5*3600))
	for _, day := range []time.Time{east, west} {
		assert.Equal(t, "2024-03-05", string(cell.AppendDate(nil, day, "")))
		assert.Equal(t, "05.03.2024", string(cell.AppendDate(nil, day, "02.01.2006")))
	}
}
