# The codecs that the tests of runtime/format/csv run.
name: fixture

records:
  Member:
    id: int64
    name: string
    amount: decimal
    joined: date
    note: string?
  Texts:
    a: string
    b: string
    c: string
  Lone:
    text: string
  LoneNumber:
    n: int64?
  Optional:
    text: string?
    flag: bool?
    small: int32?
    large: int64?
    ratio: float64?
    price: decimal?
    day: date?
    at: timestamp?
  Awkward:
    code: {type: string, column: "*/ \"`%d`\"\n// \\"}
    name: {type: string, column: 名前}
    formula: {type: float64, column: "=1+1"}
    day: {type: date, format: "Jan 2, 2006"}
    at: {type: timestamp, format: unix_ms}
    local: timestamp
  Dump:
    name: string
    note: {type: "string?", optional: true}
  Order:
    id: int64
    user_id: int64
    item: string
    quantity: int32
    price_cents: int64
    placed_at: timestamp
  Trip:
    id: int64
    vendor: string
    pickup: timestamp
    dropoff: timestamp
    passengers: int32?
    distance: float64
    lat: float64
    lon: float64
    zone: string
    shared: bool
    payment: string
    fare: decimal
    extra: decimal?
    tax: decimal
    tip: decimal?
    total: decimal
    rating: float64?
    billed: date
    driver: int64
    note: string?

sources:
  members: {record: Member, path: in.csv}
  text_rows: {record: Texts, path: in.csv}
  lones: {record: Lone, path: in.csv}
  lone_numbers: {record: LoneNumber, path: in.csv}
  optionals: {record: Optional, path: in.csv}
  orders: {record: Order, path: in.csv}
  trips: {record: Trip, path: in.csv}
  awkwards:
    record: Awkward
    path: in.csv
    header: false
    delimiter: "'"
    decimal_mark: ","
    encoding: windows-1252
    skip_rows: 1
    trim: false
    timezone: Europe/Berlin
    null_values: ["\"?\""]
  dumps:
    record: Dump
    path: in.csv
    quote: none
    escape: '\'
    comment: "--"
    skip_after_header: 1
    skip_footer: 1
  reports: {record: Dump, path: in.csv, multiline: true, skip_footer: 0}

sinks:
  dumps_out: {from: dumps, path: i.csv}
  reports_out: {from: reports, path: j.csv}
  members_out: {from: members, path: a.csv}
  text_rows_out: {from: text_rows, path: b.csv}
  lones_out: {from: lones, path: c.csv}
  lone_numbers_out: {from: lone_numbers, path: d.csv}
  optionals_out: {from: optionals, path: e.csv}
  orders_out: {from: orders, path: f.csv}
  trips_out: {from: trips, path: g.csv}
  awkwards_out: {from: awkwards, path: h.csv, delimiter: ";", decimal_mark: ",", spreadsheet: true}
