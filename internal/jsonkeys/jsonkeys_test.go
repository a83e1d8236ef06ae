package jsonkeys

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A custom sink may have such a record, and a writer may take its place.
func TestColumnStaysOneKeyIfAValueIsInTheWayOfItsObject(t *testing.T) {
	assert.Equal(t, []*Member{
		{Key: "user", Column: 0},
		{Key: "user.id", Column: 1},
		{Key: "users", Object: []*Member{{Key: "count", Column: 2}}},
	}, Nest([]string{"user", "user.id", "users.count"}))
}
