# The operator is examples/patterns/matcher.go. Here a pattern is named by a number, and nothing expires.
name: patterns

records:
  Pattern:
    name: {type: int64, column: id}
    first: string
    second: string
  Action:
    user_id: int64
    action: string
    at: timestamp
  Match:
    user_id: int64
    pattern: {type: int64, column: pattern_id}
    at: timestamp

sources:
  patterns:
    record: Pattern
    path: patterns.csv
  actions:
    record: Action
    path: actions.csv

operators:
  matcher:
    kind: process
    from: actions
    key_by: user_id
    state:
      previous: string
    broadcast:
      from: patterns
      state:
        patterns: map[int64]Pattern
    emits: Match

sinks:
  out:
    from: matcher
    path: out.csv
