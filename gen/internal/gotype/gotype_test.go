package gotype

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/schema"
)

func TestNoTwoFieldsHaveOneTag(t *testing.T) {
	var r schema.Record
	for _, f := range [][2]string{{"x", "x,y"}, {"y", "x"}, {"dash", "-"}, {"a.b", "a.b"}, {"ab", "a.b"}} {
		r.Fields = append(r.Fields, &schema.Field{Decl: schema.Decl{Name: f[0]}, Column: f[1]})
	}
	assert.Equal(t, []string{"x_", "x", "dash", "a.b", "ab"}, tagNames(&r))
}
