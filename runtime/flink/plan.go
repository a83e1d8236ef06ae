package flink

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/internal/config"
	"github.com/streamgen-dev/streamgen/runtime/internal/environ"
	"github.com/streamgen-dev/streamgen/runtime/internal/job"
	"github.com/streamgen-dev/streamgen/runtime/internal/parts"
	"github.com/streamgen-dev/streamgen/runtime/state"
)

// A Plan is the job graph. The bridge reads its JSON as Plan.java.
type Plan struct {
	Name     string   `json:"name"`
	Vertices []Vertex `json:"vertices"` // in topological order
	Links    []Link   `json:"links"`

	// These depend on the program's flags.
	Window           int    `json:"window"` // how many tickets may be on their way
	CheckpointMillis int64  `json:"checkpointMillis"`
	CheckpointDir    string `json:"checkpointDir"`
}

// A Duty is what a vertex is for.
type Duty string

// The duties.
const (
	Tickets Duty = "TICKETS"
	Chain   Duty = "CHAIN"
	Keyed   Duty = "KEYED"
	Merge   Duty = "MERGE" // orders what the subtasks of a Keyed vertex emit
	Commit  Duty = "COMMIT"
)

// A Vertex is some nodes that one process runs.
type Vertex struct {
	Name      string `json:"name"`
	UID       string `json:"uid"`
	Duty      Duty   `json:"duty"`
	SlotGroup string `json:"slotGroup"`
	// Stateful says that it has keyed or broadcast state, so that each subtask sees every ticket.
	// In any other vertex a ticket visits one subtask, its home.
	Stateful bool     `json:"stateful"`
	Nodes    []string `json:"-"`
	SizedBy  string   `json:"-"` // the node whose parallelism it has; empty for 1

	Parallelism int `json:"parallelism"`
}

func (v *Vertex) home(ticket int64) int { return int(ticket % int64(v.Parallelism)) }

// A Route says which subtasks get a message.
type Route string

// The routes.
const (
	Home      Route = "HOME"
	Share     Route = "SHARE" // each gets the rows of its keys
	Broadcast Route = "BROADCAST"
)

// A Link is an edge between vertices. Each ticket crosses it, with records or without.
type Link struct {
	From    int   `json:"from"`
	To      int   `json:"to"`
	Route   Route `json:"route"`
	FromAll bool  `json:"fromAll"` // every subtask sends, and not only the ticket's home

	// Node gets the records, if there are any: a source as one of its outputs, another node as a stream of an input.
	Node          string `json:"-"`
	Input, Stream int    `json:"-"`
}

func (p *Plan) slotGroups() int {
	groups := map[string]bool{}
	for _, v := range p.Vertices {
		groups[v.SlotGroup] = true
	}
	return len(groups)
}

func (p *Plan) complete(j *job.Job) {
	p.CheckpointMillis, p.CheckpointDir = j.Options.CheckpointInterval.Milliseconds(), j.Options.CheckpointDir
	for i := range p.Vertices {
		v := &p.Vertices[i]
		v.Parallelism = 1
		if v.SizedBy != "" {
			v.Parallelism = j.Find(v.SizedBy).Parallelism
		}
		p.Window += 4 * v.Parallelism // enough to keep a few waiting at each subtask
	}
}

// refusals lists what would not keep its meaning on a cluster.
func (p *Plan) refusals(j *job.Job) (errs []error) {
	for _, s := range j.Reader.Sources {
		if why := strings.ReplaceAll(s.Traits.Unshared, "NAME", s.Node.Name); why != "" {
			errs = append(errs, s.Node.Blame(fmt.Errorf("%s; a cluster reads only bounded files that its workers share", why)))
		}
	}
	for _, s := range j.Sinks {
		why := strings.ReplaceAll(s.Unshared, " with -sink NAME=PATH", " with -sink "+s.Node.Name+"=PATH")
		if s.Node.UID == job.RejectsUID {
			why = strings.ReplaceAll(s.Unshared, " with -sink NAME=PATH", "")
		}
		if why != "" {
			errs = append(errs, s.Node.Blame(errors.New(why)))
		} else if err := parts.New(s.File, "").Check(); err != nil {
			errs = append(errs, s.Node.Blame(err))
		}
	}
	for _, v := range p.Vertices {
		if v.Duty == Keyed && v.Parallelism > state.KeyGroups {
			errs = append(errs, j.Find(v.SizedBy).Blame(fmt.Errorf("its parallelism is %d, but a cluster divides keys among at most %d subtasks", v.Parallelism, state.KeyGroups)))
		}
	}
	if j.Options.MetricsAddr != "" {
		errs = append(errs, config.Usagef("-metrics-addr does not work on a cluster; use Flink's web UI and metric reporters"))
	}
	if len(j.Taps) > 0 {
		errs = append(errs, config.Usagef("%s does not work on a cluster; run the program on one machine, where each node emits the same records", j.Spelling.Tap()))
	}
	if p.CheckpointMillis < 10 {
		errs = append(errs, config.Usagef("the checkpoint interval is %v, but Flink needs at least 10ms", j.Options.CheckpointInterval))
	}
	return errs
}

// pathVariables returns the ${VAR}s of the job's paths. Workers get these values in place of their
// TaskManager's, so that they read and write the files that a local run would.
func pathVariables(j *job.Job) map[string]string {
	var paths []string
	for _, s := range j.Reader.Sources {
		paths = append(paths, s.Traits.Paths...)
	}
	for _, s := range j.Sinks {
		paths = append(paths, s.Path)
	}
	values := map[string]string{}
	for _, path := range paths {
		for _, name := range environ.Names(path) {
			values[name] = os.Getenv(name)
		}
	}
	return values
}
