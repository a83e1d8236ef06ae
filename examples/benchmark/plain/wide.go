package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/govalues/decimal"
)

type shipment struct {
	id, quantity, pallets                    int64
	unitPrice, discount, freight             decimal.Decimal
	weight, latitude, longitude, temperature float64
	hasPallets, hasTemperature, insured      bool
	shippedOn, scannedAt                     time.Time
}

func parseShipment(rec []string) (s shipment, err error) {
	var errs [13]error
	s.id, errs[0] = strconv.ParseInt(rec[0], 10, 64)
	s.quantity, errs[1] = strconv.ParseInt(rec[8], 10, 32)
	if s.hasPallets = rec[9] != ""; s.hasPallets {
		s.pallets, errs[2] = strconv.ParseInt(rec[9], 10, 32)
	}
	s.unitPrice, errs[3] = decimal.Parse(rec[10])
	if rec[11] != "" {
		s.discount, errs[4] = decimal.Parse(rec[11])
	}
	s.freight, errs[5] = decimal.Parse(rec[12])
	s.weight, errs[6] = strconv.ParseFloat(rec[13], 64)
	s.latitude, errs[7] = strconv.ParseFloat(rec[14], 64)
	s.longitude, errs[8] = strconv.ParseFloat(rec[15], 64)
	if s.hasTemperature = rec[16] != ""; s.hasTemperature {
		s.temperature, errs[9] = strconv.ParseFloat(rec[16], 64)
	}
	s.insured, errs[10] = strconv.ParseBool(rec[17])
	s.shippedOn, errs[11] = time.Parse(time.DateOnly, rec[18])
	s.scannedAt, errs[12] = time.Parse(time.RFC3339, rec[19])
	return s, cmp.Or(errs[:]...)
}

func wide(dir string, w *csv.Writer) error {
	type carrier struct {
		name      string
		surcharge decimal.Decimal
	}
	carriers := map[string]carrier{}
	err := eachRow(dir, "carriers.csv", 3, func(rec []string) error {
		surcharge, err := decimal.Parse(rec[2])
		carriers[rec[0]] = carrier{rec[1], surcharge}
		return err
	})
	if err != nil {
		return err
	}
	const header = "id,account,sku,origin,destination,carrier,note,pallets,amount,balance," +
		"weight_lb,latitude,longitude,temperature,insured,shipped_on,scanned_at"
	if err := w.Write(strings.Split(header, ",")); err != nil {
		return err
	}
	balances := map[string]decimal.Decimal{}
	return eachRow(dir, "shipments.csv", 20, func(rec []string) error {
		s, err := parseShipment(rec)
		if err != nil || rec[6] == "void" {
			return err
		}
		c, ok := carriers[rec[5]]
		if !ok {
			return fmt.Errorf("no carrier has the code %q", rec[5])
		}
		const cents = 2
		amount, err1 := s.freight.AddMulExact(s.unitPrice, decimal.MustNew(s.quantity, 0), cents)
		amount, err2 := amount.SubExact(s.discount, cents)
		amount, err3 := amount.AddExact(c.surcharge, cents)
		balance, err4 := balances[rec[1]].AddExact(amount, cents)
		if err := cmp.Or(err1, err2, err3, err4); err != nil {
			return err
		}
		balances[rec[1]] = balance
		var pallets, temperature string
		if s.hasPallets {
			pallets = itoa(s.pallets)
		}
		if s.hasTemperature {
			temperature = ftoa(s.temperature)
		}
		return w.Write([]string{
			itoa(s.id), rec[1], rec[2], rec[3], rec[4], c.name, rec[7], pallets, amount.String(), balance.String(),
			ftoa(s.weight * 2.20462), ftoa(s.latitude), ftoa(s.longitude), temperature, strconv.FormatBool(s.insured),
			s.shippedOn.Format(time.DateOnly), s.scannedAt.Format(time.RFC3339),
		})
	})
}

func ftoa(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
