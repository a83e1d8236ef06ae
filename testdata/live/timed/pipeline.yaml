name: timed
package: timed

records:
  Rule:
    at: {type: timestamp, format: unix}
    tag: string
  Event:
    at: {type: timestamp, format: unix}
  Tagged:
    at: {type: timestamp, format: unix}
    tag: string

sources:
  rules:
    record: Rule
    path: rules.csv
    header: false
    follow: true
    event_time: {field: at}
  steady:
    record: Event
    path: steady.csv*
    header: false
    follow: true
    event_time: {field: at}
  sparse:
    record: Event
    path: sparse.csv
    header: false
    follow: true
    event_time: {field: at, idle_after: 100ms}

operators:
  tagger:
    kind: process
    from: [steady, sparse]
    broadcast:
      from: rules
      state:
        tags: map[int32]string
    emits: Tagged

sinks:
  out: {from: tagger, path: "-", header: false}
  bad: {from: [steady.rejected, sparse.rejected], path: bad.jsonl}
