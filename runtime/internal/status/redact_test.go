package status

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRedact(t *testing.T) {
	for reason, want := range map[string]string{
		`column "amount": "12,5O" is not a decimal`:             `column "amount": … is not a decimal`,
		`column "a": "say \"secret\" twice" is not an int64`:    `column "a": … is not an int64`,
		`column "a": "column \"secret\"" is not a bool`:         `column "a": … is not a bool`,
		`column "at": 2024-03-01T00:00:00Z is late: it is 5s`:   `column "at": … is late: it is …`,
		`a quote is left open in "secret, with no end to it`:    `a quote is left open in …`,
		`unexpected 's' where a value belongs; it is not UTF-8`: `unexpected … where a value belongs; it is not UTF-8`,
	} {
		assert.Equal(t, want, Redact(reason))
	}
}
