name: report
records:
  Trip: {at: timestamp, zone: int32, vendor: string, fare: decimal}
  Zone: {id: int32, name: string}
  Rule: {at: timestamp, vendor: string, limit: decimal}
  Total: {fare: decimal}
sources:
  trips: {record: Trip, path: "trips/*.csv", event_time: {field: at, max_delay: 5m, max_ahead: never}}
  rules: {record: Rule, path: rules.csv, event_time: {field: at}}
  zone_file: {record: Zone, path: zones.csv, reload: 30s}
operators:
  paid: {kind: filter, from: trips}
  check:
    kind: process
    from: paid
    key_by: vendor
    emits: Trip
    timers: true
    on_end: true
    state:
      recent: {type: "list[decimal]", ttl: 1h30m}
    broadcast:
      from: rules
      state:
        limits: map[string]Rule
    lookups:
      zones: {from: zone_file, key: id}
    side_outputs: {suspect: Trip}
  daily: {kind: aggregate, from: check, key_by: [zone, vendor], accumulator: Total, emits: Total, window: {size: 24h, timezone: America/New_York}}
  moving: {kind: aggregate, from: check, key_by: zone, accumulator: Total, emits: Total, window: {size: 1h, slide: 10m, offset: 5m}}
  shifts: {kind: aggregate, from: check, key_by: vendor, accumulator: Total, emits: Total, window: {gap: 20m}}
  overall: {kind: aggregate, from: check, key_by: [], accumulator: Total, emits: Total}
sinks:
  out: {from: [daily, moving, shifts, overall], path: "-"}
  suspects: {from: check.suspect, kafka: {brokers: "${BROKERS}", topic: suspects}}
