package shop

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
)

var streams = strings.Fields("rules users orders orders.rejected keep price check split with_price watch watch.timers after last total slide")

func tapAll(opts ...runtime.Option) []runtime.Option {
	for _, name := range streams {
		opts = append(opts, runtime.WithTap(name, "taps/"+name+".jsonl"))
	}
	return opts
}

func readTaps(t *testing.T) map[string][]string {
	all := map[string][]string{}
	for _, name := range streams {
		all[name] = lines(t, "taps/"+name+".jsonl")
	}
	return all
}

func TestTapsAreTheSameAtAnySettingsAndChangeNothing(t *testing.T) {
	prepare(t, 300, "bad,u1,80", "300,u1,80")
	// So many copies make calls pause and be suspended, where blocks are small.
	options := hooked(t, nil, runtime.WithRejects("rejects.jsonl"), WithSplit(func() *Split { return &Split{Copies: 40} }))
	require.NoError(t, run(t, options...))
	want, wantTimed := read(t, "lines.jsonl"), read(t, "timed.jsonl")

	var first map[string][]string
	eachSetting(func(settings ...runtime.Option) {
		require.NoError(t, run(t, tapAll(append(settings, options...)...)...))
		require.True(t, want == read(t, "lines.jsonl") && wantTimed == read(t, "timed.jsonl"), "the sinks are as without taps")
		if first == nil {
			first = readTaps(t)
		}
		require.True(t, assert.ObjectsAreEqual(first, readTaps(t)))
	})
	for name, count := range map[string]int{"rules": 1, "users": 1, "orders": 301, "keep": 271, "price": 271, "check": 241, "split": 241 * 41, "total": 1} {
		assert.Len(t, first[name], count, name)
	}
	for _, name := range []string{"with_price", "watch"} {
		assert.True(t, want == read(t, "taps/"+name+".jsonl"), name)
	}
	for _, name := range []string{"watch.timers", "after", "last"} {
		assert.Equal(t, wantTimed, read(t, "taps/"+name+".jsonl"), name)
	}
	assert.Equal(t, []string{strings.TrimSuffix(read(t, "rejects.jsonl"), "}\n") + `,"raw_base64":""}`}, first["orders.rejected"])
}

func TestATapWritesValuesAsASinkDoes(t *testing.T) {
	prepare(t, 3)
	east := time.FixedZone("east", 10*3600)
	require.NoError(t, run(t, runtime.WithTap("with_price", "tap.jsonl.gz"), edited(func(l *Line) {
		l.User, l.Ratio, l.Signature = "\"\\/\n\x01é\uFFFD<", -1.5e300, "\xff\x00"
		l.Seen = runtime.Some(time.Date(2026, 1, 2, 3, 4, 5, 600, east))
		l.Items = runtime.ListOf(Item{Sku: "a", Sold: time.Date(2026, 1, 2, 3, 0, 0, 0, east)}, Item{})
		l.Counts, l.Tags = runtime.MapOf(map[int32]int64{-1: math.MinInt64, 2: 3}), runtime.ListOf("x", "")
	})))
	unpacked, err := gzip.NewReader(strings.NewReader(read(t, "tap.jsonl.gz")))
	require.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	assert.Equal(t, read(t, "lines.jsonl"), string(text))
	assert.Contains(t, string(text), `{"product":{"sku":"a","size":0},"sold":"02.01.2026","No.":0}`)
}

func TestATapShowsWhatASinkRefuses(t *testing.T) {
	prepare(t, 100)
	odd := edited(func(l *Line) {
		if l.ID == 41 {
			l.User, l.Ratio, l.Status = "a\xffb", math.NaN(), "lost"
		}
	})
	eachSetting(func(settings ...runtime.Option) {
		require.ErrorContains(t, run(t, append(settings, odd, runtime.WithTap("price", "tap.jsonl"))...), "orders.csv:43: sink lines")
		all := lines(t, "tap.jsonl")
		require.Len(t, all, 38)
		assert.True(t, json.Valid([]byte(all[37])), all[37])
		assert.Contains(t, all[37], `"user":"a\ufffdb","at":10000,"seen":null,"ratio":"NaN","price":4.10,"status":"lost"`)
	})
}

