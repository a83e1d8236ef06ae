name: state
package: state

records:
  Event: {key: int64, action: string, at: {type: timestamp, format: unix_ms}}
  Text: {id: string, note: "string?", padding: string}
  Short: {id: string, note: "string?"}
  Price: {amount: decimal, at: "timestamp?", day: date}
  Count: {count: int64}

sources:
  rules: {record: Short, path: rules.csv}
  table: {record: Text, path: table.csv}
  texts: {record: Text, path: texts.csv}
  prices: {record: Price, path: prices.csv}
  numbers: {record: Count, path: numbers.csv}
  events: {record: Event, path: events.csv, event_time: {field: at}}

operators:
  actor:
    kind: process
    from: events
    key_by: key
    timers: true
    state:
      value: int64
      list: list[int64]
      entries: map[int64]int64
      brief: {type: int64, ttl: 1s}
    broadcast: {from: rules, state: {rules: "map[string]Short"}}
    side_outputs: {windowed: Event}
    emits: Event
  sessions: {kind: aggregate, from: actor.windowed, key_by: key, accumulator: Count, window: {gap: 1s}, emits: Event}

  shorten: {kind: map, from: table, emits: Short}
  hoarder:
    kind: process
    from: texts
    key_by: id
    on_end: true
    state:
      value: Short
      list: list[string?]
      replaced: list[Short]
      entries: map[Short]string
      lists: map[string]list[string]
    lookups: {table: {from: shorten, key: [id, note]}}
    broadcast: {from: shorten, state: {shared: "map[string]list[Short]"}}
    side_outputs: {seen: Short}
    emits: Short
  latest: {kind: aggregate, from: hoarder.seen, key_by: [id, note], accumulator: Short, emits: Short}

  distinct: {kind: process, from: prices, key_by: [amount, at, day], state: {amounts: "map[decimal]Price", times: "map[timestamp?]bool"}, emits: Count}

  doubler: {kind: process, from: numbers, emits: Count}
  chained: {kind: map, from: doubler, emits: Count}
  restless: {kind: process, from: chained, key_by: count, timers: true, state: {seen: bool}, on_end: true, emits: Count}

sinks:
  doubled: {from: restless, path: doubled.csv}
  rejoined: {from: [restless, chained], custom: true}
  acted: {from: [actor, sessions], path: acted.csv}
  hoarded: {from: [hoarder, latest], path: hoarded.csv}
  counts: {from: distinct, path: counts.csv}
