package state_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/state"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

func TestKeyGroupsAreThoseOfTheSavedForm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var number, text wire.Writer
		n := int64(random.Uint64()) >> random.IntN(64)
		number.Int64(n)
		require.Equal(t, state.GroupOf(number.Buf), state.GroupOfInt(n), n)

		s := strings.Repeat(string(rune(random.IntN(1000))), random.IntN(200))
		text.String(s)
		require.Equal(t, state.GroupOf(text.Buf), state.GroupOfString(s), s)
	}
}

func TestKeyGroupsNeverChange(t *testing.T) {
	groups := []uint8{state.GroupOfString(""), state.GroupOfString("alice"), state.GroupOfInt(-1), state.GroupOfInt(1_000_000)}
	require.Equal(t, []uint8{117, 89, 46, 10}, groups)
}
