package engine

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/config"
	"github.com/streamgen-dev/streamgen/runtime/internal/panics"
)

// WithFactory returns the option that has factory make the user's values for a node. pipeline is the
// Identity of its Definition.
func WithFactory[Op any](pipeline any, node string, factory func() *Op) runtime.Option {
	f := config.Factory{Pipeline: pipeline, Type: reflect.TypeFor[Op]().String()}
	return func(o *config.Options) {
		f := f // an option may serve several runs
		if factory != nil {
			f.Make = checked(factory)
		}
		o.Factories[node] = f
	}
}

// checked wraps factory for one run.
func checked[Op any](factory func() *Op) func() (any, error) {
	made := map[*Op]bool{}
	return func() (any, error) {
		var op *Op
		err := panics.Guard(func() error {
			op = factory()
			return nil
		})
		switch {
		case err != nil:
			return nil, fmt.Errorf("its factory: %w", err)
		case op == nil:
			return nil, errors.New("its factory returned nil; to report an error, return it from Open")
		case made[op] && reflect.TypeFor[Op]().Size() > 0: // values of no size may all have one address
			return nil, fmt.Errorf("its factory returned the same %T twice, but instances run side by side; "+
				"return a new one each time, with what they share in a field", op)
		}
		made[op] = true
		return op, nil
	}
}

// Maker returns what makes a value of the user's type for n: the run's factory, or else new.
func Maker[Op any](n *Node) func() (*Op, error) {
	return func() (*Op, error) {
		if n.Factory == nil {
			return new(Op), nil
		}
		made, err := n.Factory()
		op, _ := made.(*Op)
		return op, err
	}
}
