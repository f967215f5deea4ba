a bad selector fails the sync and the subscription:
  - watch: { labels: "app in (" }
  - synced:
    error: { kind: invalid }
  - subscribe:
  - events:
    error: { kind: invalid }

an unknown kind is named:
  - watch: { kind: gadgets }
  - synced:
    error: { kind: not_found, message: gadgets }

a watch that has never synced does not answer empty:
  - source: { key: id }
  - health:
    expect: syncing
  - list:
    error: { kind: unavailable }
  - size:
    error: { kind: unavailable }

a refused write has the server's status and reason:
  - fail: { verb: create, status: 403 }
  - create: &a { body: { metadata: { name: a } } }
    error: { kind: forbidden, status: 403, reason: Forbidden }
  - create: *a
  - create: *a
    error: { kind: conflict, status: 409, reason: AlreadyExists }

a write that may have been applied is not sent again:
  - fail: { verb: create, status: 500 }
  - create: *a
    error: { kind: unavailable, status: 500 }
  - requests: { verb: create }
    expect: [{ status: 500 }]

a read must say which namespace, and name an index that exists:
  - watch:
  - get: { name: a }
    error: { kind: invalid, message: several namespaces }
  - lookup: { index: team, value: x }
    error: { kind: invalid, message: team }

closing a watch ends its reads and its subscriptions:
  - watch:
  - subscribe:
  - close:
  - health:
    expect: closed
  - list:
    error: { kind: closed }
  - events:
    error: { kind: closed }
