package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

func nested(dir string, w *csv.Writer) error {
	f, err := os.Open(filepath.Join(dir, "carts.jsonl"))
	if err != nil {
		return err
	}
	defer f.Close()
	if err := w.Write([]string{"id", "name", "country", "items", "total_cents", "gift", "coupon", "placed_at"}); err != nil {
		return err
	}
	for in := json.NewDecoder(bufio.NewReaderSize(f, bufSize)); in.More(); {
		var cart struct {
			ID       int64
			Status   string
			Customer struct {
				Name    string
				Address struct{ Country string }
			}
			Items []struct {
				Quantity   int64
				PriceCents int64 `json:"price_cents"`
			}
			Tags     []string
			Coupon   string
			PlacedAt time.Time `json:"placed_at"`
		}
		if err := in.Decode(&cart); err != nil {
			return err
		}
		if cart.Status == "cancelled" {
			continue
		}
		var total int64
		for _, item := range cart.Items {
			total += item.Quantity * item.PriceCents
		}
		err := w.Write([]string{
			itoa(cart.ID), cart.Customer.Name, cart.Customer.Address.Country, strconv.Itoa(len(cart.Items)), itoa(total),
			strconv.FormatBool(slices.Contains(cart.Tags, "gift")), cart.Coupon, cart.PlacedAt.Format(time.RFC3339),
		})
		if err != nil {
			return err
		}
	}
	return nil
}
