package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEnumMayChangeWhileItsSavedValuesFit(t *testing.T) {
	status := func(t Type) Type { return Record(Field{Name: "status", Type: t}) }
	saved := encode("new", "", "paid")
	for _, from := range []Type{text, Enum("new", "paid"), Enum("paid", "lost", "new")} {
		for _, to := range []Type{text, Enum("paid", "new", "shipped")} {
			out, _, err := Migrate(saved, status(from), status(to))
			require.NoError(t, err)
			assert.Equal(t, saved, out)
		}
		_, _, err := Migrate(saved, status(from), status(Enum("new", "lost")))
		require.EqualError(t, err, `field "status" has the saved value "paid", which is not a word of its enum; add that word`)
	}
	_, _, err := Migrate(saved, status(text), status(Bytes().Type))
	assert.EqualError(t, err, `field "status" was string and is now bytes`)
}

func TestAnAddedEnumHasItsFirstWordAndAnInt32Widens(t *testing.T) {
	from := Record(Field{Name: "id", Type: Int32().Type})
	out, _, err := Migrate(encode(-7), from, Record(id, Field{Name: "status", Type: Enum("new", "paid")}))
	require.NoError(t, err)
	assert.Equal(t, encode(-7, "new"), out)
}
