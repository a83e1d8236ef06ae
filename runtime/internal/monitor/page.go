package monitor

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

var (
	//go:embed page/index.html
	indexHTML string
	//go:embed page/style.css
	styleCSS string
	//go:embed page/layout.js
	layoutJS string
	//go:embed page/format.js
	formatJS string
	//go:embed page/view.js
	viewJS string
	//go:embed page/health.js
	healthJS string
	//go:embed page/feed.js
	feedJS string
)

func script() string { return layoutJS + formatJS + viewJS + healthJS + feedJS }

// page returns the status page and a content security policy that allows its own script and style
// and nothing else. The page is the same for every app: names reach it as JSON and are set as text.
func page() (html, policy string) {
	script := script()
	html = strings.NewReplacer(
		"<style></style>", "<style>"+styleCSS+"</style>",
		"<script></script>", `<script type="module">`+script+"</script>",
	).Replace(indexHTML)
	policy = "default-src 'none'; script-src " + hashSource(script) + "; style-src " + hashSource(styleCSS) +
		"; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'" +
		"; require-trusted-types-for 'script'"
	return html, policy
}

func hashSource(text string) string {
	// Browsers hash what they parsed, which has no CRLF even if the checkout had.
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// pageData gives durations by the app's clock, so that neither the browser's clock nor a slow
// network bends the rates.
func pageData(run status.Run, now time.Time) ([]byte, error) {
	return json.Marshal(struct {
		status.Run
		Now                                 time.Time
		UptimeSeconds, CheckpointAgeSeconds float64
	}{run, now, now.Sub(run.Started).Seconds(), checkpointAge(run, now).Seconds()})
}
