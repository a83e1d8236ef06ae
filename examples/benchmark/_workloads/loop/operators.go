package main

import "time"

// Bill is the eight operators of ../chain as one function, between the same source and sink.
func Bill(order Order, out *BillCollector) error {
	if order.Quantity < 2 {
		return nil
	}
	cents := order.Quantity * order.PriceCents
	if cents < 1_000 {
		return nil
	}
	if cents >= 100_000 {
		cents -= cents / 10
	}
	if order.UserID%50 == 0 {
		return nil
	}
	cents += cents * 19 / 100
	if order.PlacedAt.Hour() == 3 {
		return nil
	}
	out.Collect(Invoice{
		OrderID: order.ID, UserID: order.UserID, Item: order.Item,
		TotalCents: cents, DueAt: order.PlacedAt.Add(30 * 24 * time.Hour),
	})
	return nil
}
