name: example
package: example

records:
  Order: {id: int64, cents: int64}

sources:
  orders: {record: Order, path: orders.csv}

operators:
  large: {kind: filter, from: orders}

sinks:
  out: {from: large, path: large.csv}
