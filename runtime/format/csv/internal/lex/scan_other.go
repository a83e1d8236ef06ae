//go:build !amd64 || purego

package lex

import "github.com/streamgen-dev/streamgen/runtime/format"

func indexVector([]byte, byte, []int32) (Scan, bool) { return Scan{}, false }

// CutVector finds no records without vectors.
func CutVector(string, byte) format.Extent { return format.Extent{} }
