//go:build flink

package modeltest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen/internal/flinktest"
	"github.com/streamgen-dev/streamgen/gen/internal/modeltest/behavior"
	"github.com/streamgen-dev/streamgen/gen/internal/testapp"
)

func TestMain(m *testing.M) { flinktest.Main(m) }

// graphWithHostedChains has each kind of chain that runs in the vertex of the operator it feeds.
func graphWithHostedChains() *graph {
	main := func(n *node) []stream { return []stream{{node: n}} }
	table, rows := &node{Name: "table", Kind: "source"}, &node{Name: "rows", Kind: "source"}
	rules := &node{Name: "rules", Kind: "source", Timed: true, AcceptLate: true}
	events := &node{Name: "events", Kind: "source", Timed: true, MaxDelay: 5 * time.Second}
	spread := &node{Name: "spread", Kind: "flat_map", From: main(rows), Side: true}
	joined := &node{Name: "joined", Kind: "process", From: main(spread), Broadcast: main(table)}
	ruled := &node{Name: "ruled", Kind: "process", Timed: true, From: main(events), Side: true, Broadcast: main(rules)}
	sessions := &node{Name: "sessions", Kind: "aggregate", Timed: true, From: main(ruled), KeyBy: "a", Gap: 3 * time.Second}
	both := &node{Name: "both", Kind: "map", Timed: true, From: []stream{{node: sessions}, {ruled, true}}}
	last := &node{Name: "last", Kind: "process", Timed: true, From: main(both), Broadcast: main(rules), Lookups: []lookup{{main(joined), "b"}}}
	g := &graph{Name: "hosted", Nested: true, Sources: []*node{events, rules, rows, table}, Operators: []*node{spread, joined, ruled, sessions, both, last}}
	g.sinkUnreadStreams()
	return g
}

func TestClusterEqualsTheModel(t *testing.T) {
	var first, last uint64
	_, err := fmt.Sscanf(cmp.Or(os.Getenv("STREAMGEN_GRAPHS"), "1-4"), "%d-%d", &first, &last)
	require.NoError(t, err, "STREAMGEN_GRAPHS is FIRST-LAST")
	variants := map[uint64]variant{1 << 32: {graphWithEveryState(), true}, 2 << 32: {graphWithHostedChains(), true}}
	for seed := first; seed <= last; seed++ {
		variants[seed] = variant{randomGraph(seed), seed%4 != 1}
	}
	for seed, v := range variants {
		t.Run(v.Name, func(t *testing.T) {
			g, d := v.graph, newDice(seed, 1)
			t.Log(render(t, "pipeline.yaml.tmpl", v))
			app := newClusterApp(t, v)
			in, script := randomInput(d, g, 400), behavior.Script{Seed: d.Uint64(), Timely: true, Apart: true}
			j := newJob(t, app.program, g, in, script)
			require.Zero(t, app.submit(j, d).Status)
			flinktest.JoinParts(t, filepath.Join(j.dir, "out"))
			j.checkOutput()

			script.FailOdds = uint64(1 + j.want.calls/pick[int64](d, 3, 10, 50))
			if j = newJob(t, app.program, g, in, script); j.want.faults != nil {
				_, local := j.run(setting{v.Chaining, 2, 0}, "-apart")
				result := app.submit(j, d)
				require.Equal(t, 1, result.Status)
				_, message, _ := strings.Cut(result.Stderr, "\n") // after the job's address
				require.Equal(t, local, message)
				require.Empty(t, j.list("out"))
			}
		})
	}
}

// A clusterApp is a program of one pipeline, since a worker is not told which to run.
type clusterApp struct {
	variant
	dir, program string
}

func newClusterApp(t *testing.T, v variant) clusterApp {
	module := testapp.New(t)
	module.Write(v.Package()+"/operators.go", render(t, "operators.go.tmpl", v))
	module.Generate(v.Package(), render(t, "pipeline.yaml.tmpl", v))
	main := render(t, "main.go.tmpl", map[string]any{"Module": testapp.Path, "Packages": []string{v.Package()}})
	module.Write("main.go", strings.Replace(main, `"`+v.Package()+`":`, `"": `+v.Package()+`.NewPipeline, "`+v.Package()+`":`, 1))
	return clusterApp{v, module.Dir, module.Build(".")}
}

func (a clusterApp) submit(j *job, d dice) flinktest.Result {
	return flinktest.Start(j.t).Submit(j.t, a.dir, slices.Concat([]string{a.Package(), "--main", ".", "--dir", j.dir, "--"}, j.flags, []string{
		"-apart", "-quiet", "-rejects=out/rejects.jsonl", fmt.Sprint("-parallelism=", pick(d, 2, 3)), fmt.Sprint("-block-size=", pick(d, 300, 2000, 0)),
		"-checkpoint-interval=300ms",
	})...).Wait()
}
