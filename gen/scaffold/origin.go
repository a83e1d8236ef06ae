package scaffold

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/module"

	"github.com/streamgen-dev/streamgen/gen/internal/gomod"
	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
)

// unversioned is the version that by convention a replaced module is required at.
const unversioned = "v0.0.0-00010101000000-000000000000"

// An origin is where a module gets streamgen from: a version that can be fetched, or a checkout.
type origin struct {
	version string
	fork    module.Version // what is fetched in streamgen's place, if anything

	checkout string // an absolute path
	linked   bool   // the module builds against the checkout itself, and not a copy
}

// chooseOrigin returns the checkout that options name, or else the streamgen that is running.
func chooseOrigin(options Options) (origin, error) {
	switch {
	case options.Replace != "":
		o, err := checkoutOrigin(options.Replace)
		o.linked = true
		return o, err
	case options.Copy != "":
		return checkoutOrigin(options.Copy)
	}
	info, _ := debug.ReadBuildInfo()
	return originOf(info, sourceDir())
}

// originOf returns the streamgen that the running program was built from.
func originOf(info *debug.BuildInfo, sourceDir string) (origin, error) {
	if info != nil && info.Main.Path == gotype.Module {
		// Only a fetched module has a checksum. A clone has a version too, but no server need know it.
		switch main := info.Main; {
		case main.Replace != nil && main.Replace.Sum != "":
			return origin{version: main.Version, fork: module.Version{Path: main.Replace.Path, Version: main.Replace.Version}}, nil
		case main.Replace == nil && main.Sum != "":
			return origin{version: main.Version}, nil
		}
	}
	if o, err := checkoutOrigin(sourceDir); err == nil && filepath.IsAbs(sourceDir) {
		return o, nil
	}
	return origin{}, errors.New("this streamgen was built from a clone that it cannot find; name the clone's folder with: --copy CHECKOUT")
}

// sourceDir is the root of the tree that this file was compiled in. Under -trimpath it is no folder.
func sourceDir() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

func checkoutOrigin(dir string) (origin, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return origin{}, err
	}
	if m, err := gomod.Read(abs); err != nil || !m.IsStreamgen() {
		return origin{}, fmt.Errorf("%s is not a checkout of streamgen: it has no go.mod for %s", dir, gotype.Module)
	}
	return origin{version: unversioned, checkout: abs}, nil
}
