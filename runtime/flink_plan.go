//go:build streamgen_flink

package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/internal/environ"
	"github.com/streamgen-dev/streamgen/runtime/internal/parts"
)

// keyGroups is how finely keys are divided. Savepoints depend on it, so it never changes.
const keyGroups = 128

// A flinkPlan is the job graph. The bridge reads its exported fields as Plan.java.
type flinkPlan struct {
	Name             string    `json:"name"`
	Vertices         []*vertex `json:"vertices"` // in topological order
	Links            []*link   `json:"links"`
	Window           int       `json:"window"` // how many tickets may be on their way
	CheckpointMillis int64     `json:"checkpointMillis"`
	CheckpointDir    string    `json:"checkpointDir"`
}

// A duty is what a vertex is for.
type duty string

const (
	issuesTickets duty = "TICKETS"
	runsChain     duty = "CHAIN"
	runsKeyed     duty = "KEYED"
	mergesKeyed   duty = "MERGE"
	commits       duty = "COMMIT"
)

type vertex struct {
	Name        string `json:"name"`
	UID         string `json:"uid"`
	Duty        duty   `json:"duty"`
	SlotGroup   string `json:"slotGroup"`
	Parallelism int    `json:"parallelism"`
	// Stateful says that it has keyed or broadcast state, so that each subtask sees every ticket.
	// In any other vertex a ticket visits one subtask, its home.
	Stateful bool `json:"stateful"`

	index  int
	source source
	chains []chainStage
	sinks  []sink
	keyed  keyedStage // for the two vertices of a keyed chain
}

func (v *vertex) home(ticket int64) int { return int(ticket % int64(v.Parallelism)) }

// A route says which subtasks get a message.
type route string

const (
	toHome  route = "HOME"
	toShare route = "SHARE" // each gets the rows of its keys
	toAll   route = "BROADCAST"
)

// A link is an edge between vertices. Each ticket crosses it, with records or without.
type link struct {
	From    int   `json:"from"`
	To      int   `json:"to"`
	Route   route `json:"route"`
	FromAll bool  `json:"fromAll"` // every subtask sends, and not only the ticket's home

	index        int
	stream, into carrier // nil if it carries no stream
}

// An inlet is an input of a node, with the streams that it reads.
type inlet struct {
	from      []stream
	into      stream
	broadcast bool
}

func (u *union[T]) inlet(broadcast bool) inlet {
	in := inlet{into: u.merged, broadcast: broadcast}
	for _, s := range u.streams {
		in.from = append(in.from, s)
	}
	return in
}

type inletOwner interface{ inlets() []inlet }

func (b *broadcastInput[C, B]) inlets() []inlet { return []inlet{b.from.inlet(true)} }

func (s *typedSink[T]) inlets() []inlet { return []inlet{s.from.inlet(false)} }

func (c *chainBase[In]) inlets() []inlet {
	inlets := []inlet{c.from.inlet(false)}
	for _, b := range c.Broadcasts {
		inlets = append(inlets, b.(inletOwner).inlets()...)
	}
	return inlets
}

func planFlinkJob(r *run) *flinkPlan {
	p := &flinkPlan{Name: r.name, CheckpointMillis: r.options.checkpointInterval.Milliseconds(), CheckpointDir: r.options.checkpointDir}
	groups := flinkSupport.SlotGroups
	// The parentheses keep these names apart from those of a schema.
	tickets := p.add(&vertex{Name: "(tickets)", UID: "(tickets)", Duty: issuesTickets, SlotGroup: groups[0], Parallelism: 1, Stateful: true})
	for _, s := range r.graph.sinks {
		if s.head().Name == rejectsNode {
			tickets.sinks = append(tickets.sinks, s)
		}
	}
	exits := map[int]*vertex{} // by chain, where its streams leave from
	for i, group := range groups {
		if flinkSupport.Hosts[i] == i+1 {
			exits[i+1] = p.addChain(r.graph, i+1, group, exits)
		}
	}
	chains := p.Vertices[1:]
	commit := p.add(&vertex{Name: "(commit)", UID: "(commit)", Duty: commits, SlotGroup: groups[len(groups)-1], Parallelism: 1, Stateful: true})
	for _, v := range chains {
		// A subtask that only takes a ticket's broadcast elements has no other way to report a failure.
		fromAll := v.Stateful && v.Duty == runsChain
		if fromAll || !slices.ContainsFunc(p.Links, func(l *link) bool { return l.From == v.index }) {
			p.link(v, commit, &link{Route: toHome, FromAll: fromAll})
		}
	}
	for _, v := range p.Vertices {
		p.Window += 4 * v.Parallelism // enough to keep a few waiting at each subtask
	}
	return p
}

func (p *flinkPlan) add(v *vertex) *vertex {
	v.index, p.Vertices = len(p.Vertices), append(p.Vertices, v)
	return v
}

func (p *flinkPlan) link(from, to *vertex, l *link) {
	l.From, l.To, l.index = from.index, to.index, len(p.Links)
	p.Links = append(p.Links, l)
}

