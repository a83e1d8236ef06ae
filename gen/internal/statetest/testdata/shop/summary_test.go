package shop

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
)

// The last visits follow every record, so the subtasks that own their keys have no further turn.
func TestReadsInForEachKeyAreCounted(t *testing.T) {
	prepare(t, 100)
	eachSetting(func(settings ...runtime.Option) {
		var summary runtime.Summary
		want := runtime.LookupSummary{Name: "users"}
		count := func(_ string, found int64) error {
			want.Reads++
			want.Misses += 1 - found
			return nil
		}
		require.NoError(t, run(t, append(settings, runtime.WithSummary(&summary), WithReview(func() *Review { return &Review{count} }))...))
		assert.Positive(t, want.Misses)
		assert.Equal(t, want, summary.Node("review").Lookup("users"))
	})
}
