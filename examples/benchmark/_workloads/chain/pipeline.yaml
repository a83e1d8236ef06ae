name: chain

records:
  Order:
    id: int64
    user_id: int64
    item: string
    quantity: int64
    price_cents: int64
    placed_at: timestamp
  Line:
    order_id: int64
    user_id: int64
    item: string
    cents: int64
    placed_at: timestamp
  Invoice:
    order_id: int64
    user_id: int64
    item: string
    total_cents: int64
    due_at: timestamp

sources:
  orders:
    record: Order
    path: orders.csv

operators:
  several: {kind: filter, from: orders}
  price: {kind: map, from: several, emits: Line}
  billable: {kind: filter, from: price}
  discount: {kind: map, from: billable, emits: Line}
  external: {kind: filter, from: discount}
  add_tax: {kind: map, from: external, emits: Line}
  in_hours: {kind: filter, from: add_tax}
  bill: {kind: map, from: in_hours, emits: Invoice}

sinks:
  out:
    from: bill
    path: out.csv
