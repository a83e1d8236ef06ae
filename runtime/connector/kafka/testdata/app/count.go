package main

import "github.com/streamgen-dev/streamgen/runtime"

type Count struct{}

func (*Count) ProcessElement(ctx *CountContext, sale Sale, out *CountCollector) error {
	count, _ := ctx.Count().Get()
	ctx.Count().Set(count + 1)
	price, priced := ctx.Prices().Get(sale.Item)
	out.Collect(Total{Sale: sale.ID, Shop: sale.Shop, Count: count + 1, Cents: runtime.Null[int64]{V: price.Cents, Valid: priced}})
	return nil
}
