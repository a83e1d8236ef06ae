package main

// Kept drops the carts that were cancelled.
func Kept(cart Cart) (bool, error) { return cart.Status != StatusCancelled, nil }

// AddUp sums the items of a cart.
func AddUp(cart Cart) (Total, error) {
	total := Total{
		ID: cart.ID, Name: cart.Customer.Name, Country: cart.Customer.Address.Country,
		Items: int64(cart.Items.Len()), Coupon: cart.Coupon, PlacedAt: cart.PlacedAt,
	}
	for item := range cart.Items.All() {
		total.TotalCents += item.Quantity * item.PriceCents
	}
	for tag := range cart.Tags.All() {
		total.Gift = total.Gift || tag == "gift"
	}
	return total, nil
}
