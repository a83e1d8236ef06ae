name: loop

records:
  Order:
    id: int64
    user_id: int64
    item: string
    quantity: int64
    price_cents: int64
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
  bill: {kind: flat_map, from: orders, emits: Invoice}

sinks:
  out:
    from: bill
    path: out.csv
