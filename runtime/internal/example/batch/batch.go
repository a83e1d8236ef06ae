// Package batch is a pipeline with bounded custom sources for the tests of package runtime, which
// steer it through its context.
package batch

import (
	"context"
	"strconv"
	"time"

	"github.com/streamgen-dev/streamgen/runtime"
)

//go:generate go tool streamgen generate

// A Script is what one run's shop does.
type Script struct {
	Sales  int64                // how many it emits
	Page   int64                // every so many give a position; 0 for none
	Before func(id int64) error // if set, is called before each
}

type scriptKey struct{}

// With returns a context whose run follows s.
func With(ctx context.Context, s Script) context.Context {
	return context.WithValue(ctx, scriptKey{}, s)
}

// Shop is a timed source.
type Shop struct{}

// Run emits a sale each second.
func (*Shop) Run(ctx context.Context, resume []byte, out *ShopEmitter) error {
	s, _ := ctx.Value(scriptKey{}).(Script)
	id, _ := strconv.ParseInt(string(resume), 10, 64) // 0 on a first run
	for id++; id <= s.Sales; id++ {
		var position []byte
		if s.Page > 0 && id%s.Page == 0 {
			position = strconv.AppendInt(nil, id, 10)
		}
		if s.Before != nil {
			if err := s.Before(id); err != nil {
				return err
			}
		}
		if err := out.Emit(Sale{ID: id, At: time.Unix(id, 0).UTC()}, position); err != nil {
			return err
		}
	}
	return nil
}

// Rates is a table.
type Rates struct{}

// Run is slow, and claims to have caught up too early, so that sales would overtake it if they could.
func (*Rates) Run(_ context.Context, _ []byte, out *RatesEmitter) error {
	out.CaughtUp()
	for _, factor := range []int64{1, 10} {
		time.Sleep(2 * time.Millisecond)
		if err := out.Emit(Rate{ID: 1, Factor: factor}, nil); err != nil {
			return err
		}
	}
	return nil
}

// Scale multiplies the ids of odd sales by their rate.
type Scale struct{}

// ProcessElement finds no rate for an even sale.
func (*Scale) ProcessElement(ctx *ScaleContext, sale Sale, out *ScaleCollector) error {
	if rate, ok := ctx.Rates().Get(sale.ID % 2); ok {
		sale.ID *= rate.Factor
	}
	out.Collect(sale)
	return nil
}

// Sum totals all sales.
type Sum struct{}

// Add counts a sale.
func (*Sum) Add(total *Total, sale Sale) error {
	total.Count++
	total.Sum += sale.ID
	return nil
}

// Result is the total as it is.
func (*Sum) Result(_ SumKey, _ runtime.Window, total Total) (Total, error) { return total, nil }
