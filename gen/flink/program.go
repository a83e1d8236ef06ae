package flink

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/streamgen-dev/streamgen/gen"
	"github.com/streamgen-dev/streamgen/gen/internal/emit"
	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

// A program is the user's, built to be a worker.
type program struct {
	worker string // for the cluster
	native string // for this machine; the same file if it can be
}

// buildProgram lays the worker's generated file over the package, so nothing is written there.
func buildProgram(ctx context.Context, o Options, scratch, arch string) (*program, error) {
	pipeline, err := schema.Load(o.Schema)
	if err != nil {
		return nil, err
	}
	if err := pipeline.CheckRuns(); err != nil {
		return nil, err
	}
	if pipeline.Package != "main" && o.Main == "" {
		return nil, fmt.Errorf("%s is package %s; name the folder of the program that runs it with --main DIR", o.Schema, pipeline.Package)
	}
	if _, err := gen.Generate(o.Schema, gen.Options{Check: true, LeaveModule: true}); err != nil {
		return nil, err
	}
	source, err := emit.FlinkWorker(plan.New(pipeline))
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(o.Schema))
	if err != nil {
		return nil, err
	}
	generated, overlayFile := filepath.Join(scratch, "worker.go"), filepath.Join(scratch, "overlay.json")
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(dir, "streamgen_flink_gen.go"): generated}})
	if err := errors.Join(err, os.WriteFile(generated, source, 0o600), os.WriteFile(overlayFile, overlay, 0o600)); err != nil {
		return nil, err
	}
	build := func(goos, goarch string) (string, error) {
		path := filepath.Join(scratch, goos+"-"+goarch+".exe")
		cmd := exec.CommandContext(ctx, "go", "build", "-overlay", overlayFile, "-ldflags", "-s -w", "-o", path, ".")
		cmd.Dir = cmp.Or(o.Main, dir)
		cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("cannot build the program for %s/%s, without cgo: %w\n%s", goos, goarch, err, output)
		}
		return path, nil
	}
	p := new(program)
	if p.worker, err = build("linux", arch); err != nil {
		return nil, err
	}
	if p.native = p.worker; runtime.GOOS != "linux" || runtime.GOARCH != arch {
		p.native, err = build(runtime.GOOS, runtime.GOARCH)
	}
	return p, err
}

// plan has the program check its arguments and lay out the job, since it alone knows its flags.
// That gives s its plan, and adds to its environment.
func (p *program) plan(ctx context.Context, s *submission, log io.Writer) error {
	path := p.native + ".plan"
	if err := p.run(ctx, s, log, "STREAMGEN_FLINK_TASK=plan", "STREAMGEN_FLINK_PLAN="+path); err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return errors.New("the program exited without running its pipeline, so nothing was submitted")
	}
	return json.Unmarshal(text, s)
}

// run runs the program on this machine, in the workers' directory if that is here too.
func (p *program) run(ctx context.Context, s *submission, log io.Writer, environment ...string) error {
	cmd := exec.CommandContext(ctx, p.native, s.Arguments...)
	if cmd.Dir = s.Dir; !isDir(s.Dir) {
		cmd.Dir = filepath.Dir(p.native)
	}
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, append(cmd.Environ(), environment...)
	for name, value := range s.Environment {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	err := cmd.Run()
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.Exited() {
		return &ExitError{exit.ExitCode()}
	}
	return err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
