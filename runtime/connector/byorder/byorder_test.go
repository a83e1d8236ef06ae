package byorder_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/connector/byorder"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

var newYork = cell.Syntax{Zone: cell.Zone("America/New_York"), RepeatedHour: cell.ByOrder}

// A log is a partition with a local time on each line. Its Position is a count of lines.
type log struct {
	lines    []string
	maxDelay time.Duration
	notified []byte
}

func decode(text string, rows *format.Rows[time.Time]) {
	for i, line := range strings.Split(text, "\n") {
		span := format.Span{Line: int32(i)}
		if t, err := newYork.Timestamp(line, ""); err != nil {
			rows.Bad = append(rows.Bad, format.BadRecord{Span: span, Reason: err.Error()})
		} else {
			rows.Records, rows.Spans = append(rows.Records, t), append(rows.Spans, span)
		}
	}
}

func (l *log) open(saved []byte) (p connector.Partition[time.Time]) {
	clocks := byorder.Clocks[time.Time]{
		Fields: []byorder.Field[time.Time]{{Column: "at", Of: func(t *time.Time) *time.Time { return t }}}, MaxDelay: l.maxDelay,
	}
	r := clocks.Wrap(connector.Reading[time.Time]{
		Saved: map[string][]byte{"log": saved}, Add: func(added connector.Partition[time.Time]) { p = added },
	})
	read, _ := strconv.Atoi(string(r.Saved["log"]))
	r.Add(connector.Partition[time.Time]{
		Name: "log", Start: []byte(strconv.Itoa(read)), Saved: func(position []byte) { l.notified = position },
		Next: func(_ context.Context, size int) (connector.Block[time.Time], error) {
			if read == len(l.lines) {
				return connector.Block[time.Time]{Position: []byte{}}, io.EOF
			}
			lines := l.lines[read:min(read+size, len(l.lines))]
			read += len(lines)
			return connector.Block[time.Time]{Text: strings.Join(lines, "\n"), Decode: decode, Position: []byte(strconv.Itoa(read))}, nil
		},
	})
	return p
}

// read returns each line's time or reason, from blocks of random sizes and with random resumes.
func (l *log) read(t *testing.T, random *rand.Rand, saved []byte) (got []string) {
	t.Helper()
	for p := l.open(saved); ; {
		block, err := p.Next(t.Context(), 1+random.IntN(8))
		if errors.Is(err, io.EOF) {
			require.Equal(t, []byte{}, block.Position)
			return got
		}
		var rows format.Rows[time.Time]
		block.Decode(block.Text, &rows)
		for line := int32(0); len(rows.Records)+len(rows.Bad) > 0; line++ {
			if len(rows.Bad) > 0 && rows.Bad[0].Line == line {
				got, rows.Bad = append(got, rows.Bad[0].Reason), rows.Bad[1:]
				continue
			}
			require.Equal(t, line, rows.Spans[0].Line)
			got, rows.Records, rows.Spans = append(got, rows.Records[0].Format(time.RFC3339)), rows.Records[1:], rows.Spans[1:]
		}
		if random.IntN(2) == 0 {
			p = l.open(l.open(block.Position).Start) // the first resumed run saves before it has read anything
		}
	}
}

