package runtime_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/example"
)

func ExampleMain() {
	// NewPipeline is generated. Options are defaults, which the program's flags override.
	runtime.Main(example.NewPipeline(), runtime.WithParallelism(4))
}

func ExamplePipeline_Run() {
	// This pipeline keeps the large orders.
	err := example.NewPipeline().Run(context.Background(),
		runtime.WithSource("orders", "testdata/orders.csv"),
		runtime.WithSink("out", "-"))
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// id,cents
	// 2,18000
	// 3,99900
}

func ExampleWithReader() {
	in := strings.NewReader("id,cents\n1,250\n2,18000\n")
	var summary runtime.Summary
	err := example.NewPipeline().Run(context.Background(),
		runtime.WithReader("orders", in), runtime.WithWriter("out", os.Stdout), runtime.WithSummary(&summary))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("kept", summary.Node("large").Out, "of", summary.Read)
	// Output:
	// id,cents
	// 2,18000
	// kept 1 of 2
}

func ExampleNull() {
	for _, coupon := range []runtime.Null[string]{runtime.Some("SPRING"), {}} {
		if coupon.Valid {
			fmt.Println("with", coupon.V)
		} else {
			fmt.Println("with none")
		}
	}
	// Output:
	// with SPRING
	// with none
}

func ExampleList() {
	var prices runtime.List[int64] // as a state's Get returns it for a key that has none
	total := int64(0)
	for price := range prices.All() {
		total += price
	}
	fmt.Println(prices.Len(), total)
	// Output: 0 0
}

func ExampleTimer() {
	// In OnTimer, a timer that repeats sets the next one until input has ended.
	onTimer := func(timer runtime.Timer) {
		if !timer.Final {
			fmt.Println("again at", timer.At.Add(time.Minute).Format(time.Kitchen), "in", timer.Domain)
		}
	}
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	onTimer(runtime.Timer{At: noon, Domain: runtime.EventTime})
	onTimer(runtime.Timer{At: noon.Add(time.Minute), Domain: runtime.EventTime, Final: true})
	// Output: again at 12:01PM in event time
}

func ExampleWindow() {
	start := time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	window := runtime.Window{Start: start, End: start.Add(time.Hour)} // as an aggregate's Result gets it
	fmt.Println(window.Start.Format(time.Kitchen), "until", window.End.Format(time.Kitchen), window.Late)
	// Output: 10:00AM until 11:00AM false
}
