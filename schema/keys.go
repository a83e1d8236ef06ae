package schema

import "slices"

// The keys of each mapping and the choices of each option. A test holds pipeline.schema.json to them.
var (
	pipelineKeys     = []string{"name", "package", "parallelism", "chaining", "import", "enums", "records", "sources", "operators", "sinks"}
	pipelineOnlyKeys = []string{"name", "parallelism", "chaining", "sources", "operators", "sinks"} // which a model lacks
	fieldKeys        = []string{"type", "column", "format", "optional", "meta"}

	nodeKeys     = []string{"parallelism", "slot_group", "chain", "uid"}
	inputKeys    = []string{"from", "partition"}
	endpointKeys = []string{"path", "kafka", "custom", "format", "header", "delimiter", "decimal_mark"}

	sourceKeys = slices.Concat([]string{"record"}, endpointKeys,
		[]string{"encoding", "skip_rows", "skip_after_header", "skip_footer", "comment", "quote", "escape", "escape_unquoted"},
		[]string{"multiline", "trim", "timezone", "repeated_hour", "null_values", "follow", "reload", "event_time"}, nodeKeys)
	sinkKeys = slices.Concat(inputKeys, endpointKeys, []string{"spreadsheet"}, nodeKeys)

	// kindKeys are the keys that only some kinds of operator take.
	kindKeys     = []string{"emits", "key_by", "state", "timers", "on_end", "broadcast", "lookups", "side_outputs", "accumulator", "window"}
	operatorKeys = slices.Concat([]string{"kind"}, inputKeys, kindKeys, nodeKeys)
	keysOfKind   = map[Kind][]string{
		KindMap:       {"emits"},
		KindFlatMap:   {"emits", "side_outputs"},
		KindProcess:   {"emits", "key_by", "state", "timers", "on_end", "broadcast", "lookups", "side_outputs"},
		KindAggregate: {"emits", "key_by", "accumulator", "window"},
	}

	broadcastKeys = []string{"from", "state"}
	lookupKeys    = []string{"from", "key"}
	stateKeys     = []string{"type", "ttl"}
	windowKeys    = []string{"size", "slide", "gap", "offset", "timezone"}
	eventTimeKeys = []string{"field", "max_delay", "max_ahead", "late", "idle_after", "advance_when_idle"}

	kafkaSinkKeys   = []string{"brokers", "topic", "key", "tls", "sasl"}
	kafkaSourceKeys = slices.Concat(kafkaSinkKeys, []string{"group", "start", "tombstone"})
	tlsKeys         = []string{"ca", "cert", "key"}
	saslKeys        = []string{"mechanism", "username", "password"}

	scalars       = []string{"string", "bytes", "bool", "int32", "int64", "float64", "decimal", "date", "timestamp"}
	metas         = []string{"file", "line", "topic", "partition", "offset", "timestamp", "header"}
	operatorKinds = []string{"filter", "map", "flat_map", "process", "aggregate"}
	chainChoices  = []string{"always", "head", "never"}
	partitions    = []string{"forward", "rebalance"}
	sourceFormats = []string{"csv", "jsonl", "custom"}
	sinkFormats   = []string{"csv", "jsonl"}
	decimalMarks  = []string{".", ","}
	quotes        = []string{`"`, "none"}
	escapes       = []string{`\`}
	repeatedHours = []string{"first", "last", "by_order"}
	unixFormats   = []string{"unix", "unix_ms", "unix_us", "unix_ns"}
	lateChoices   = []string{"reject", "accept"}
	kafkaStarts   = []string{"earliest", "latest"}
	mechanisms    = []string{"plain", "scram-sha-256", "scram-sha-512"}
)
