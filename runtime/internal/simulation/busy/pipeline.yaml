name: count # it is that pipeline with more nodes, and can take over its checkpoints
package: busy

records:
  Row: {id: int64, key: int64, note: string}
  Counted: {id: int64, key: int64, note: string, nth: int64}
  Part: {part: int64, version: int64}
  Copy: {id: int64, key: int64, copy: int64, version: int64, nth: int64}

sources:
  in: {record: Row, path: "in/*.csv", follow: true}
  table: {record: Part, path: table.csv, reload: 2s}

operators:
  count: {kind: process, from: in, key_by: key, state: {seen: int64}, emits: Counted}
  copier: {kind: process, from: in, broadcast: {from: table, state: {parts: "map[int64]list[int64]"}}, emits: Copy}
  echo: {kind: process, from: copier, key_by: key, timers: true, state: {waiting: "list[Copy]", seen: int64}, emits: Copy}
  pass: {kind: filter, from: echo} # keeps the stream of echo within its chain, unless that is tapped

sinks:
  rows: {from: count, path: out/rows.csv}
  copies: {from: pass, path: out/copies.csv}
