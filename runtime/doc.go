// Package runtime has the names that the code around a generated pipeline uses.
//
// A program calls [Main], or [Pipeline.Run] with options, on what the generated NewPipeline returns,
// and may ask for the [Summary] of the run.
// Its process functions meet [Null] and [List] in records and state, [Timer] in OnTimer, and [Window]
// in an aggregate's Result.
//
// What generated code calls is in package engine, which programs do not use.
package runtime
