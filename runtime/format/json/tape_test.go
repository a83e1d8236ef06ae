package json

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALongListOfBadItemsTakesLittleMemory(t *testing.T) {
	const items = 100_000
	var used *tape
	var size int
	in := Input(Record(Column{Name: "items", Shape: List(Record(Column{Name: "a"}, Column{Name: "b"}))}), func(v Values, _, _ *struct{}) {
		list := v.Parts(0)
		for i := range list.Len() {
			list.Parts(i).Int64(1)
		}
		used, size = v.tape, len(v.tape.values)
	}, Options{})

	_, err := in.Parse(`{"items":[` + strings.Repeat("1,", items-1) + "1]}")
	require.EqualError(t, err, `column "items[0]": "1" is not a JSON object`)
	assert.Less(t, size, items+10)
	assert.Zero(t, cap(used.values), "the tape is kept for the next message")
}
