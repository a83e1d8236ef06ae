name: cdc

enums:
  Op: {create: c, update: u, delete: d, snapshot: r}

records:
  Item:
    sku: string
    quantity: int32
  Bundle:
    id: int64
    name: string
    items: list[Item]
  Change: # as Debezium writes it with schemas.enable=false
    op: Op
    before: Bundle?
    after: Bundle?
    at: {type: timestamp, column: source.ts_ms, format: unix_ms}
  Address:
    city: string
    country: string
  Order:
    id: int64
    bundle_id: int64
    count: int32
    ship_to: Address
    placed: timestamp
    line: {type: int64, meta: line}
  Shipment:
    order_id: int64
    ship_to: Address
    items: list[Item]
  Problem:
    place: string
    reason: string

sources:
  changes:
    record: Change
    path: changes.jsonl
    event_time: {field: at}
  orders:
    record: Order
    path: orders.jsonl
    event_time: {field: placed}

operators:
  pack:
    kind: process
    from: orders
    broadcast:
      from: changes
      state:
        bundles: map[int64]Bundle
    emits: Shipment
    side_outputs:
      unknown: Problem
  describe:
    kind: map
    from: [changes.rejected, orders.rejected]
    emits: Problem

sinks:
  shipments:
    from: pack
    path: "-"
    format: jsonl
  problems:
    from: [describe, pack.unknown]
    path: out/problems.csv
