// Package csv reads and writes CSV for generated pipelines. docs/csv.md says what it accepts.
//
// Reading has three stages. A scanner indexes the separators of a few kilobytes of text at a time.
// The decoder checks each row's shape against that index. Generated code then asks a [Batch] for
// one column after another, so each type is parsed in a loop of its own, the order of columns is
// free, and a column that no field reads costs only its separator.
//
// The loops parse the clean spelling of a value and nothing else. They set other cells aside for
// package cell, which knows every spelling and words every error.
package csv
