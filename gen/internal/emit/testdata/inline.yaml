name: shop
package: shop
records:
  Order: {customer: int64, paid: bool, quantity: int64}
  Sale: {customer: int64, cents: int64}
sources:
  orders: {record: Order, path: orders.csv}
operators:
  paid: {kind: filter, from: orders}
  price: {kind: map, from: paid, emits: Sale}
  large: {kind: filter, from: price}
  audited: {kind: filter, from: large}
  total: {kind: process, from: audited, key_by: customer, state: {sum: int64}, emits: Sale}
sinks:
  out: {from: total, path: "-"}
