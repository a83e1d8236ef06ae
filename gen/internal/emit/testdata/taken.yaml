# A pipeline with every kind of helper, and records whose names a state's type might have had.
name: taken
records:
  Order: {id: int64, shop: string, note: "string?", at: timestamp}
  DetectorRecent: {id: int64}
  DetectorRecentState: {id: int64}
  DetectorRulesView: {id: int64}
sources:
  orders: {record: Order, path: orders.csv, event_time: {field: at}}
  rules: {record: Order, path: rules.jsonl, follow: true}
operators:
  paid: {kind: filter, from: orders}
  split: {kind: flat_map, from: paid, emits: Order}
  detector:
    kind: process
    from: split
    key_by: [shop, note]
    state: {recent: {type: "list[Order]", ttl: 1h}, seen: "map[int32]list[DetectorRecent]"}
    broadcast: {from: rules, state: {rules: "map[string]Order"}}
    emits: Order
sinks:
  table: {from: detector, path: out.csv}
  log: {from: detector, path: out.jsonl}
