package cell_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/govalues/decimal"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

// The formatters write whole words when dst has room for them.
func TestAppendAtEverySpareCapacity(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 30_000 {
		dst := append(make([]byte, 0, 1+i%32), 'x')
		n := int64(r.Uint64()) >> r.IntN(64)
		require.Equal(t, "x"+strconv.FormatInt(n, 10), string(cell.AppendInt(dst, n)))
		d := decimal.MustNew(n, r.IntN(10))
		require.Equal(t, "x"+d.String(), string(cell.AppendDecimal(dst, d)))
		f := float64(n) / math.Pow10(r.IntN(8))
		require.Equal(t, "x"+strconv.FormatFloat(f, 'f', -1, 64), string(cell.AppendFloat(dst, f)))
		at := time.Unix(r.Int64N(7e9)-25e8, r.Int64N(2)*r.Int64N(1e9)).UTC() // 1890 to 2112
		require.Equal(t, "x"+at.Format(time.RFC3339Nano), string(cell.AppendTimestamp(dst, at, "")))
		require.Equal(t, "x"+at.Format(time.DateOnly), string(cell.AppendDate(dst, at, "")))
	}
}
