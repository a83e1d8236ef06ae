name: flatten

enums:
  Status: [new, paid, shipped, cancelled]

records:
  Address:
    country: string
    zip: string
  Customer:
    id: int64
    name: string
    address: Address
  Item:
    sku: string
    quantity: int64
    price_cents: int64
  Cart:
    id: int64
    status: Status
    customer: Customer
    items: list[Item]
    tags: list[string]
    coupon: string?
    placed_at: timestamp
  Total:
    id: int64
    name: string
    country: string
    items: int64
    total_cents: int64
    gift: bool
    coupon: string?
    placed_at: timestamp

sources:
  carts:
    record: Cart
    path: carts.jsonl

operators:
  kept:
    kind: filter
    from: carts
  add_up:
    kind: map
    from: kept
    emits: Total

sinks:
  out:
    from: add_up
    path: out.csv
