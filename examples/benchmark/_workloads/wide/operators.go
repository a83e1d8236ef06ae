package main

import (
	"fmt"

	"github.com/govalues/decimal"
)

const poundsPerKilogram = 2.20462

// cents is the scale of money. AddExact and its kin fail rather than round within it.
const cents = 2

// Sent drops the shipments that were called off.
func Sent(shipment Shipment) (bool, error) { return shipment.Status != "void", nil }

// Ledger charges each shipment to its account, and keeps the account's balance.
type Ledger struct{}

func (*Ledger) ProcessElement(ctx *LedgerContext, s Shipment, out *LedgerCollector) error {
	carrier, ok := ctx.Carriers().Get(s.Carrier)
	if !ok {
		return fmt.Errorf("no carrier has the code %q", s.Carrier)
	}
	amount, err := cost(s, carrier)
	if err != nil {
		return err
	}
	balance, _ := ctx.Balance().Get()
	if balance, err = balance.AddExact(amount, cents); err != nil {
		return err
	}
	ctx.Balance().Set(balance)
	out.Collect(Charge{
		ID: s.ID, Account: s.Account, Sku: s.Sku, Origin: s.Origin, Destination: s.Destination,
		Carrier: carrier.Name, Note: s.Note, Pallets: s.Pallets, Amount: amount, Balance: balance,
		WeightLb: s.WeightKg * poundsPerKilogram, Latitude: s.Latitude, Longitude: s.Longitude,
		Temperature: s.Temperature, Insured: s.Insured, ShippedOn: s.ShippedOn, ScannedAt: s.ScannedAt,
	})
	return nil
}

func cost(s Shipment, carrier Carrier) (decimal.Decimal, error) {
	amount, err := s.Freight.AddMulExact(s.UnitPrice, decimal.MustNew(int64(s.Quantity), 0), cents)
	if err == nil && s.Discount.Valid {
		amount, err = amount.SubExact(s.Discount.V, cents)
	}
	if err != nil {
		return amount, err
	}
	return amount.AddExact(carrier.Surcharge, cents)
}
