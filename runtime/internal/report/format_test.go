package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRateHasThreeDigitsAndNoExponent(t *testing.T) {
	for n, want := range map[int64]string{999: "999/s", 1000: "1k/s", 999_499: "999k/s", 999_500: "1M/s", 12_345_678: "12.3M/s"} {
		assert.Equal(t, want, Rate(n, time.Second))
	}
	assert.Equal(t, "0.25/s", Rate(1, 4*time.Second))
	assert.Equal(t, "<0.01/s", Rate(1, 24*time.Hour))
}
