name: shop

records:
  Sale: {item: string, count: int64}
  Item: {item: string, name: string}
  Price: {item: string, cents: int64}

sources:
  items: {record: Item, path: items.csv, reload: 100ms}
  prices:
    record: Price
    kafka: {brokers: "${BROKERS}", topic: prices}
  sales: {record: Sale, path: sales.csv, header: false, follow: true}

operators:
  stock:
    kind: process
    from: sales
    lookups:
      items: {from: items, key: item}
      prices: {from: prices, key: item}
    emits: Sale

sinks:
  printer: {from: stock, path: "-"}
  sold:
    from: stock
    kafka: {brokers: "${BROKERS}", topic: sold}
