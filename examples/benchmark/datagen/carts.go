package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// carts is JSON Lines. Each has a customer with an address, one to five items and up to three tags.
// Some customers have no account.
func carts(g *generator) error {
	if err := users(g, "accounts.csv", g.keys); err != nil {
		return err
	}
	f, err := os.Create(filepath.Join(g.dir, "carts.jsonl"))
	if err != nil {
		return err
	}
	statuses, tags := []string{"new", "paid", "paid", "shipped", "shipped", "shipped", "cancelled"}, []string{"gift", "express", "mobile", "returning"}
	several := func(n int, one func() string) string {
		parts := make([]string, n)
		for i := range parts {
			parts[i] = one()
		}
		return strings.Join(parts, ",")
	}
	item := func() string {
		return fmt.Sprintf(`{"sku":"%s-%s","quantity":%s,"price_cents":%s}`, g.pick(goods), g.between(1_000, 9_999), g.between(1, 9), g.between(99, 49_999))
	}
	w, now := bufio.NewWriterSize(f, 1<<16), g.clock()
	for id := 1; id <= g.rows && err == nil; id++ {
		coupon := "null"
		if g.IntN(5) == 0 {
			coupon = `"SAVE` + g.between(5, 30) + `"`
		}
		_, err = fmt.Fprintf(w, `{"id":%d,"status":%q,"customer":{"id":%s,"name":"%s %s","address":{"country":%q,"zip":%q}},"items":[%s],"tags":[%s],"coupon":%s,"placed_at":%q}`+"\n",
			id, g.pick(statuses), g.between(1, g.keys+g.keys/20), g.pick(given), g.pick(family), g.pick(countries), g.between(10_000, 99_999),
			several(1+g.IntN(5), item), several(g.IntN(4), func() string { return `"` + g.pick(tags) + `"` }), coupon, now().Format(time.RFC3339))
	}
	return errors.Join(err, w.Flush(), f.Sync(), f.Close())
}
