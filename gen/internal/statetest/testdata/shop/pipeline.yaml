name: shop
package: shop

enums:
  Status: [new, paid]

records:
  Order: {id: int64, user: string, at: {type: timestamp, format: unix}}
  Rule: {user: string, limit: int64}
  Item:
    sku: {type: string, column: product.sku}
    sold: {type: date, format: "02.01.2006"}
    size: {type: int32, column: product.size}
    shelf: {type: int32, column: No.}
  Line:
    id: {type: int64, column: Order No}
    user: string
    at: {type: timestamp, format: unix_ms}
    seen: timestamp?
    ratio: float64
    price: decimal
    status: Status
    gift: bool
    items: list[Item]
    counts: map[int32]int64
    tags: list[string]
    signature: bytes
  Sum: {count: int64}

sources:
  rules: {record: Rule, custom: bounded}
  users: {record: Rule, path: users.csv}
  orders: {record: Order, path: orders.csv, event_time: {field: at}}

operators:
  # One chain, in which only the last stream is in a batch.
  keep: {kind: filter, from: orders}
  price: {kind: map, from: keep, emits: Line}
  check: {kind: filter, from: price}
  split: {kind: flat_map, from: check, emits: Line}
  with_price: {kind: map, from: split, emits: Line}

  watch:
    kind: process
    from: with_price
    key_by: user
    timers: true
    on_end: true
    state:
      last: {type: int64, ttl: 10s}
      ids: list[int64]
      by_tags: map[list[string]]int64
    broadcast: {from: rules, state: {limits: "map[string]int64"}}
    lookups: {users: {from: users, key: user}}
    side_outputs: {timers: Order}
    emits: Line
  after: {kind: map, from: watch.timers, emits: Order}
  last: {kind: filter, from: after}

  total: {kind: aggregate, from: watch, key_by: tags, accumulator: Sum, emits: Sum}
  slide: {kind: aggregate, from: last, key_by: user, accumulator: Sum, window: {size: 10s, slide: 5s}, emits: Sum}
  review:
    kind: process
    from: orders
    key_by: user
    state: {seen: bool}
    broadcast: {from: slide, state: {unused: "map[string]bool"}}
    lookups: {users: {from: users, key: user}}
    emits: Sum

sinks:
  lines: {from: watch, path: lines.jsonl}
  timed: {from: last, path: timed.jsonl}
  store: {from: [total, slide, review], custom: true}
