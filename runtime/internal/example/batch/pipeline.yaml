name: batch
package: batch

records:
  Rate: {id: int64, factor: int64}
  Sale: {id: int64, at: {type: timestamp, format: unix}}
  Total: {count: int64, sum: int64}

sources:
  shop: {record: Sale, custom: bounded, event_time: {field: at}}
  web: {record: Sale, path: web.csv, event_time: {field: at}}
  rates: {record: Rate, custom: bounded}

operators:
  scale:
    kind: process
    from: [shop, web]
    lookups:
      rates: {from: rates, key: id}
    emits: Sale
  sum: {kind: aggregate, from: scale, key_by: [], accumulator: Total, emits: Total}

sinks:
  sales: {from: scale, path: sales.csv}
  totals: {from: sum, path: totals.json}
