// Package example is the pipeline of the examples in package runtime.
package example

//go:generate go tool streamgen generate

// Large keeps the orders of 100 or more.
func Large(order Order) (bool, error) { return order.Cents >= 100_00, nil }
