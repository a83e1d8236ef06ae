package jsongen

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/schema"
)

// A custom sink may have such a record, and a writer may take its place.
func TestColumnStaysOneKeyIfAValueIsInTheWayOfItsObject(t *testing.T) {
	fields := []*schema.Field{{Column: "user"}, {Column: "user.id"}, {Column: "users.count"}}
	assert.Equal(t, []*member{
		{key: "user", field: fields[0]},
		{key: "user.id", field: fields[1]},
		{key: "users", members: []*member{{key: "count", field: fields[2]}}},
	}, nest(fields))
}
