name: tally

records:
  Price:
    item: string
    cents: int64
    withdrawn: bool
  Sale:
    id: int64
    shop: int32
    item: string
    at: {type: timestamp, format: unix_ms}
  Total:
    sale: int64
    shop: int32
    count: int64
    cents: int64?

sources:
  prices:
    record: Price
    kafka: {brokers: "${BROKERS}", topic: "${PRICES}", key: item, tombstone: withdrawn}
  sales:
    record: Sale
    kafka: {brokers: "${BROKERS}", topic: "${SALES}", key: id, group: "tally-${SALES}"}
    event_time: {field: at}

operators:
  count:
    kind: process
    from: sales
    key_by: shop
    state:
      count: int64
    lookups:
      prices: {from: prices, key: item}
    emits: Total

sinks:
  totals:
    from: count
    kafka: {brokers: "${BROKERS}", topic: "${TOTALS}", key: shop}
  ledger:
    from: count
    path: ledger.csv
