package main

import "github.com/streamgen-dev/streamgen/runtime"

// ByUser totals each user's orders.
type ByUser struct{}

func (*ByUser) Add(sums *Sums, order Order) error {
	sums.Orders++
	sums.Cents += order.Quantity * order.PriceCents
	sums.TopPrice = max(sums.TopPrice, order.PriceCents)
	return nil
}

func (*ByUser) Result(userID int64, _ runtime.Window, sums Sums) (Total, error) {
	return Total{UserID: userID, Orders: sums.Orders, TotalCents: sums.Cents, TopPriceCents: sums.TopPrice}, nil
}
