package shop

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
)

const order41 = `{"id":41,"user":"u2","at":10}`

func line41(id int, status string) string {
	return fmt.Sprintf(`{"Order No":%d,"user":"u2","at":10000,"seen":null,"ratio":0,"price":4.10,"status":%q,`+
		`"gift":false,"items":[],"counts":{},"tags":[],"signature":""}`, id, status)
}

var frames = regexp.MustCompile(`panic: (no good)(\n\t.*\n\t\t.*)+`)

func TestAFailureShowsWhatTheOperatorWasGiven(t *testing.T) {
	const row, timer, fired = "orders.csv:43: operator ", "at event time 1970-01-01T00:00:12Z: operator ", `{"id":41,"user":"u2","at":12}`
	prepare(t, 100)
	for _, c := range []struct {
		call         string
		id           int64
		want, record string
	}{
		{"keep", 41, row + "keep: ", order41},
		{"price", 41, row + "price: ", order41},
		{"check", 41, row + "check: ", line41(41, "new")},
		{"split", 41, row + "split: ", line41(41, "new")},
		{"with_price", -41, row + "with_price: ", line41(-41, "new")},
		{"watch", -41, row + "watch: ", line41(-41, "paid")},
		{"add", 41, row + "total: ", line41(41, "paid")},
		{"rule", 7, "rules:1: operator watch: ", `{"user":"u1","limit":7}`},
		{"timer", 41, timer + `watch: key "u2": `, ""},
		{"after", 41, timer + `after: key "u2": `, fired},
		{"last", 41, timer + `last: key "u2": `, fired},
		{"end", 0, `at event time 1970-01-01T00:00:26Z: operator watch: key "u0": `, ""},
		{"result", 0, `at event time 1970-01-01T00:00:26Z: operator total: key []: `, ""},
	} {
		want := c.want + "no good"
		if c.record != "" {
			want += "\n\trecord: " + c.record
		}
		for _, panics := range []bool{false, true} {
			eachSetting(func(settings ...runtime.Option) {
				once := WithSplit(func() *Split { return &Split{Hook: plain, Copies: int(min(max(-c.id, 0), 1))} })
				err := run(t, append(hooked(t, failing(c.call, c.id, panics), settings...), once)...)
				require.Error(t, err, c.call)
				assert.Equal(t, want, frames.ReplaceAllString(err.Error(), "$1"))
				assert.Equal(t, panics, frames.MatchString(err.Error()))
				if !panics {
					assert.ErrorIs(t, err, errHook)
				}
			})
		}
	}
}

func TestAFailedVisitShowsItsKeyAndTheElement(t *testing.T) {
	prepare(t, 100)
	for _, panics := range []bool{false, true} {
		eachSetting(func(settings ...runtime.Option) {
			err := run(t, append(settings, WithReview(func() *Review { return &Review{failing("review", 1, panics)} }))...)
			require.Error(t, err)
			assert.Regexp(t, `operator review: key "u1": no good\n\trecord: \{"count":1\}$`, frames.ReplaceAllString(err.Error(), "$1"))
		})
	}
}

func TestASinkShowsTheRecordThatItRefuses(t *testing.T) {
	prepare(t, 100)
	eachSetting(func(settings ...runtime.Option) {
		for shown, edit := range map[string]func(*Line){
			`"ratio":"NaN"`:     func(l *Line) { l.Ratio = math.NaN() },
			`"user":"u2\ufffd"`: func(l *Line) { l.User += "\xff" },
		} {
			err := run(t, append(settings, edited(func(l *Line) {
				if l.ID == 41 {
					edit(l)
				}
			}))...)
			require.Error(t, err)
			assert.Regexp(t, `^orders.csv:43: sink lines: .*\n\trecord: \{"Order No":41,.*`+regexp.QuoteMeta(shown), err.Error())
		}
		for _, panics := range []bool{false, true} {
			store := &Store{Hook: failing("store", 30, panics)}
			err := run(t, append(settings, WithStore(func() *Store { return store }))...)
			require.ErrorContains(t, err, "sink store: ")
			assert.Regexp(t, fmt.Sprintf(`\n\trecord: \{"count":%d\}$`, store.Sums[29].Count), err.Error())
		}
	})
}

func TestOnBroadcastChangeWasGivenNoRecord(t *testing.T) {
	prepare(t, 10)
	for _, panics := range []bool{false, true} {
		err := run(t, hooked(t, failing("change", 0, panics))...)
		require.ErrorContains(t, err, "no good")
		assert.NotContains(t, err.Error(), "record:")
	}
}

func TestALargeRecordIsShortened(t *testing.T) {
	prepare(t, 10)
	plain = failing("check", 1, false)
	defer func() { plain = nil }()
	err := run(t, edited(func(l *Line) {
		l.User, l.Tags = strings.Repeat("€", 5000), runtime.ListOf(make([]string, 2000)...)
	}))
	require.ErrorContains(t, err, `"user":"`+strings.Repeat("€", 26)+`…",`)
	require.ErrorContains(t, err, `"tags":["","","","","",…1995 more],"signature":""}`)

	long := strings.Repeat("\x00", 100)
	err = run(t, edited(func(l *Line) { l.Tags = runtime.ListOf(long, long, long, long) }))
	require.ErrorIs(t, err, errHook)
	assert.Less(t, len(err.Error()), 1100)
	assert.True(t, strings.HasSuffix(err.Error(), "…") && utf8.ValidString(err.Error()), err)
}