func TestOrderSettlesARepeatedHour(t *testing.T) {
	const bad = "repeated_hour"
	for name, c := range map[string]struct {
		maxDelay   time.Duration
		local, utc string
	}{
		"a step back":          {0, "00:30 01:00 01:30 01:00 01:30 02:00", "04:30 05:00 05:30 06:00 06:30 07:00"},
		"a short step back":    {0, "01:20 01:10 01:50", "05:20 06:10 06:50"},
		"equal times":          {0, "01:00 01:00 01:30 01:30 01:00 01:00", "05:00 05:00 05:30 05:30 06:00 06:00"},
		"one row an hour":      {0, "00:00 01:00 01:00 02:00 00:00 01:00 01:00", "04:00 05:00 06:00 07:00 04:00 05:00 06:00"},
		"two rows an hour":     {0, "00:00 00:00 01:00 01:00 01:00 01:00 02:00", "04:00 04:00 05:00 05:00 " + strings.Repeat(bad+" ", 2) + "07:00"},
		"one key after other":  {0, "01:30 01:00 02:00 00:30 01:30 01:00", "05:30 06:00 07:00 04:30 05:30 06:00"},
		"disorder":             {5 * time.Minute, "01:10 01:08 01:58 01:01 01:59 01:02 02:01 01:59", "05:10 05:08 05:58 06:01 05:59 06:02 07:01 06:59"},
		"a long max_delay":     {24 * time.Hour, "01:00 01:30 01:00 01:30", "05:00 05:30 06:00 06:30"},
		"a second step back":   {0, "01:30 01:20 01:10 x 01:40", "05:30 06:20 " + bad + " timestamp 06:40"},
		"the newest row first": {0, "02:00 01:30 01:00 01:30 00:30", "07:00 " + strings.Repeat(bad+" ", 3) + "04:30"},
		"a second of disorder": {0, "01:10:05 01:10:04 01:50 01:10 01:09:59 02:00:01 01:59:59", "05:10:05 05:10:04 05:50 06:10 06:09:59 07:00:01 06:59:59"},
		"a straggler":          {0, "01:29 01:30 01:20 01:31 01:59 01:00", "05:29 05:30 max_delay 05:31 05:59 06:00"},
		"hourly, with jitter":  {0, "00:00:03 01:00:05 01:00:04 02:00:02", "04:00:03 05:00:05 06:00:04 07:00:02"},
		"disorder after a gap": {0, "00:30 01:10:05 01:10:04 01:11", "04:30 05:10:05 max_delay 05:11"},
		"backwards by minutes": {0, "02:00 01:57 01:54 01:00 01:57 01:54", "07:00 06:57 " + strings.Repeat(bad+" ", 4)},
	} {
		t.Run(name, func(t *testing.T) {
			l := &log{maxDelay: c.maxDelay}
			for clock := range strings.FieldsSeq(c.local) {
				l.lines = append(l.lines, "2024-11-03 "+clock)
			}
			for seed := range uint64(20) {
				got := l.read(t, rand.New(rand.NewPCG(seed, 1)), nil)
				require.Len(t, got, len(l.lines))
				for i, want := range strings.Fields(c.utc) {
					if strings.Contains(want, ":") {
						want = "2024-11-03T" + (want + ":00")[:len(time.TimeOnly)] + "Z"
						require.Equal(t, want, got[i], "line %d", i+1)
					}
					require.Contains(t, got[i], want, "line %d", i+1)
				}
			}
		})
	}
}

func TestAMisdatedRowChangesNoOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for _, local := range []string{"00:45 01:45 01:00 01:45 02:00", "00:00 01:00 01:00 02:00", "00:00 00:00 01:00 01:00 01:00 02:00"} {
		var lines []string
		for clock := range strings.FieldsSeq(local) {
			lines = append(lines, "2024-11-03 "+clock)
		}
		want := (&log{lines: lines}).read(t, random, nil)
		for _, wrong := range []string{"2042-11-03 01:50", "2042-11-02 01:50", "1970-01-01 00:00", "2024-11-03 13:50", "2024-11-02 01:50"} {
			for i := range lines {
				got := (&log{lines: slices.Insert(slices.Clone(lines), i, wrong)}).read(t, random, nil)
				assert.Equal(t, want, slices.Delete(got, i, i+1), "%s at %d of %s", wrong, i, local)
			}
		}
	}
}

func TestALogReadsBackAsItWasWritten(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 2))
		l := &log{maxDelay: time.Duration(random.IntN(3)) * 5 * time.Minute}
		var want []string
		for _, start := range []time.Time{time.Date(2023, 11, 5, 3, 0, 0, 0, time.UTC), time.Date(2024, 11, 3, 3, 0, 0, 0, time.UTC)} {
			for now := start; now.Sub(start) < 5*time.Hour; now = now.Add(time.Duration(random.IntN(900)) * time.Second) {
				at := now.Add(-time.Duration(random.Int64N(int64(l.maxDelay) + 1))).Truncate(time.Second)
				l.lines, want = append(l.lines, at.In(newYork.Zone).Format(time.DateTime)), append(want, at.Format(time.RFC3339))
			}
		}
		require.Equal(t, want, l.read(t, random, nil), "seed %d", seed)
	}
}

func TestTheConnectorSeesOnlyItsOwnPositions(t *testing.T) {
	l := &log{lines: []string{"2024-11-03 00:30", "2024-11-03 01:30", "2024-11-03 01:00"}}
	before := []byte("1") // as a run without by_order saved it
	assert.Equal(t, []string{"2024-11-03T05:30:00Z", "2024-11-03T06:00:00Z"}, l.read(t, rand.New(rand.NewPCG(1, 3)), before))

	p := l.open(nil)
	block, err := p.Next(t.Context(), 2)
	require.NoError(t, err)
	p.Saved(block.Position)
	assert.Equal(t, "2", string(l.notified))
}
