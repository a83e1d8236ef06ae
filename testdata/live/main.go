// This program runs the pipeline that $PIPELINE names, so that the tests link only once.
package main

import (
	"os"

	"app/alarm"
	"app/echo"
	"app/minutes"
	"app/own"
	"app/piped"
	"app/sliding"
	"app/tally"
	"app/ticking"
	"app/timed"

	"github.com/streamgen-dev/streamgen/runtime"
)

func main() {
	runtime.Main(map[string]func() *runtime.Pipeline{
		"alarm":   alarm.NewPipeline,
		"echo":    echo.NewPipeline,
		"minutes": minutes.NewPipeline,
		"own":     own.NewPipeline,
		"piped":   piped.NewPipeline,
		"sliding": sliding.NewPipeline,
		"tally":   tally.NewPipeline,
		"ticking": ticking.NewPipeline,
		"timed":   timed.NewPipeline,
	}[os.Getenv("PIPELINE")]())
}
