package main

// Several keeps the orders of more than one item.
func Several(order Order) (bool, error) { return order.Quantity >= 2, nil }

// AttachUser joins each order to its user.
type AttachUser struct{}

func (*AttachUser) ProcessBroadcastElement(ctx *AttachUserBroadcastContext, user User, out *AttachUserCollector) error {
	ctx.Users().Put(user.ID, user)
	return nil
}

func (*AttachUser) ProcessElement(ctx *AttachUserContext, order Order, out *AttachUserCollector) error {
	user, ok := ctx.Users().Get(order.UserID)
	if !ok {
		return nil
	}
	out.Collect(Enriched{
		OrderID: order.ID, Name: user.Name, Country: user.Country, Item: order.Item,
		TotalCents: order.Quantity * order.PriceCents, PlacedAt: order.PlacedAt,
	})
	return nil
}
