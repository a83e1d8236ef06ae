package config

import (
	"io"
	"reflect"
	"slices"
)

// A Stream is a caller's reader or writer, for one node.
type Stream[S any] struct {
	Node   string
	Stream S
}

// Streams are those of one kind, in the order of their options.
type Streams[S any] []Stream[S]

// Of returns the stream of a node, if it has one.
func (all Streams[S]) Of(node string) (stream S, ok bool) {
	for _, s := range all {
		if s.Node == node {
			return s.Stream, true
		}
	}
	return stream, false
}

// Nodes returns the names of their nodes.
func (all Streams[S]) Nodes() (names []string) {
	for _, s := range all {
		names = append(names, s.Node)
	}
	return names
}

// Remove takes away the stream of a node.
func (all *Streams[S]) Remove(node string) {
	*all = slices.DeleteFunc(*all, func(s Stream[S]) bool { return s.Node == node })
}

// check refuses what has no one meaning. option gives streams to nodes of a kind, and rival gives them paths.
func (all Streams[S]) check(kind, option, rival string, hasPath func(node string) bool) error {
	for i, s := range all {
		value := reflect.ValueOf(s.Stream)
		switch {
		case !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil():
			return Usagef("%s %s: %s was given nil", kind, s.Node, option)
		case hasPath(s.Node):
			return Usagef("%s %s is named by both %s and %s; leave one out", kind, s.Node, option, rival)
		}
		for _, earlier := range all[:i] {
			switch {
			case earlier.Node == s.Node:
				return Usagef("%s %s is named twice by %s; leave one out", kind, s.Node, option)
			case value.Comparable() && value.Equal(reflect.ValueOf(earlier.Stream)) && value.Interface() != io.Discard:
				return Usagef("%ss %s and %s were given the same value by %s, so their bytes would mix; give each its own", kind, earlier.Node, s.Node, option)
			}
		}
	}
	return nil
}

func (o *Options) checkStreams() error {
	if err := o.Readers.check("source", "runtime.WithReader", "runtime.WithSource", func(node string) bool { return len(o.Sources[node]) > 0 }); err != nil {
		return err
	}
	return o.Writers.check("sink", "runtime.WithWriter", "runtime.WithSink", func(node string) bool {
		_, ok := o.Sinks[node]
		return ok
	})
}
