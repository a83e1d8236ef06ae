name: rates
package: rates

records:
  Rate:
    since: {type: timestamp, format: unix}
    of: Unit
    price: int64
    fees: list[Fee]
  Unit:
    currency: string
  Fee:
    kind: string
  Sale:
    at: {type: timestamp, format: unix}
    paid_in: string
    buyer: string
    seller: string
  Pair: {left: string, right: string}
  Line: {text: string}

sources:
  fixed: {record: Rate, path: fixed.jsonl, event_time: {field: since}}
  moving: {record: Rate, path: moving.jsonl, follow: true, event_time: {field: since}}
  sales: {record: Sale, path: sales.csv, follow: true, event_time: {field: at, max_delay: 5s, idle_after: never}}

operators:
  convert:
    kind: process
    from: sales
    key_by: paid_in
    state: {last: Sale, pair: Pair}
    lookups:
      fixed: {from: fixed, key: of.currency}
      moving: {from: moving, key: of.currency}
    emits: Line

sinks:
  out: {from: convert, path: out.csv, header: false}
