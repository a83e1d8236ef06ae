name: tables
package: tables

records:
  Event: {word: string}
  Row:
    key: string
    name: string
  Label: {of: string, text: string}
  Line: {text: string}

sources:
  plain: {record: Row, path: plain.csv}
  reloaded: {record: Row, path: reloaded.csv, reload: 1h}
  followed: {record: Row, path: "followed*.csv", follow: true}
  custom: {record: Row, custom: true}
  both: {record: Row, path: both.csv, follow: true}
  events: {record: Event, path: events.csv, header: false, follow: true}

operators:
  named: {kind: filter, from: followed}
  doubled: {kind: flat_map, from: named, emits: Row}
  labels: {kind: map, from: plain, emits: Label}
  keys: {kind: map, from: named, emits: Line}
  join:
    kind: process
    from: events
    key_by: word
    state: {count: int64}
    lookups:
      plain: {from: plain, key: key}
      labels: {from: labels, key: of}
      reloaded: {from: reloaded, key: key}
      followed: {from: doubled, key: key}
      custom: {from: custom, key: [key]}
    emits: Line
  count:
    kind: process
    from: events
    broadcast: {from: both, state: {rows: "map[string]bool"}}
    lookups:
      both: {from: both, key: key}
    emits: Line

sinks:
  sizes: {from: count, path: sizes.csv, header: false}
  out: {from: join, path: out.csv, header: false}
  seen: {from: keys, path: seen.csv, header: false}
