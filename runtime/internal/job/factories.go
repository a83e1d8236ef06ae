package job

import (
	"maps"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/internal/config"
)

// setFactories gives the nodes those of the options, which must be meant for the pipeline of that identity.
func (j *Job) setFactories(identity any) error {
	for _, name := range slices.Sorted(maps.Keys(j.Options.Factories)) {
		switch f := j.Options.Factories[name]; {
		case f.Pipeline != identity:
			return config.Usagef("pipeline %s was given the factory of %s, which is an option of another pipeline", j.Name, f.Type)
		case f.Make == nil:
			return config.Usagef("the factory of %s is nil; pass a function, or leave the option out", f.Type)
		default:
			j.Find(name).Factory = f.Make
		}
	}
	return nil
}
