package main

type Stock struct{}

func (*Stock) ProcessElement(ctx *StockContext, sale Sale, out *StockCollector) error {
	if _, known := ctx.Items().Get(sale.Item); known {
		out.Collect(sale)
	}
	return nil
}
