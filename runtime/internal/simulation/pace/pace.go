// Package pace lets the simulation slow down the user code of its pipelines.
package pace

import (
	"sync/atomic"
	"time"
)

var delay atomic.Int64

// Set makes each later Work take d.
func Set(d time.Duration) { delay.Store(int64(d)) }

// Work stands for what a call of user code does.
func Work() { time.Sleep(time.Duration(delay.Load())) }
