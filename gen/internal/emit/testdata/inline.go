package shop

func Paid(order Order) (bool, error) { return order.Paid, nil }

func Price(order Order) (Sale, error) {
	return Sale{Customer: order.Customer, Cents: 250 * order.Quantity}, nil
}

type Large struct{}

func (*Large) Filter(sale Sale) (bool, error) { return sale.Cents >= 1000, nil }

//go:noinline
func Audited(sale Sale) (bool, error) { return sale.Customer > 0, nil }

type Total struct{}

func (*Total) ProcessElement(ctx *TotalContext, sale Sale, out *TotalCollector) error {
	sum, _ := ctx.Sum().Get()
	sale.Cents += sum
	ctx.Sum().Set(sale.Cents)
	out.Collect(sale)
	return nil
}
