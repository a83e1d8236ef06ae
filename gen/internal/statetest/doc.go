// Package statetest checks what a run promises beyond its results: the memory that it holds, what
// a record allocates, which keys are equal, that endless timers end, how it copes with slow
// code, and how it fails or is cancelled. The checks are the tests of the pipeline in testdata.
// That in testdata/shop has those of factories, taps, the text of failures, and what a harness shows.
package statetest
