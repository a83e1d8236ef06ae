// Package custom connects the sources and sinks that users write to the runtime.
// Programs meet only [Emitter], under the name that is generated for their source.
package custom

import (
	"context"
	"fmt"

	"github.com/streamgen-dev/streamgen/runtime/internal/panics"
)

type opener interface{ Open(context.Context) error }

type closer interface{ Close() error }

// open makes the user's value, and calls its Open if it has one.
func open[U any](ctx context.Context, newUser func() (U, error)) (U, error) {
	user, err := newUser()
	if o, ok := any(user).(opener); ok && err == nil {
		err = call("Open", func() error { return o.Open(ctx) })
	}
	return user, err
}

func closeIfAble(user any) error {
	if c, ok := user.(closer); ok {
		return call("Close", c.Close)
	}
	return nil
}

// call runs a method of the user's, and names it in its error or panic.
func call(name string, method func() error) error {
	if err := panics.GuardApart(method); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
