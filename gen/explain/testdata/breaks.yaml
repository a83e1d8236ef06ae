name: breaks
records:
  Event: {id: int64}
sources:
  events: {record: Event, path: "-"}
  export: {record: Event, custom: bounded}
operators:
  joined: {kind: filter, from: events}
  head: {kind: filter, from: joined, chain: head}
  alone: {kind: filter, from: head, chain: never}
  after: {kind: filter, from: alone}
  spread: {kind: filter, from: after, partition: rebalance}
  heavy: {kind: filter, from: spread, slot_group: heavy}
sinks:
  out: {from: heavy, custom: true, parallelism: 1}
  copy: {from: export, path: copy.csv}