func TestTapsEndWhereTheRunFails(t *testing.T) {
	prepare(t, 300)
	for call, last := range map[string]map[string]string{
		"check": {"orders": order41, "price": line41(41, "new"), "check": `{"Order No":40,`},
		"watch": {"with_price": line41(41, "paid"), "watch": line41(41, "paid")},
		"timer": {"watch.timers": `{"id":41,`, "last": `{"id":41,`}, // other keys' timers of that instant follow it
	} {
		var first map[string][]string
		for _, panics := range []bool{false, true} {
			eachSetting(func(settings ...runtime.Option) {
				settings = append(settings, WithSplit(func() *Split { return new(Split) }))
				require.ErrorContains(t, run(t, tapAll(hooked(t, failing(call, 41, panics), settings...)...)...), "no good")
				if first == nil {
					first = readTaps(t)
				}
				require.Equal(t, first, readTaps(t), call)
			})
		}
		for name, want := range last {
			assert.Contains(t, first[name][len(first[name])-1], want, "%s fails, in %s", call, name)
		}
	}
}

func TestATapOfRejectsDivertsNone(t *testing.T) {
	prepare(t, 3, "bad,u1,80")
	require.ErrorContains(t, run(t, runtime.WithTap("orders.rejected", "tap.jsonl")), "orders.csv:5: ")
	assert.Contains(t, read(t, "tap.jsonl"), `"raw":"bad,u1,80"`)
}

func TestARunThatResumesAddsToItsTap(t *testing.T) {
	prepare(t, 2000)
	common := []runtime.Option{runtime.WithCheckpointDir("saved"), runtime.WithParallelism(2), runtime.WithBlockSize(300)}
	tapped := append(common, runtime.WithTap("price", "tap.jsonl"))
	require.NoError(t, run(t, tapped...))
	want, wantTap := read(t, "lines.jsonl"), read(t, "tap.jsonl")

	stopAt := func(id int64, opts []runtime.Option) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		stopper := WithKeep(func() *Keep {
			return &Keep{func(_ string, at int64) error {
				if at == id {
					stop()
				}
				return nil
			}}
		})
		require.ErrorContains(t, NewPipeline().Run(ctx, append(opts, stopper)...), "run again to resume")
	}
	stopAt(500, tapped)
	before := read(t, "tap.jsonl")
	assert.True(t, before != "" && len(before) < len(wantTap) && strings.HasPrefix(wantTap, before), "a fresh run has emptied it")
	stopAt(1000, common)
	require.NoError(t, os.WriteFile("tap.jsonl", []byte("cut sh"), 0o666))
	require.NoError(t, run(t, tapped...))
	added, kept := strings.CutPrefix(read(t, "tap.jsonl"), "cut sh\n")
	assert.True(t, kept && added != "" && strings.HasSuffix(wantTap, added))
	assert.True(t, want == read(t, "lines.jsonl"))
}

func TestBadTapsAreRefused(t *testing.T) {
	prepare(t, 3)
	orders := read(t, "orders.csv")
	for want, taps := range map[string][]string{
		"runtime.WithTap prize: there is no such node or output; there are rules, users, orders, ": {"prize", "a"},
		"runtime.WithTap store: a sink emits nothing; tap what it reads: total, slide":             {"store", "a"},
		"runtime.WithTap keep: the path is empty":                                                  {"keep", ""},
		"runtime.WithTap keep writes orders.csv, which source orders reads":                        {"keep", "orders.csv"},
		"sink lines and runtime.WithTap keep both write ./lines.jsonl":                             {"keep", "./lines.jsonl"},
		"runtime.WithTap keep and runtime.WithTap price both write -":                              {"keep", "-", "price", "-"},
		"runtime.WithTap keep: a.csv is csv by its extension, but a tap writes JSON Lines":         {"keep", "a.csv"},
		"runtime.WithTap keep: . is a folder":                                                      {"keep", "."},
	} {
		var opts []runtime.Option
		for i := 0; i < len(taps); i += 2 {
			opts = append(opts, runtime.WithTap(taps[i], taps[i+1]))
		}
		assert.ErrorContains(t, run(t, opts...), want)
		assert.NoFileExists(t, "lines.jsonl")
	}
	assert.Equal(t, orders, read(t, "orders.csv"))
}
