package runtime

import (
	"fmt"
	"log/slog"
	"maps"
	"net"
	goruntime "runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxParallelism            = 1024
	defaultCheckpointInterval = 10 * time.Second
)

// An Option changes how a pipeline runs. Each matches a flag of Main.
type Option func(*options)

type options struct {
	parallelism        int
	sources            map[string][]string
	sinks              map[string]string
	rejects            string
	checkpointDir      string
	checkpointInterval time.Duration
	dropState          []string
	metricsAddr        string
	blockSize          int
	log                *slog.Logger
	report             bool
	giveUp             func(error) // ends the process; nil unless the run is the whole program
	harness            *Harness
}

// WithParallelism sets the parallelism of the nodes that set none of their own.
func WithParallelism(n int) Option { return func(o *options) { o.parallelism = n } }

// WithSource has a source read a file or glob in place of what the schema says. "-" is standard
// input. Several for one source are read in turn.
func WithSource(name, path string) Option {
	return func(o *options) { o.sources[name] = append(o.sources[name], path) }
}

// WithSink has a sink write a file in place of what the schema says. "-" is standard output.
func WithSink(name, path string) Option { return func(o *options) { o.sinks[name] = path } }

// WithRejects writes bad records to a file as JSON Lines, instead of stopping at the first.
func WithRejects(path string) Option { return func(o *options) { o.rejects = path } }

// WithCheckpointDir keeps checkpoints in dir, and resumes from the newest there.
func WithCheckpointDir(dir string) Option { return func(o *options) { o.checkpointDir = dir } }

// WithCheckpointInterval sets the time between checkpoints.
func WithCheckpointInterval(d time.Duration) Option {
	return func(o *options) { o.checkpointInterval = d }
}

// WithDropState resumes without what the checkpoint holds for a uid, or for one state: "uid.state".
func WithDropState(uid string) Option {
	return func(o *options) { o.dropState = append(o.dropState, uid) }
}

// WithMetricsAddr serves metrics, a health check and a status page over HTTP at addr.
func WithMetricsAddr(addr string) Option { return func(o *options) { o.metricsAddr = addr } }

// WithBlockSize fixes the bytes of input in an epoch, which otherwise adapt. Results never depend on it.
func WithBlockSize(bytes int) Option { return func(o *options) { o.blockSize = bytes } }

// WithLogger sets where the run logs. The default is slog.Default.
func WithLogger(log *slog.Logger) Option { return func(o *options) { o.log = log } }

// A usageError is a wrong call, not a failed run.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func newOptions(parallelism int, opts []Option) (*options, error) {
	if parallelism == 0 {
		parallelism = min(goruntime.GOMAXPROCS(0), maxParallelism)
	}
	o := &options{
		parallelism: parallelism, checkpointInterval: defaultCheckpointInterval, log: slog.Default(),
		sources: map[string][]string{}, sinks: map[string]string{},
	}
	for _, opt := range opts {
		opt(o)
	}
	switch {
	case o.parallelism < 1 || o.parallelism > maxParallelism:
		return nil, usagef("parallelism is %d, but must be from 1 to %d", o.parallelism, maxParallelism)
	case o.checkpointInterval <= 0:
		return nil, usagef("the checkpoint interval is %v, but must be positive", o.checkpointInterval)
	case o.blockSize < 0 || o.blockSize > 1<<28:
		return nil, usagef("the block size is %d, but must be from 1 to %d", o.blockSize, 1<<28)
	case o.metricsAddr != "" && !isHostPort(o.metricsAddr):
		return nil, usagef("the metrics address is %q, but must be HOST:PORT, such as localhost:9464 or :9464", o.metricsAddr)
	}
	return o, nil
}

func (o *options) drops(name string) bool { return slices.Contains(o.dropState, name) }

func (o *options) dropsState(uid, state string) bool { return o.drops(uid) || o.drops(uid+"."+state) }

func isHostPort(addr string) bool {
	host, port, errSplit := net.SplitHostPort(addr)
	_, errPort := strconv.ParseUint(port, 10, 16)
	return errSplit == nil && errPort == nil && !strings.ContainsAny(host, "/ ")
}

// check makes sure that the options name nodes of g.
func (o *options) check(g *Graph) error {
	if err := checkNames(g, "source", slices.Sorted(maps.Keys(o.sources))); err != nil {
		return err
	}
	return checkNames(g, "sink", slices.Sorted(maps.Keys(o.sinks)))
}

func checkNames(g *Graph, kind string, names []string) error {
	var known []string
	for _, n := range g.nodes {
		if n.Kind == kind {
			known = append(known, n.Name)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return usagef("there is no %s %q; the %ss are %s", kind, name, kind, strings.Join(known, ", "))
		}
	}
	return nil
}
