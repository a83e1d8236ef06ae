// Package runtime runs the pipelines that streamgen generates.
//
// Programs use [Main] or [Pipeline.Run] with their options, and the types that process functions
// see: [Null], [List], [Timer] and [Window]. The rest of the exported API is for generated code,
// and may change with it.
//
// To follow a record from file to sink, read:
//
//	feeder.go     starts an epoch with the block of input that schedule.go picks
//	block.go      decodes it; watermark.go, clock.go and holdback.go put timed records in order
//	run.go        carries the epoch through the chains and sinks, on one worker
//	chain.go      runs an unkeyed chain; broadcast.go interleaves its broadcast elements
//	keyed.go      runs a keyed one; keys.go and timer.go hold its state, and reorder.go merges its output
//	overflow.go   passes that output on early when timers emit much
//	sink.go       encodes in parallel and writes in order
//	journal.go    makes a live run's epoch durable before its rows appear; replay.go runs it again
//	checkpoint.go saves the gap between two epochs
package runtime
