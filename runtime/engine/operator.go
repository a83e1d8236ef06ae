package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/streamgen-dev/streamgen/runtime/internal/panics"
)

// An instance is a value of the user's type for an operator.
type instance struct {
	node *Node
	// fill makes the value and gives it to the chain. It returns nil if another subtask has done that.
	fill   func() (any, error)
	value  any
	opened bool
}

// AddOperator has s set *op to an instance of the user's type for n, and open and close that. Subtasks
// that share op, as they do for the broadcast side, get one between them.
func AddOperator[Op any](s *Subtask, n *Node, op **Op) {
	if n.Unused {
		return
	}
	s.instances = append(s.instances, instance{node: n, fill: func() (_ any, err error) {
		if *op != nil {
			return nil, nil
		}
		*op, err = Maker[Op](n)()
		return *op, err
	}})
}

// WatchBroadcast arranges for the OnBroadcastChange of *op, if it has one, to be called with view.
func WatchBroadcast[Op, View any](s *Subtask, op **Op, view View) {
	type watcher = interface{ OnBroadcastChange(View) error }
	if _, ok := any(*op).(watcher); ok {
		s.onBroadcastChange = func() error { return any(*op).(watcher).OnBroadcastChange(view) }
	} else if _, ok := reflect.TypeOf(*op).MethodByName("OnBroadcastChange"); ok {
		s.onBroadcastChange = func() error { return errWrongSignature }
	}
}

// An optional method may have been added since generate, which checks signatures, last ran.
var errWrongSignature = errors.New("the method has the wrong signature; go generate says what is expected")

func (i *instance) blame(method string, err error) error {
	return i.node.Blame(fmt.Errorf("%s: %w", method, err))
}

func (i *instance) make() (err error) {
	i.value, err = i.fill()
	return i.node.Blame(err)
}

func (i *instance) open(ctx context.Context) error {
	if i.value == nil {
		return nil
	}
	opener, opens := i.value.(interface{ Open(context.Context) error })
	if _, named := reflect.TypeOf(i.value).MethodByName("Open"); named && !opens {
		return i.blame("Open", errWrongSignature)
	}
	_, closes := i.value.(interface{ Close() error })
	if _, named := reflect.TypeOf(i.value).MethodByName("Close"); named && !closes {
		return i.blame("Close", errWrongSignature)
	}
	if opens {
		if err := panics.Guard(func() error { return opener.Open(ctx) }); err != nil {
			return i.blame("Open", err)
		}
	}
	i.opened = true
	return nil
}

func (i *instance) close() error {
	closer, closes := i.value.(interface{ Close() error })
	if !closes || !i.opened {
		return nil
	}
	i.opened = false
	if err := panics.Guard(closer.Close); err != nil {
		return i.blame("Close", err)
	}
	return nil
}