// addChain adds the vertex of a chain and any that it hosts. If it is keyed it adds a second, in
// which its output is merged and written. It returns the last.
func (p *flinkPlan) addChain(g *Graph, number int, group string, exits map[int]*vertex) *vertex {
	within := func(n *Node) bool { return n.Chain > 0 && flinkSupport.Hosts[n.Chain-1] == number }
	first := func(chain int) *Node {
		return g.nodes[slices.IndexFunc(g.nodes, func(n *Node) bool { return n.Chain == chain })]
	}
	nodes := slices.DeleteFunc(slices.Clone(g.nodes), func(n *Node) bool { return !within(n) })
	head := first(number)
	v := p.add(&vertex{Name: chainName(nodes), UID: head.UID, Duty: runsChain, SlotGroup: group, Parallelism: head.Parallelism})
	var inlets []inlet
	for _, s := range g.sources {
		if n := s.common().node; within(n) {
			v.source = s
			v.sinks = slices.Clone(p.Vertices[0].sinks)
			p.link(p.Vertices[0], v, &link{Route: toHome, stream: n.outputs[0].(carrier), into: n.outputs[0].(carrier)})
		}
	}
	for _, c := range g.chains {
		if !within(c.head()) {
			continue
		}
		v.chains, v.Parallelism = append(v.chains, c), c.head().Parallelism
		if c.head() == first(c.head().Chain) {
			inlets = append(inlets, c.(inletOwner).inlets()...)
			v.keyed, _ = c.(keyedStage)
		}
	}
	for _, s := range g.sinks {
		if within(s.head()) {
			v.sinks = append(v.sinks, s)
		}
		if s.head() == head {
			inlets = s.(inletOwner).inlets()
		}
	}
	readers := map[stream]int{}
	for _, in := range inlets {
		for _, s := range in.from {
			readers[s] += len(in.from)
		}
	}
	for _, in := range inlets {
		route := toHome
		if in.broadcast {
			route, v.Stateful = toAll, true
		} else if v.keyed != nil {
			route, v.Stateful = toShare, true
		}
		for _, s := range in.from {
			if from := s.info().node; !within(from) {
				l := &link{Route: route, stream: s.(carrier), into: in.into.(carrier)}
				if readers[s] == 1 {
					l.into = l.stream // which spares it a sort
				}
				p.link(exits[from.Chain], v, l)
			}
		}
	}
	if v.keyed == nil {
		return v
	}
	sinks := slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return n.Kind != "sink" })
	merge := p.add(&vertex{
		Name: chainName(append([]*Node{{Name: "(merge " + head.Name + ")"}}, sinks...)), UID: "(merge) " + head.UID,
		Duty: mergesKeyed, SlotGroup: group, Parallelism: v.Parallelism, sinks: v.sinks, keyed: v.keyed,
	})
	v.Name = chainName(slices.DeleteFunc(nodes, func(n *Node) bool { return n.Kind == "sink" }))
	v.Duty, v.sinks = runsKeyed, nil
	p.link(v, merge, &link{Route: toHome, FromAll: true})
	return merge
}

func chainName(nodes []*Node) string {
	var names []string
	for _, n := range nodes {
		names = append(names, n.Name)
	}
	return strings.Join(names, " -> ")
}

// refusals lists what would not keep its meaning on a cluster.
func (p *flinkPlan) refusals(r *run) (errs []error) {
	for _, s := range r.graph.sources {
		if n, why := s.common().node, s.(fileSource).whyNotOnFlink(); why != "" {
			errs = append(errs, n.blame(fmt.Errorf("%s; a cluster reads only bounded files that its workers share", why)))
		}
	}
	for _, s := range r.graph.sinks {
		n := s.head()
		path, _ := s.(fileSink).destination()
		if why := s.(fileSink).unshared(); why != "" {
			errs = append(errs, n.blame(errors.New(why)))
		} else if err := parts.New(path, "").Check(); err != nil {
			errs = append(errs, n.blame(err))
		}
	}
	for _, v := range p.Vertices {
		if v.Duty == runsKeyed && v.Parallelism > keyGroups {
			errs = append(errs, v.chains[0].head().blame(fmt.Errorf("its parallelism is %d, but a cluster divides keys among at most %d subtasks", v.Parallelism, keyGroups)))
		}
	}
	if r.options.metricsAddr != "" {
		errs = append(errs, usagef("-metrics-addr does not work on a cluster; use Flink's web UI and metric reporters"))
	}
	if p.CheckpointMillis < 10 {
		errs = append(errs, usagef("the checkpoint interval is %v, but Flink needs at least 10ms", r.options.checkpointInterval))
	}
	return errs
}

func (s *typedSource[T]) whyNotOnFlink() string {
	return strings.ReplaceAll(s.traits.Unshared, "NAME", s.node.Name)
}

func (s *typedSource[T]) paths() []string { return s.traits.Paths }

// pathVariables returns the ${VAR}s of the run's paths. Workers get these values in place of their
// TaskManager's, so that they read and write the files that a local run would.
func pathVariables(r *run) map[string]string {
	var paths []string
	for _, s := range r.graph.sources {
		paths = append(paths, s.(fileSource).paths()...)
	}
	for _, s := range r.graph.sinks {
		paths = append(paths, cmp.Or(r.options.sinks[s.head().Name], s.(fileSink).declaredPath()))
	}
	values := map[string]string{}
	for _, path := range paths {
		for _, name := range environ.Names(path) {
			values[name] = os.Getenv(name)
		}
	}
	return values
}
