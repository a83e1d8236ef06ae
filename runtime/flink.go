//go:build streamgen_flink

// The flink files make a program the worker of a Flink job. Only "streamgen flink submit" builds them.
//
// A local run carries each epoch through every chain. On a cluster an epoch is a numbered ticket,
// each chain is a Flink vertex, and each subtask is a process that runs one chain of the same graph:
//
//	flink_plan.go    turns the graph into vertices and edges, for the Java bridge to build
//	flink_tickets.go runs the feeder and the clock, and issues the tickets
//	flink_message.go is what travels along an edge: a ticket, and records with their positions
//	flink_worker.go  answers the bridge; flink_chain.go runs a ticket through a chain and its sinks
//	flink_keyed.go   shares rows out by key, and merges what the subtasks emit
//	flink_output.go  writes a part of each sink for each ticket
//	flink_commit.go  sees every ticket last, reports the earliest failure and publishes the output
//	flink_state.go   hands the sections of a checkpoint to Flink

package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// FlinkSupport is what a worker needs to know of a pipeline beyond its Graph.
type FlinkSupport struct {
	SlotGroups []string // of each chain
	Hosts      []int    // for each chain, the number of that in whose vertex it runs
	Records    []FlinkCodec
	Keys       map[string]any // for each keyed node, a func(*In) K
}

// A FlinkCodec carries records of one type between workers.
type FlinkCodec struct {
	of    reflect.Type
	codec any
}

type recordCodec[T any] struct {
	put func(*wire.Writer, *T)
	get func(*wire.Reader, *T)
}

// FlinkRecord returns the codec of T.
func FlinkRecord[T any](put func(*wire.Writer, *T), get func(*wire.Reader, *T)) FlinkCodec {
	return FlinkCodec{reflect.TypeFor[T](), recordCodec[T]{put, get}}
}

var flinkSupport FlinkSupport

// RunOnFlink makes a run of the named pipeline do what the environment asks of it, and then exit.
func RunOnFlink(name string, support FlinkSupport) {
	flinkSupport = support
	takeOver = func(ctx context.Context, p *Pipeline, opts []Option) {
		if p.name != name {
			exit(fmt.Errorf("pipeline %s was submitted, but the program runs %s", name, p.name))
		}
		if err := serveFlink(ctx, p, opts); err != nil {
			exit(err)
		}
		os.Exit(0)
	}
}

func flinkSetting(name string) string { return os.Getenv("STREAMGEN_FLINK_" + name) }

func flinkNumber(name string) int {
	n, _ := strconv.Atoi(flinkSetting(name)) // the bridge wrote it
	return n
}

func serveFlink(ctx context.Context, p *Pipeline, opts []Option) error {
	groups := map[string]bool{}
	for _, group := range flinkSupport.SlotGroups {
		groups[group] = true
	}
	r, err := p.prepare(cmp.Or(p.parallelism, min(max(flinkNumber("SLOTS")/len(groups), 1), keyGroups)), opts)
	if err != nil {
		return err
	}
	plan := planFlinkJob(r)
	switch flinkSetting("TASK") {
	case "plan":
		if err := errors.Join(plan.refusals(r)...); err != nil {
			return err
		}
		text, err := json.Marshal(struct {
			Plan        *flinkPlan        `json:"plan"`
			Environment map[string]string `json:"environment"`
		}{plan, pathVariables(r)})
		if err != nil {
			return err
		}
		return os.WriteFile(flinkSetting("PLAN"), text, 0o600)
	case "work":
		return work(ctx, r, plan)
	case "discard":
		var errs []error
		for _, out := range outputsOf(r.graph.sinks, flinkSetting("SUBMISSION")) {
			errs = append(errs, out.Discard())
		}
		return errors.Join(errs...)
	default:
		return usagef("this program was built for a Flink cluster; run it with: streamgen flink submit")
	}
}
