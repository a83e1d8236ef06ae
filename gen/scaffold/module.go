package scaffold

import (
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/streamgen-dev/streamgen/gen"
	"github.com/streamgen-dev/streamgen/gen/internal/gomod"
	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
)

// goVersion is the go line of a new module. The go command raises it if streamgen needs more.
const goVersion = "1.26.0"

// A moduleSetup is a go.mod, edited in memory, that requires streamgen and has it as a tool.
type moduleSetup struct {
	*gomod.Module
	isNew    bool
	checkout string
	snapshot *snapshot // of the checkout, if the module is to have a copy
	notes    []string
}

// planModule edits existing, or if that is nil starts a module in dir.
func planModule(existing *gomod.Module, dir, name string, options Options) (*moduleSetup, error) {
	s := &moduleSetup{Module: existing, isNew: existing == nil}
	if s.isNew {
		s.Module = &gomod.Module{Dir: dir, File: new(modfile.File)}
		if err := errors.Join(s.File.AddModuleStmt(modulePath(name)), s.File.AddGoStmt(goVersion)); err != nil {
			return nil, err
		}
	}
	if err := s.File.AddTool(gomod.Tool); err != nil {
		return nil, err
	}
	if !s.IsStreamgen() && (!s.HasStreamgen() || options.namesCheckout()) {
		o, err := chooseOrigin(options)
		if err != nil {
			return nil, err
		}
		if err := s.require(o); err != nil {
			return nil, err
		}
	}
	for _, r := range s.File.Replace {
		if r.Old.Path == gotype.Module && filepath.IsAbs(r.New.Path) {
			s.notes = append(s.notes, fmt.Sprintf("go.mod points at %s, so only this machine can build the project; "+
				"before you share it, run beside go.mod: streamgen init --copy %[1]s", r.New.Path))
		}
	}
	return s, nil
}

// require makes the module get streamgen from o.
func (s *moduleSetup) require(o origin) (err error) {
	s.checkout = o.checkout
	version, replace := o.version, o.fork
	switch {
	case o.linked:
		replace.Path = o.checkout
		if rel, err := filepath.Rel(s.Dir, o.checkout); err == nil && filepath.IsLocal(rel) { // such as a git submodule
			replace.Path = "./" + filepath.ToSlash(rel)
		}
	case o.checkout != "":
		if err := checkReplaceable(filepath.Join(s.Dir, copyDir)); err != nil {
			return err
		}
		if s.snapshot, err = takeSnapshot(o.checkout); err != nil {
			return err
		}
		version, replace.Path = s.snapshot.version, "./"+copyDir
	}
	if err := s.File.AddRequire(gotype.Module, version); err != nil || replace.Path == "" {
		return err
	}
	return s.File.AddReplace(gotype.Module, "", replace.Path, replace.Version)
}

// modulePath is name, unless Go would refuse that or take it for a package of its own.
func modulePath(name string) string {
	std, err := build.Import(name, "", build.FindOnly)
	if module.CheckImportPath(name) != nil || (err == nil && std.Goroot) ||
		slices.Contains([]string{"all", "go", "main", "std", "tool", "toolchain", "work"}, name) {
		return "example.com/" + name + "-pipeline"
	}
	return name
}

// apply writes go.mod and any copy, and has the go command add what the tool imports, and
// what packages do, which are arguments of go list in dir.
func (s *moduleSetup) apply(dir string, packages ...[]string) ([]gen.Change, error) {
	s.File.Cleanup()
	text, err := s.File.Format()
	if err != nil {
		return nil, err
	}
	root := s.Dir
	if s.isNew {
		root = dir // as the user wrote it
	}
	changes := []gen.Change{changeTo(filepath.Join(root, "go.mod"))}
	if s.snapshot != nil {
		folder := filepath.Join(root, copyDir)
		changes = append(changes, changeTo(folder))
		if err := s.snapshot.write(folder); err != nil {
			return nil, err
		}
		s.notes = append(s.notes, copyDir+" is the copy of streamgen that the project builds with; commit it with the rest")
	}
	if err := os.WriteFile(filepath.Join(root, "go.mod"), text, 0o666); err != nil {
		return nil, err
	}
	// With the checkout's sums, a machine that has built streamgen needs no network.
	if sum := filepath.Join(s.Dir, "go.sum"); s.checkout != "" && !exists(sum) {
		sums, err := os.ReadFile(filepath.Join(s.checkout, "go.sum"))
		if err == nil {
			err = os.WriteFile(sum, sums, 0o666)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, args := range append([][]string{{gomod.Tool}}, packages...) {
		if err := gomod.Add(dir, args...); err != nil {
			return nil, fmt.Errorf("the files are written, but go.mod is incomplete; before you build, run: go mod tidy\n%w", err)
		}
	}
	if s.IsVendored() {
		s.notes = append(s.notes, "this module is vendored; before you build, run: go mod vendor")
	}
	if work, _ := gomod.Go(dir, nil, "env", "GOWORK"); s.isNew && strings.HasSuffix(work, ".work") {
		s.notes = append(s.notes, fmt.Sprintf("the new module is not in %s; before you build, run: go work use %s", work, dir))
	}
	return changes, nil
}

// changeTo describes a write to path that has yet to happen.
func changeTo(path string) gen.Change {
	if exists(path) {
		return gen.Change{Path: path, Action: gen.Updated}
	}
	return gen.Change{Path: path, Action: gen.Created}
}
