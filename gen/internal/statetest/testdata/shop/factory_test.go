package shop

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	other "github.com/streamgen-dev/streamgen/gen/app"
	"github.com/streamgen-dev/streamgen/runtime"
)

func TestAFactoryMakesEveryInstance(t *testing.T) {
	prepare(t, 100)
	var prices, watches int
	var opens, closes, rules atomic.Int64
	count := func(call string, _ int64) error {
		if counter := map[string]*atomic.Int64{"open": &opens, "close": &closes, "rule": &rules}[call]; counter != nil {
			counter.Add(1)
		}
		return nil
	}
	store := new(Store)
	require.NoError(t, run(t, runtime.WithParallelism(3), WithAfter(),
		WithRules(func() *Rules { return &Rules{All: make([]Rule, 5)} }),
		With_Price(func() *Price { prices++; return &Price{Hook: count} }),
		WithWatch(func() *Watch { watches++; return &Watch{Hook: count} }),
		WithStore(func() *Store { return store })))

	assert.Equal(t, []int{3, 3, 3}, []int{prices, int(opens.Load()), int(closes.Load())})
	assert.Equal(t, 4, watches, "the broadcast side has one")
	assert.EqualValues(t, 5, rules.Load())
	assert.Contains(t, store.Sums, Sum{Count: 80})
}

func TestRunsSideBySideHaveTheirOwnFactories(t *testing.T) {
	prepare(t, 500)
	pipeline, shared := NewPipeline(), WithSplit(func() *Split { return new(Split) })
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() {
			var timed strings.Builder
			label := fmt.Sprint("#", i)
			assert.NoError(t, pipeline.Run(t.Context(), shared, WithWatch(func() *Watch { return &Watch{Label: label} }),
				runtime.WithSink("lines", label+".jsonl"), runtime.WithWriter("timed", &timed)))
			assert.Equal(t, []int{400, 400}, []int{strings.Count(timed.String(), label), strings.Count(timed.String(), "#")})
		})
	}
	all.Wait()
}

func TestBadFactoriesFailTheRun(t *testing.T) {
	prepare(t, 10)
	price, watch := new(Price), new(Watch)
	for want, option := range map[string]runtime.Option{
		"operator price: its factory returned nil":                        With_Price(func() *Price { return nil }),
		"source rules: its factory returned nil":                          WithRules(func() *Rules { return nil }),
		"sink store: its factory: panic: no good":                         WithStore(func() *Store { panic(errHook) }),
		"operator watch: its factory: panic: no good":                     WithWatch(func() *Watch { panic(errHook) }),
		"operator price: its factory returned the same *shop.Price twice": With_Price(func() *Price { return price }),
		"operator watch: its factory returned the same *shop.Watch twice": WithWatch(func() *Watch { return watch }),
		"the factory of shop.Keep is nil":                                 WithKeep(nil),
		"pipeline shop was given the factory of state.Doubler, which is an option of another pipeline": other.WithDoubler(
			func() *other.Doubler { return new(other.Doubler) }),
	} {
		assert.ErrorContains(t, run(t, runtime.WithParallelism(2), option), want)
		assert.NoFileExists(t, "lines.jsonl")
	}
}

func TestTheFactoryOfANodeThatIsReplacedIsNotCalled(t *testing.T) {
	prepare(t, 10)
	require.NoError(t, run(t, WithStore(func() *Store { panic(errHook) }), runtime.WithSink("store", "store.jsonl")))
	assert.Contains(t, lines(t, "store.jsonl"), `{"count":8}`)
}
