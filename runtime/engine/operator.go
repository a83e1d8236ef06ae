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
	node   *Node
	value  any
	opened bool
}

// NewOperator returns an instance of the user's type for n, which s opens and closes. It returns nil
// if the run leaves that operator out.
func NewOperator[Op any](s *Subtask, n *Node) *Op {
	op := new(Op)
	if factory := n.Graph.Operators; factory != nil {
		op, _ = factory(n).(*Op)
	}
	if op != nil {
		s.instances = append(s.instances, instance{node: n, value: op})
	}
	return op
}

// BroadcastOperator sets *op, unless another subtask has, to the instance that takes n's broadcast input.
func BroadcastOperator[Op any](s *Subtask, n *Node, op **Op) {
	if *op == nil {
		*op = NewOperator[Op](s, n)
	}
}

// WatchBroadcast arranges for the OnBroadcastChange of op, if it has one, to be called with view.
func WatchBroadcast[Op, View any](s *Subtask, op *Op, view View) {
	if watcher, ok := any(op).(interface{ OnBroadcastChange(View) error }); ok {
		s.onBroadcastChange = func() error { return watcher.OnBroadcastChange(view) }
	} else if _, ok := reflect.TypeOf(op).MethodByName("OnBroadcastChange"); ok {
		s.onBroadcastChange = func() error { return errWrongSignature }
	}
}

// An optional method may have been added since generate, which checks signatures, last ran.
var errWrongSignature = errors.New("the method has the wrong signature; go generate says what is expected")

func (i *instance) blame(method string, err error) error {
	return i.node.Blame(fmt.Errorf("%s: %w", method, err))
}

func (i *instance) open(ctx context.Context) error {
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
