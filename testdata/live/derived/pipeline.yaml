name: derived
package: derived

records:
  Tick:
    at: {type: timestamp, format: unix}
    key: string
  Line: {text: string}

sources:
  ticks: {record: Tick, path: ticks.csv, event_time: {field: at}}
  clock: {record: Tick, path: clock.csv, follow: true, event_time: {field: at, idle_after: never}}

operators:
  kept: {kind: filter, from: ticks}
  noted: {kind: process, from: kept, emits: Tick}
  join:
    kind: process
    from: [ticks, clock]
    lookups:
      direct: {from: ticks, key: key}
      filtered: {from: kept, key: key}
      processed: {from: noted, key: key}
    emits: Line

sinks:
  out: {from: join, path: out.csv, header: false}
