package modeltest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The few graphs that run by default must still meet every feature when randomGraph changes.
func TestDefaultGraphsHaveEveryFeature(t *testing.T) {
	var operators []*node
	nestedKeys := map[string]bool{}
	for _, g := range graphsOf(t, defaultGraphs) {
		operators = append(operators, g.Operators...)
		for _, n := range g.Operators {
			nestedKeys[variant{graph: g}.Key(n.KeyBy)] = true
		}
	}
	for _, key := range []string{"a", "[b, a]", "ids", "who.b", "who"} {
		assert.True(t, nestedKeys[key], "no operator is keyed by %s", key)
	}
	hasLookup := func(n *node, timed bool) bool {
		return slices.ContainsFunc(n.Lookups, func(l lookup) bool { return l.From[0].node.Timed == timed })
	}
	below := func(n *node, test func(*node) bool) bool {
		return slices.ContainsFunc(operators, func(above *node) bool { return test(above) && above.feeds(n.From) })
	}
	hasTTL := func(n *node) bool { return n.States["value"]+n.States["list"]+n.States["map"] > 0 }
	hasTimers := func(n *node) bool { return n.Timers }
	diamond := func(n *node) bool {
		return len(n.From) > 1 && below(n, func(above *node) bool { return above.feeds(n.From[:1]) && above.feeds(n.From[1:]) })
	}
	for feature, has := range map[string]func(*node) bool{
		"a union":                  func(n *node) bool { return len(n.From) > 1 },
		"a diamond":                diamond,
		"a side output":            func(n *node) bool { return n.Side },
		"timers below timers":      func(n *node) bool { return n.Timers && below(n, hasTimers) },
		"a ttl among timers":       func(n *node) bool { return hasTTL(n) && n.Timers },
		"OnEnd with a ttl":         func(n *node) bool { return n.OnEnd && hasTTL(n) },
		"OnEnd below timers":       func(n *node) bool { return n.OnEnd && below(n, hasTimers) },
		"an untimed OnEnd":         func(n *node) bool { return n.OnEnd && !n.Timed },
		"an unkeyed broadcast":     func(n *node) bool { return n.Broadcast != nil && n.KeyBy == "" },
		"ForEachKey among timers":  func(n *node) bool { return n.Broadcast != nil && n.BroadcastIsTimed() && n.Timers && len(n.States) > 0 },
		"an untimed broadcast":     func(n *node) bool { return n.Broadcast != nil && !n.BroadcastIsTimed() },
		"a timed lookup":           func(n *node) bool { return hasLookup(n, true) },
		"an untimed lookup":        func(n *node) bool { return hasLookup(n, false) },
		"an aggregate of all time": func(n *node) bool { return n.Kind == "aggregate" && n.Size+n.Gap == 0 },
		"tumbling windows":         func(n *node) bool { return n.Size > 0 && n.Size == n.Slide },
		"sliding windows":          func(n *node) bool { return n.Size > n.Slide },
		"sessions":                 func(n *node) bool { return n.Gap > 0 },
	} {
		assert.True(t, slices.ContainsFunc(operators, has), "no graph has %s", feature)
	}
}
