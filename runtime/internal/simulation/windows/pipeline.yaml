name: windows
package: windows

records:
  Row: {id: int64, key: int64, note: string, at: timestamp}
  Tally: {members: string}
  Total: {key: int64, start: timestamp, end: timestamp, late: bool, members: string}

sources:
  in: {record: Row, path: "in/*.csv", follow: true, event_time: {field: at, max_delay: 5s}}

operators:
  tumbling: &total {kind: aggregate, from: in, key_by: key, accumulator: Tally, emits: Total, window: {size: 30s}}
  sliding: {<<: *total, window: {size: 30s, slide: 15s}}
  session: {<<: *total, window: {gap: 20s}}

sinks:
  rows: {from: in, path: out/rows.csv}
  tumbled: {from: tumbling, path: out/tumbled.csv}
  slid: {from: sliding, path: out/slid.csv}
  sessions: {from: session, path: out/sessions.csv}
