// Package rates joins sales to the rates of their time, and remembers the sale before.
package rates

import (
	"fmt"
	"time"
)

type Convert struct{}

func (*Convert) ProcessElement(ctx *ConvertContext, sale Sale, out *ConvertCollector) error {
	if sale.Seller == "slow" {
		time.Sleep(100 * time.Millisecond)
	}
	fixed, _ := ctx.Fixed().Get(sale.PaidIn)
	moving, _ := ctx.Moving().Get(sale.PaidIn)
	last, _ := ctx.Last().Get()
	pair, _ := ctx.Pair().Get()
	ctx.Last().Set(sale)
	ctx.Pair().Set(Pair{Left: "l", Right: "r"})
	out.Collect(Line{fmt.Sprintf("%d %v %v %s>%s after %s>%s (%s)",
		sale.At.Unix(), fixed.Price, moving.Price, sale.Buyer, sale.Seller, last.Buyer, last.Seller, pair.Left)})
	return nil
}
