package main

import "github.com/govalues/decimal"

var allowance = decimal.MustParse("400")

// Limit raises an alert when an account has spent more than the allowance since its last alert.
type Limit struct{}

func (*Limit) ProcessElement(ctx *LimitContext, payment Payment, out *LimitCollector) error {
	before, _ := ctx.Spent().Get()
	spent, err := before.Add(payment.Amount)
	if err != nil {
		return err
	}
	if spent.Cmp(allowance) <= 0 {
		ctx.Spent().Set(spent)
		return nil
	}
	ctx.Spent().Clear()
	out.Collect(Alert{At: payment.At, Account: payment.Account, Spent: spent})
	return nil
}
