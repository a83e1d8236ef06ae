name: everything
package: jobs
parallelism: 4
chaining: true

records:
  Order:
    id: int64
    user_id: {type: int64, column: user.id}
    at: {type: timestamp, format: unix_ms}
    day: {type: date?, format: 02.01.2006, optional: true}
    amount: decimal
    score: float64
  User: {id: int64, name: string?, deleted: bool}
  Rule: {at: timestamp, region: int32, tier: string}
  Sum: {amount: decimal}

sources:
  orders:
    record: Order
    path: [a.jsonl.gz, "more/*.NDJSON"]
    event_time: {field: at, max_delay: 5s, max_ahead: never, late: accept}
  rules:
    record: Rule
    path: rules.txt
    header: false
    delimiter: "|"
    encoding: latin1
    decimal_mark: ","
    skip_rows: 2
    skip_footer: 0
    comment: "#"
    escape: '\'
    escape_unquoted: false
    multiline: false
    trim: false
    timezone: Europe/Berlin
    repeated_hour: by_order
    null_values: [NULL, "", -1.0, ~]
    event_time: {field: at}
  users:
    record: User
    kafka:
      brokers: ["${BROKER}", "b:9092"]
      topic: users
      group: everything
      start: latest
      key: id
      tombstone: deleted
      tls: {ca: ca.pem, cert: me.pem, key: me.key}
      sasl: {mechanism: scram-sha-512, username: me, password: "${PASSWORD}"}
  tiers: {record: Rule, path: tiers.tsv, quote: none, header: false, reload: 30s}
  log: {record: Order, path: app.log, format: custom, follow: true, event_time: {field: at, idle_after: 1m, advance_when_idle: true}}
  feed: {record: Sum, custom: true}

operators:
  check:
    kind: process
    from: [paid, log]
    key_by: user_id
    emits: Order
    uid: check-v1
    timers: true
    on_end: true
    state:
      last: Order
      seen: {type: "list[date?]", ttl: 24h}
      by_rule: map[Rule]list[float64]
    broadcast:
      from: rules
      state:
        rules: map[ string ] Rule
    lookups:
      users: {from: active, key: id}
      tiers: {from: tiers, key: [region, tier]}
    side_outputs: {odd: Sum}
  paid: {kind: filter, from: orders, parallelism: 4, partition: forward, slot_group: io, chain: head}
  active: {kind: filter, from: users}
  hourly: {kind: aggregate, from: check, key_by: [], accumulator: Sum, emits: Sum, window: {size: 1h, offset: -15m, timezone: Asia/Kolkata}}
  split: {kind: flat_map, from: feed, emits: Sum}
  round: {kind: map, from: split, emits: Sum}

sinks:
  sheet: {from: hourly, path: out/sums.tsv, spreadsheet: true}
  odd: {from: check.odd, kafka: {brokers: "b:9092", topic: odd, key: amount, tls: true}}
  mine: {from: round, custom: true}
