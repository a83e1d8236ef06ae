package main

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
)

func TestPack(t *testing.T) {
	bundle := Bundle{ID: 1, Items: runtime.ListOf(Item{Sku: "tea", Quantity: 2})}
	h := NewPackHarness(t, &Pack{})
	h.Broadcast(Change{Op: OpCreate, After: runtime.Some(bundle)})
	h.Process(Order{ID: 101, BundleID: 1, Count: 3})
	h.Broadcast(Change{Op: OpDelete, Before: runtime.Some(bundle)})
	h.Process(Order{ID: 102, BundleID: 1, Count: 1, Line: 2})

	assert.Equal(t, []Shipment{{OrderID: 101, Items: runtime.ListOf(Item{Sku: "tea", Quantity: 6})}}, h.Output())
	assert.Equal(t, []Problem{{Place: "orders:2", Reason: "there is no bundle 1"}}, h.Unknown())
}

func TestPipeline(t *testing.T) {
	var shipments, problems strings.Builder
	require.NoError(t, NewPipeline().Run(t.Context(), runtime.WithWriter("shipments", &shipments), runtime.WithWriter("problems", &problems)))

	assert.Equal(t, []string{
		`{"order_id":101,"ship_to":{"city":"Ulm","country":"DE"},"items":[{"sku":"tea","quantity":2},{"sku":"jam","quantity":4}]}`,
		`{"order_id":102,"ship_to":{"city":"Lyon","country":"FR"},"items":[{"sku":"ink","quantity":3}]}`,
		`{"order_id":104,"ship_to":{"city":"Cork","country":"IE"},"items":[{"sku":"tea","quantity":1},{"sku":"honey","quantity":1}]}`,
	}, strings.Fields(shipments.String()))
	assert.Regexp(t, `^place,reason
orders:3,"column ""ship_to.country"": the object has no such key.*
changes:4,"column ""after.items\[0\].quantity"": ""some"" is not an int32"
orders:5,there is no bundle 2
$`, problems.String())
}

func TestListsAreNotAllocatedOneByOne(t *testing.T) {
	allocations := func(rows int) float64 {
		// A deletion stores nothing, so only reading it can allocate.
		const change = `{"op":"d","before":{"id":1,"name":"a","items":[{"sku":"tea","quantity":1}]},"source":{"ts_ms":1}}`
		changes := strings.Repeat(fmt.Sprintln(change), rows)
		return testing.AllocsPerRun(1, func() {
			require.NoError(t, NewPipeline().Run(t.Context(), runtime.WithReader("changes", strings.NewReader(changes)), runtime.WithBlockSize(128<<10),
				runtime.WithWriter("shipments", io.Discard), runtime.WithWriter("problems", io.Discard)))
		})
	}
	const rows = 50_000
	assert.Less(t, allocations(2*rows)-allocations(rows), rows/10.0)
}
