name: meta

enums:
  Level: [low, high]

records:
  Key: {id: int64, rate: decimal}
  Message:
    key: Key
    tags: list[string]
    topic: {type: string, meta: topic}
    partition: {type: int64, meta: partition}
    offset: {type: int64, meta: offset}
    at: {type: timestamp, meta: timestamp}
    trace: {type: bytes?, meta: header, column: x-trace}
    level: {type: Level, meta: header}
    file: {type: string, meta: file}
  Blob:
    key: bytes
    topic: {type: string, meta: topic}

sources:
  messages:
    record: Message
    kafka: {brokers: "${BROKERS}", topic: "${SALES}", key: key}
  blobs:
    record: Blob
    kafka: {brokers: "${BROKERS}", topic: "${PRICES}", key: key}

sinks:
  copies:
    from: messages
    kafka: {brokers: "${BROKERS}", topic: "${TOTALS}", key: key}
  ledger: {from: messages, path: ledger.csv}
  blob_lines: {from: blobs, path: blobs.jsonl}
  bad: {from: messages.rejected, path: bad.jsonl}
