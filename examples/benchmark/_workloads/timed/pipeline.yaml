name: timed

records:
  Rule:
    sensor: int64
    limit: int64
    at: timestamp
  Reading:
    device: int64
    sensor: int64
    value: int64
    at: timestamp
  Tally:
    readings: int64
    breaches: int64
    last: int64
  Summary:
    device: int64
    readings: int64
    breaches: int64
    last: int64
    at: timestamp

sources:
  rules:
    record: Rule
    path: rules.csv
    event_time: {field: at}
  readings:
    record: Reading
    path: readings.csv
    event_time: {field: at, max_delay: 2s}

operators:
  watch:
    kind: process
    from: readings
    key_by: device
    timers: true
    state:
      tally: Tally
    broadcast:
      from: rules
      state:
        limits: map[int64]int64
    emits: Summary

sinks:
  out:
    from: watch
    path: out.csv
