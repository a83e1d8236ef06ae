name: windows
package: sliding

records:
  Event:
    at: {type: timestamp, format: unix}
  Tally: {events: int64}
  Total:
    start: {type: timestamp, format: unix}
    events: int64
    late: bool

sources:
  events:
    record: Event
    path: events*.csv
    header: false
    follow: true
    event_time: {field: at}

operators:
  count: {kind: aggregate, from: events, key_by: [], window: {size: 1m, slide: 1s}, accumulator: Tally, emits: Total}

sinks:
  out: {from: count, path: out.csv, header: false}
