//go:build promtool

package alerttest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	rulesFile      = "../../../../docs/alerts.yml"
	scrapeInterval = 15 * time.Second
	// A second of a run is a minute to Prometheus, so that the rules are tested as they are shipped.
	timeLapse = 60

	target = `job="apps",instance="shop:9464"`
	up     = "up{" + target + "}"
)

// A history is what Prometheus would have stored, and what is expected of its alerts.
type history struct {
	scrapes []map[string]float64 // by series
	checks  []check
}

// A check and a sample are as promtool reads them.
type check struct {
	Expr    string   `json:"expr"`
	At      string   `json:"eval_time"`
	Samples []sample `json:"exp_samples"`
}

type sample struct {
	Labels string `json:"labels"`
	Value  int    `json:"value"`
}

// record takes the text of a scrape, which is empty if that failed.
func (h *history) record(t *testing.T, text string) {
	scrape := map[string]float64{up: 0}
	for line := range strings.Lines(text) {
		scrape[up] = 1
		if !strings.HasPrefix(line, "streamgen_") {
			continue
		}
		series, number, _ := strings.Cut(line, "} ")
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		require.NoError(t, err)
		if strings.Contains(series, "_age_seconds{") {
			value *= timeLapse
		}
		scrape[series+","+target+"}"] = value
	}
	h.scrapes = append(h.scrapes, scrape)
}

// dropTarget lets time pass with no scrape, as when service discovery no longer lists the app.
func (h *history) dropTarget(d time.Duration) {
	h.scrapes = append(h.scrapes, make([]map[string]float64, d/scrapeInterval)...)
}

func (h *history) expect(expr string, samples ...sample) {
	now := time.Duration(len(h.scrapes)-1) * scrapeInterval
	h.checks = append(h.checks, check{expr, now.String(), samples})
}

// fires expects an alert to be firing now, for just these nodes or else for the whole run.
func (h *history) fires(alert string, nodes ...string) {
	if len(nodes) == 0 {
		nodes = []string{""}
	}
	var samples []sample
	for _, node := range nodes {
		labels := `pipeline="shop"`
		if node != "" {
			labels += fmt.Sprintf(",node=%q", node)
		}
		samples = append(samples, sample{"{" + labels + "}", 1})
	}
	h.expect(fmt.Sprintf(`sum by (pipeline, node) (ALERTS{alertstate="firing", alertname=%q})`, alert), samples...)
}

func (h *history) isSilent() { h.expect(`ALERTS{alertstate="firing"}`) }

func (h *history) hasBeenSilent() { h.expect(`max_over_time(ALERTS{alertstate="firing"}[1d])`) }

// values spells a series for promtool. Prometheus marks one stale in the first scrape that lacks it.
func (h *history) values(series string) string {
	var values []string
	gap := "_"
	for _, scrape := range h.scrapes {
		if value, ok := scrape[series]; ok {
			values, gap = append(values, strconv.FormatFloat(value, 'f', -1, 64)), "stale"
		} else {
			values, gap = append(values, gap), "_"
		}
	}
	return strings.Join(values, " ")
}

func (h *history) verify(t *testing.T) {
	var input []map[string]string
	known := map[string]bool{}
	for _, scrape := range h.scrapes {
		for series := range scrape {
			if !known[series] {
				known[series] = true
				input = append(input, map[string]string{"series": series, "values": h.values(series)})
			}
		}
	}
	rules, err := filepath.Abs(rulesFile)
	require.NoError(t, err)
	text, err := json.Marshal(map[string]any{
		"rule_files": []string{rules}, "evaluation_interval": scrapeInterval.String(),
		"tests": []any{map[string]any{"interval": scrapeInterval.String(), "input_series": input, "promql_expr_test": h.checks}},
	})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "test.yml")
	require.NoError(t, os.WriteFile(file, text, 0o600))
	output, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", file).CombinedOutput()
	require.NoError(t, err, string(output))
}
