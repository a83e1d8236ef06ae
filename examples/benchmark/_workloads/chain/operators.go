package main

import "time"

// Several keeps the orders of more than one item.
func Several(order Order) (bool, error) { return order.Quantity >= 2, nil }

// Price works out what an order costs.
func Price(order Order) (Line, error) {
	return Line{
		OrderID: order.ID, UserID: order.UserID, Item: order.Item,
		Cents: order.Quantity * order.PriceCents, PlacedAt: order.PlacedAt,
	}, nil
}

// Billable drops what is too small to bill.
func Billable(line Line) (bool, error) { return line.Cents >= 1_000, nil }

// Discount takes a tenth off large orders.
func Discount(line Line) (Line, error) {
	if line.Cents >= 100_000 {
		line.Cents -= line.Cents / 10
	}
	return line, nil
}

// External drops the orders of staff, who have every fiftieth ID.
func External(line Line) (bool, error) { return line.UserID%50 != 0, nil }

// AddTax adds 19%.
func AddTax(line Line) (Line, error) {
	line.Cents += line.Cents * 19 / 100
	return line, nil
}

// InHours drops what was placed in the maintenance hour.
func InHours(line Line) (bool, error) { return line.PlacedAt.Hour() != 3, nil }

// Bill makes an invoice that is due in 30 days.
func Bill(line Line) (Invoice, error) {
	return Invoice{
		OrderID: line.OrderID, UserID: line.UserID, Item: line.Item,
		TotalCents: line.Cents, DueAt: line.PlacedAt.Add(30 * 24 * time.Hour),
	}, nil
}
