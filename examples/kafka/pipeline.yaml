name: kafka

records:
  Payment:
    at: timestamp
    account: string
    amount: decimal
  Alert:
    at: timestamp
    account: string
    spent: decimal

sources:
  payments:
    record: Payment
    kafka: {brokers: "${KAFKA_BROKERS}", topic: payments, key: account, group: limits}
    event_time: {field: at, max_delay: 1m, idle_after: 2s}

operators:
  limit:
    kind: process
    from: payments
    key_by: account
    state:
      spent: decimal
    emits: Alert

sinks:
  alerts:
    from: limit
    kafka: {brokers: "${KAFKA_BROKERS}", topic: alerts, key: account}
