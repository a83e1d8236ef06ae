name: wide

records:
  Carrier:
    code: string
    name: string
    surcharge: decimal
  Shipment:
    id: int64
    account: string
    sku: string
    origin: string
    destination: string
    carrier: string
    status: string
    note: string?
    quantity: int32
    pallets: int32?
    unit_price: decimal
    discount: decimal?
    freight: decimal
    weight_kg: float64
    latitude: float64
    longitude: float64
    temperature: float64?
    insured: bool
    shipped_on: date
    scanned_at: timestamp
  Charge:
    id: int64
    account: string
    sku: string
    origin: string
    destination: string
    carrier: string
    note: string?
    pallets: int32?
    amount: decimal
    balance: decimal
    weight_lb: float64
    latitude: float64
    longitude: float64
    temperature: float64?
    insured: bool
    shipped_on: date
    scanned_at: timestamp

sources:
  carriers:
    record: Carrier
    path: carriers.csv
  shipments:
    record: Shipment
    path: shipments.csv

operators:
  sent:
    kind: filter
    from: shipments
  ledger:
    kind: process
    from: sent
    key_by: account
    state:
      balance: decimal
    lookups:
      carriers: {from: carriers, key: code}
    emits: Charge

sinks:
  out:
    from: ledger
    path: out.csv
