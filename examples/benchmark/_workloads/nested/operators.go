package main

import "github.com/streamgen-dev/streamgen/runtime"

// Kept drops the carts that were cancelled.
func Kept(cart Cart) (bool, error) { return cart.Status != StatusCancelled, nil }

// Bill turns each item of a cart into a line of an invoice.
func Bill(cart Cart) (Invoice, error) {
	lines := make([]Line, 0, 8)
	for item := range cart.Items.All() {
		lines = append(lines, Line{Sku: item.Sku, Quantity: item.Quantity, TotalCents: item.Quantity * item.PriceCents})
	}
	return Invoice{
		ID: cart.ID, Customer: cart.Customer, Lines: runtime.ListOf(lines...), Tags: cart.Tags, Coupon: cart.Coupon, PlacedAt: cart.PlacedAt,
	}, nil
}
