package main

import (
	"fmt"

	"github.com/streamgen-dev/streamgen/runtime"
)

// Pack keeps a copy of the table of bundles, and turns each order into the items to ship.
type Pack struct{}

// ProcessBroadcastElement applies one change to the table.
func (*Pack) ProcessBroadcastElement(ctx *PackBroadcastContext, change Change, _ *PackCollector) error {
	if change.Before.Valid {
		ctx.Bundles().Delete(change.Before.V.ID)
	}
	if change.After.Valid {
		ctx.Bundles().Put(change.After.V.ID, change.After.V)
	}
	return nil
}

// ProcessElement sees the table as it was when the order was placed.
func (*Pack) ProcessElement(ctx *PackContext, order Order, out *PackCollector) error {
	bundle, ok := ctx.Bundles().Get(order.BundleID)
	if !ok {
		out.Unknown(Problem{Place: fmt.Sprint("orders:", order.Line), Reason: fmt.Sprint("there is no bundle ", order.BundleID)})
		return nil
	}
	var items []Item
	for item := range bundle.Items.All() {
		item.Quantity *= order.Count // item is a copy, so the table stays as it is
		items = append(items, item)
	}
	out.Collect(Shipment{OrderID: order.ID, ShipTo: order.ShipTo, Items: runtime.ListOf(items...)})
	return nil
}
