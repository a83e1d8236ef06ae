name: nested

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
  Account:
    id: int64
    age: int32
    country: string
  Line:
    sku: string
    quantity: int64
    total_cents: int64
  Invoice:
    id: int64
    customer: Customer
    account: Account
    lines: list[Line]
    tags: list[string]
    coupon: string?
    placed_at: timestamp

sources:
  accounts:
    record: Account
    path: accounts.csv
  carts:
    record: Cart
    path: carts.jsonl

operators:
  kept:
    kind: filter
    from: carts
  bill:
    kind: process
    from: kept
    lookups:
      accounts: {from: accounts, key: id}
    emits: Invoice

sinks:
  out:
    from: bill
    path: out.jsonl
