name: groupby

records:
  Order:
    user_id: int64
    quantity: int64
    price_cents: int64
  Sums:
    orders: int64
    cents: int64
    top_price: int64
  Total:
    user_id: int64
    orders: int64
    total_cents: int64
    top_price_cents: int64

sources:
  orders:
    record: Order
    path: orders.csv

operators:
  by_user:
    kind: aggregate
    from: orders
    key_by: user_id
    accumulator: Sums
    emits: Total

sinks:
  out:
    from: by_user
    path: out.csv
