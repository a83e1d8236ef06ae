package main

import (
	"cmp"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
)

func defineVersion(_ *flag.FlagSet, c console) func([]string) error {
	return func([]string) error {
		var built debug.Module
		if info, ok := debug.ReadBuildInfo(); ok {
			built = info.Main
		}
		_, err := fmt.Fprintf(c.out, "streamgen %s %s %s/%s\n", versionOf(built), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return err
	}
}

// versionOf names the code that was built, and where it came from if go.mod replaces the module.
func versionOf(m debug.Module) string {
	version := cmp.Or(m.Version, "(devel)")
	switch {
	case m.Replace == nil:
		return version
	case m.Replace.Version == "", m.Replace.Version == "(devel)":
		return version + " from " + m.Replace.Path
	}
	return m.Replace.Version + " from " + m.Replace.Path
}
