package kafka

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func second(s float64) time.Time {
	return time.Unix(1_800_000_000, 0).Add(time.Duration(s * float64(time.Second)))
}

func TestQuietCountsOnlyTimeBetweenFreshReplies(t *testing.T) {
	const idleAfter = 2 * time.Second
	for name, c := range map[string]struct {
		replies []float64
		now     float64
		want    bool
	}{
		"no reply yet":                          {nil, 60, false},
		"too soon":                              {[]float64{0, 1, 1.9}, 1.9, false},
		"long enough":                           {[]float64{0, 1, 2}, 2, true},
		"silence adds nothing":                  {[]float64{0, 1}, 3, false},
		"a late reply adds nothing":             {[]float64{0, 1, 3.5, 4}, 4, false},
		"a late reply takes nothing away":       {[]float64{0, 1, 2, 4.5}, 4.5, true},
		"silence ends it":                       {[]float64{0, 1, 2}, 5, false},
		"the reply that ends an outage":         {[]float64{0, 1, 2, 8}, 8, false},
		"after an outage it starts from naught": {[]float64{0, 1, 2, 8, 9}, 9, false},
		"and comes back":                        {[]float64{0, 1, 2, 8, 9, 10}, 10, true},
	} {
		var q quietTimer
		for _, at := range c.replies {
			q.noteReply(second(at))
		}
		assert.Equal(t, c.want, q.hasLasted(idleAfter, second(c.now)), name)
		q.reset(second(c.now))
		q.noteReply(second(c.now + 2))
		assert.False(t, q.hasLasted(idleAfter, second(c.now+2)), name)
	}
}

func TestOnlyALongTransactionIsACondition(t *testing.T) {
	p := &partition{name: "sales/0", pastStart: true}
	r := &reader{client: &client{health: new(health.Node)}, partitions: []*partition{p}}
	for s := range 300 {
		p.stable = int64(s / 50)
		r.noteTransaction(p, true, second(float64(s)))
		require.Empty(t, r.health.Conditions(), "each ends within a minute")
	}
	r.noteTransaction(p, true, second(310))
	require.Len(t, r.health.Conditions(), 1)
	assert.Contains(t, r.health.Conditions()[0].Cause, "sales/0 cannot be read past offset 5")
	r.noteTransaction(p, false, second(311))
	assert.Empty(t, r.health.Conditions())
}

func TestOutageLastsUntilEveryWaitEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := &outage{health: new(health.Node)}
		causes := func() (causes []string) {
			synctest.Wait()
			for _, c := range o.health.Conditions() {
				causes = append(causes, c.Cause)
			}
			return causes
		}
		brief, first := o.await("brief"), o.await("first")
		brief.failed(kerr.NotLeaderForPartition)
		time.Sleep(patience / 2)
		assert.Empty(t, causes())
		brief.end()
		next := o.await("next")
		time.Sleep(patience)
		assert.Equal(t, []string{"first does not answer"}, causes())

		next.failed(fmt.Errorf("wrong password hunter2: %w", kerr.SaslAuthenticationFailed))
		first.end()
		assert.Equal(t, []string{"next is unavailable: " + kerr.SaslAuthenticationFailed.Error()}, causes())
		next.end()
		assert.Empty(t, causes())
	})
}
