// Package own has custom sources and a custom sink, which flags steer.
package own

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

var (
	last       = flag.Int64("last", 3, "the last number")
	then       = flag.String("then", "end", "what the source does after it: end, wait, fail or panic")
	openHangs  = flag.Bool("open-hangs", false, "the source never finishes opening")
	closeWaits = flag.Bool("close-waits", false, "the sink does not close until standard input does")
	sinkPanics = flag.Int64("sink-panics-at", 0, "the value that the sink cannot take")
	sinkFails  = flag.Bool("sink-fails-on-stop", false, "the sink's first write waits for SIGTERM, and then fails")
	sinkDelay  = flag.Duration("sink-delay", 0, "how long the sink takes over every 1000 records")

	emitted atomic.Int64
)

type Factors struct{}

// Run is slow to complete its table, so that numbers would overtake it if they could.
func (*Factors) Run(ctx context.Context, resume []byte, out *FactorsEmitter) error {
	if len(resume) == 0 {
		for _, value := range []int64{1, 10} {
			time.Sleep(20 * time.Millisecond)
			if err := out.Emit(Factor{Value: value}, []byte("sent")); err != nil {
				return err
			}
		}
	}
	out.CaughtUp()
	<-ctx.Done()
	return nil
}

type Numbers struct{}

func (*Numbers) Open(ctx context.Context) error {
	if err := say("source opened"); err != nil || !*openHangs {
		return err
	}
	<-ctx.Done()
	return ctx.Err()
}

func (*Numbers) Close() error { return say("source closed") }

func (*Numbers) Run(ctx context.Context, resume []byte, out *NumbersEmitter) error {
	n, _ := strconv.ParseInt(string(resume), 10, 64)
	for n++; n <= *last; n++ {
		resume = strconv.AppendInt(resume[:0], n, 10)
		if err := out.Emit(Number{Value: n}, resume); err != nil {
			return err
		}
		emitted.Add(1)
	}
	switch *then {
	case "wait":
		<-ctx.Done()
	case "fail":
		return fmt.Errorf("connection lost: %w", io.EOF)
	case "panic":
		panic("out of numbers")
	}
	return nil
}

type Scale struct{}

func (*Scale) ProcessElement(ctx *ScaleContext, n Number, out *ScaleCollector) error {
	factor, _ := ctx.Factors().Get(0)
	out.Collect(Number{Value: n.Value * factor.Value})
	return nil
}

// Printer shows nothing until it is flushed.
type Printer struct {
	pending          []int64
	written, backlog int64
}

func (p *Printer) Write(_ context.Context, n Number) error {
	if n.Value == *sinkPanics {
		panic("cannot take it")
	}
	if *sinkFails {
		stopped := make(chan os.Signal, 1)
		signal.Notify(stopped, syscall.SIGTERM)
		_ = say("sink waits")
		<-stopped
		time.Sleep(50 * time.Millisecond) // for the runtime to hear of it too
		return errors.New("the ledger does not balance")
	}
	if p.written++; p.written%1000 == 0 {
		time.Sleep(*sinkDelay)
	}
	p.backlog = max(p.backlog, emitted.Load()-p.written)
	if *sinkDelay == 0 {
		p.pending = append(p.pending, n.Value)
	}
	return nil
}

func (p *Printer) Flush(context.Context) error {
	w := bufio.NewWriter(os.Stdout)
	for _, value := range p.pending {
		fmt.Fprintln(w, value)
	}
	p.pending = p.pending[:0]
	return w.Flush()
}

func (p *Printer) Close() error {
	if *closeWaits {
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	return say(fmt.Sprintf("sink closed: written=%d backlog=%d", p.written, p.backlog))
}

func say(text string) error {
	_, err := fmt.Fprintln(os.Stderr, text)
	return err
}
