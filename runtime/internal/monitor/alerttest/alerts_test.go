//go:build promtool

package alerttest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

var scenarios = map[string]func(a *app){
	"busy": func(a *app) {
		a.start()
		a.pass(25, a.sell)
		a.hasBeenSilent()
	},
	"idle, then busy, then idle": func(a *app) {
		a.start()
		a.pass(16)
		a.pass(3, a.sell)
		a.pass(9)
		a.hasBeenSilent()
	},
	"one restart": func(a *app) {
		a.start()
		a.pass(3, a.sell)
		a.kill()
		a.pass(1, a.sell)
		a.start()
		a.pass(3, a.sell)
		a.hasBeenSilent()
	},
	"stuck sink": func(a *app) {
		a.launch()
		a.pass(4, a.sell)
		a.awaitReadiness("printer: stuck")
		a.pass(3, a.sell)
		a.fires("StreamgenStuck", "printer")
		a.pass(18, a.sell)
		a.fires("StreamgenFallingBehind", "sales")
		a.drain()
		a.awaitReadiness("ok\n")
		a.pass(3)
		a.isSilent()
	},
	"dead broker": func(a *app) {
		a.start()
		a.pass(1)
		a.cluster.Close()
		a.awaitReadiness("prices: unreachable")
		a.awaitReadiness("sold: unreachable")
		a.pass(3)
		a.fires("StreamgenUnreachable", "prices", "sold")
	},
	"dead broker at the start": func(a *app) {
		a.cluster.Close()
		a.launch()
		a.awaitReadiness("shop: starting")
		a.awaitReadiness("unreachable")
		a.pass(11)
		a.fires("StreamgenNotRunning")
	},
	"open transaction": func(a *app) {
		producer, err := kgo.NewClient(kgo.SeedBrokers(a.brokers), kgo.TransactionalID("slow"), kgo.TransactionTimeout(10*time.Minute))
		require.NoError(a, err)
		defer producer.Close()
		require.NoError(a, producer.BeginTransaction())
		require.NoError(a, producer.ProduceSync(a.Context(), &kgo.Record{Topic: "prices", Value: []byte(`{"item":"tea","cents":1}`)}).FirstErr())
		a.launch()
		a.awaitReadiness("open transaction")
		a.pass(6)
		a.fires("StreamgenWaiting", "prices")
	},
	"missing file": func(a *app) {
		require.NoError(a, os.Remove(a.path("sales.csv")))
		a.launch()
		a.drain()
		a.awaitReadiness("sales: missing")
		a.pass(6)
		a.fires("StreamgenFileUnavailable", "sales")
		a.sell()
		a.awaitReadiness("ok\n")
		a.pass(1)
		a.isSilent()
	},
	"refused reload": func(a *app) {
		a.start()
		a.add("items.csv", "jam\n")
		a.awaitReadiness("items: stale")
		a.pass(6, a.sell)
		a.fires("StreamgenReloadRefused", "items")
	},
	"bad record": func(a *app) {
		a.start()
		a.pass(11)
		a.hasBeenSilent()
		a.add("sales.csv", "tea,many\n")
		a.pass(5)
		a.fires("StreamgenBadRecords", "sales")
		a.pass(11)
		a.isSilent()
	},
	"bad record before the first scrape": func(a *app) {
		a.add("sales.csv", "tea,many\n")
		a.start()
		require.Eventually(a, func() bool {
			return strings.Contains(a.get("metrics"), `rejected_total{pipeline="shop",node="sales"} 1`)
		}, patience, 10*time.Millisecond)
		a.pass(1)
		a.fires("StreamgenBadRecords", "sales")
	},
	"no checkpoints": func(a *app) {
		a.start("-checkpoint-interval", "1h")
		a.pass(9, a.sell)
		a.fires("StreamgenCheckpointsStalled")
	},
	"killed": func(a *app) {
		a.start()
		a.pass(1)
		a.kill()
		a.pass(3)
		a.fires("StreamgenDown")
		a.dropTarget(time.Hour)
		a.fires("StreamgenDown")
		a.start()
		a.pass(1)
		a.isSilent()
	},
	"killed again and again": func(a *app) {
		for range 4 {
			a.start()
			a.pass(1)
			a.kill()
		}
		a.fires("StreamgenRestarting")
	},
}

func TestAlerts(t *testing.T) {
	program := build(t)
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newApp(t, program)
			scenario(a)
			a.verify(t)
		})
	}
	t.Run("metrics are well named", func(t *testing.T) {
		a := newApp(t, program)
		a.start()
		lint := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
		lint.Stdin = strings.NewReader(a.get("metrics"))
		output, err := lint.CombinedOutput()
		require.NoError(t, err, string(output))
	})
}
