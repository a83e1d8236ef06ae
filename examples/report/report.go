package main

import (
	"cmp"
	"context"
	"time"

	"github.com/streamgen-dev/streamgen/runtime"
)

// Price names a trip's zone, and takes its rate's fee, if it has one, off the total.
type Price struct{}

func (*Price) ProcessElement(ctx *PriceContext, trip Trip, out *PriceCollector) error {
	zone, _ := ctx.Zones().Get(trip.Zone)
	rate, _ := ctx.Rates().Get(trip.Rate)
	// Sub and Add would round past 19 digits. The Exact forms fail instead.
	revenue, err := trip.Total.SubExact(rate.Fee, max(trip.Total.Scale(), rate.Fee.Scale()))
	if err != nil {
		return err
	}
	out.Collect(Fare{Vendor: trip.Vendor, Zone: cmp.Or(zone.Zone, "unknown"), Revenue: revenue})
	return nil
}

func (s *Sum) add(fare Fare) (err error) {
	s.Trips++
	s.Revenue, err = s.Revenue.AddExact(fare.Revenue, max(s.Revenue.Scale(), fare.Revenue.Scale()))
	return err
}

// ByZone totals each zone's fares for each day in New York.
type ByZone struct{ newYork *time.Location }

func (op *ByZone) Open(context.Context) (err error) {
	op.newYork, err = time.LoadLocation("America/New_York")
	return err
}

func (*ByZone) Add(sum *Sum, fare Fare) error { return sum.add(fare) }

func (op *ByZone) Result(zone string, day runtime.Window, sum Sum) (ZoneDay, error) {
	y, m, d := day.Start.In(op.newYork).Date() // a window's bounds are in UTC
	return ZoneDay{Day: time.Date(y, m, d, 0, 0, 0, 0, time.UTC), Zone: zone, Trips: sum.Trips, Revenue: sum.Revenue}, nil
}

// ByVendor totals each vendor's fares over the whole input.
type ByVendor struct{}

func (*ByVendor) Add(sum *Sum, fare Fare) error { return sum.add(fare) }

func (*ByVendor) Result(vendor int64, _ runtime.Window, sum Sum) (VendorTotal, error) {
	return VendorTotal{Vendor: vendor, Trips: sum.Trips, Revenue: sum.Revenue}, nil
}
