name: dialects

records:
  Row: {item: string, count: int64, note: "string?"}
  Reading: {at: timestamp, count: int64}

sources:
  plain: {record: Row, path: "${INPUT}/plain/**/*.csv"}
  report: {record: Row, path: report.csv, comment: "#", skip_after_header: 1, skip_footer: 2}
  dump: {record: Row, path: dump.tsv, escape: '\', quote: none, header: false}
  objects: {record: Row, path: "*.json"}
  nothing: {record: Row, path: "nothing/*"}
  untimed: {record: Reading, path: clock.csv, timezone: Europe/Oslo, repeated_hour: by_order}
  timed: {record: Reading, path: clock.csv, timezone: Europe/Oslo, repeated_hour: by_order, event_time: {field: at}}

sinks:
  rows: {from: [plain, report, dump, objects, nothing], path: "${OUTPUT}/rows.jsonl"}
  readings: {from: untimed, path: out/readings.csv}
  ordered: {from: timed, path: out/ordered.csv}
