name: service
package: service

records:
  User: {id: int64, name: string}
  Event: {id: int64, user: int64}
  Visit: {id: int64, name: string, nth: int64}

sources:
  users: {record: User, path: users.csv}
  events: {record: Event, custom: true}

operators:
  greet:
    kind: process
    from: events
    key_by: user
    state: {visits: int64}
    lookups:
      users: {from: users, key: id}
    emits: Visit

sinks:
  out: {from: greet, path: out.csv}
  audit: {from: greet, custom: true}
