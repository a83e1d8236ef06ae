package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

func TestStages(t *testing.T) {
	pipeline, err := schema.Parse("pipeline.yaml", []byte(`
name: p
records: {R: {id: int64}}
sources:
  in: {record: R, path: in.csv}
  table: {record: R, path: table.csv}
operators:
  head: {kind: filter, from: in}
  first: {kind: filter, from: head}
  last: {kind: map, from: head, emits: R}
  join: {kind: process, from: last, broadcast: {from: table}, lookups: {l: {from: table, key: id}}, emits: R}
  collected: {kind: filter, from: join}
sinks:
  out: {from: [first, collected], path: out.csv}
`))
	require.NoError(t, err)
	p := plan.New(pipeline)

	var inLine []map[string]bool
	for _, s := range p.Stages {
		operators := map[string]bool{}
		for _, op := range s.Operators {
			operators[op.Name] = op.InLine
		}
		inLine = append(inLine, operators)
	}
	assert.Equal(t, []map[string]bool{{"head": true, "first": false, "last": true}, {"join": true, "collected": false}}, inLine)

	var roles []schema.Role
	for _, e := range p.Inputs(p.Stages[1].Head().Node) {
		roles = append(roles, e.Input.Role)
	}
	assert.Equal(t, []schema.Role{schema.RoleLookup, schema.RoleBroadcast, schema.RoleMain}, roles)
}
