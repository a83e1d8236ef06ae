package explain

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

func writeText(b *strings.Builder, p *plan.Plan) {
	fmt.Fprintf(b, "pipeline %s: %d nodes in %d chain", p.Pipeline.Name, len(p.Pipeline.Nodes), len(p.Chains))
	if len(p.Chains) > 1 {
		b.WriteString("s")
	}
	b.WriteString("\n")
	for i, chain := range p.Chains {
		fmt.Fprintf(b, "\n%s\n", chainTitle(p, i))
		writeChain(b, p, chain)
	}
	writeBreaks(b, p)
	writeReadOrder(b, p.Pipeline.ReadOrder)
	writeTypes(b, p.Pipeline)
}

func writeChain(b *strings.Builder, p *plan.Plan, chain *plan.Chain) {
	table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	defer table.Flush()
	for _, n := range chain.Nodes {
		name := n.Name
		if p.Chained(n) {
			name = n.Main().From[0].Name() + " -> " + name
		}
		fmt.Fprintf(table, "  %s\t%s\n", name, summary(n))
		for _, line := range details(n) {
			fmt.Fprintf(table, "  \t  %s\n", line)
		}
	}
}

func writeBreaks(b *strings.Builder, p *plan.Plan) {
	heading := "\nedges that are not chained\n"
	for _, e := range edges(p) {
		if e.Chained {
			continue
		}
		fmt.Fprintf(b, "%s  %s -> %s (%s)\n", heading, e.From.Name(), e.To.Name, e.Partition)
		heading = ""
		for _, reason := range e.Reasons {
			fmt.Fprintf(b, "    %s: %s\n", reason, why(p, e, reason))
		}
	}
}

func writeReadOrder(b *strings.Builder, sources []*schema.Node) {
	b.WriteString("\nread order\n")
	firstTimed := slices.IndexFunc(sources, func(n *schema.Node) bool { return n.Timed })
	if firstTimed < 0 {
		firstTimed = len(sources)
	}
	for i, n := range sources[:firstTimed] {
		note := ""
		if n.Live {
			note = ", and on as it changes"
		}
		fmt.Fprintf(b, "  %d. %s%s\n", i+1, n.Name, note)
	}
	switch timed := nodeNames(sources[firstTimed:]); len(timed) {
	case 0:
	case 1:
		fmt.Fprintf(b, "  %d. %s, by event time\n", firstTimed+1, timed[0])
	default:
		fmt.Fprintf(b, "  %d. %s, merged by event time, ties in that order\n", firstTimed+1, strings.Join(timed, ", "))
	}
}
