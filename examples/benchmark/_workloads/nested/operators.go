package main

import "github.com/streamgen-dev/streamgen/runtime"

// Kept drops the carts that were cancelled.
func Kept(cart Cart) (bool, error) { return cart.Status != StatusCancelled, nil }

// Bill joins each cart to its customer's account, and turns its items into the lines of an invoice.
type Bill struct{ lines []Line }

func (b *Bill) ProcessElement(ctx *BillContext, cart Cart, out *BillCollector) error {
	account, ok := ctx.Accounts().Get(cart.Customer.ID)
	if !ok {
		return nil
	}
	b.lines = b.lines[:0]
	for item := range cart.Items.All() {
		b.lines = append(b.lines, Line{Sku: item.Sku, Quantity: item.Quantity, TotalCents: item.Quantity * item.PriceCents})
	}
	out.Collect(Invoice{
		ID: cart.ID, Customer: cart.Customer, Account: account, Lines: runtime.ListOf(b.lines...),
		Tags: cart.Tags, Coupon: cart.Coupon, PlacedAt: cart.PlacedAt,
	})
	return nil
}
