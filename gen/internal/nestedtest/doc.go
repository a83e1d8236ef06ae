// Package nestedtest takes random nested schemas through every codec and a checkpoint, and compares
// what comes out with what encoding/json and encoding/csv make of the same values. To search further:
//
//	go test ./gen/internal/nestedtest -seeds 100
package nestedtest
