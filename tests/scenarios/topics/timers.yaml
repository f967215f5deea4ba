a timer keeps its period through failures, and ends with its object:
  - load: [{ name: a }]
  - watch:
  - controller: { every: 3600, failures: 2, failing: timer }
  - advance: { seconds: 3600 }
  - calls:
    expect: [{ handler: reconcile }, { handler: timer, attempt: 1, causes: [{ type: timer }] }]
  - advance: { seconds: 10800 }
  - calls:
    expect: [{ handler: timer, attempt: 2 }, { handler: timer, attempt: 3 }, { handler: timer, attempt: 1 }]
  - delete: { name: a }
  - advance: { seconds: 7200 }
  - calls:
    expect: []

a daemon holds no worker, sees the latest state, and follows virtual time:
  - load: [{ name: a, data: { v: "1" } }]
  - watch:
  - controller: { daemon: 600 }
  - calls:
    expect: [{ handler: reconcile }, { handler: daemon, causes: [{ type: daemon }], object: { data: { v: "1" } } }]
  - patch: { name: a, body: { data: { v: "2" } } }
  - advance: { seconds: 600 }
  - calls:
    expect: [{ handler: reconcile }, { handler: daemon, attempt: 1, object: { data: { v: "2" } } }]
  - stop:
  - calls:
    expect: [{ handler: cancelled }]

a daemon that fails starts again:
  - load: [{ name: a }]
  - watch:
  - controller: { daemon: 600, failures: 1, failing: daemon, raises: retry, seconds: 120 }
  - advance: { seconds: 100 }
  - calls:
    expect: [{ handler: reconcile }, { handler: daemon, attempt: 1 }]
  - advance: { seconds: 20 }
  - calls:
    expect: [{ handler: daemon, attempt: 2, causes: [{ type: retry }] }]

a daemon has ended before its object is finalized:
  - load: [{ name: a }]
  - watch:
  - controller: { daemon: 600, finalizer: x.io/clean }
  - calls:
    expect: [{ handler: reconcile }, { handler: daemon, object: { metadata: { finalizers: [x.io/clean] } } }]
  - delete: { name: a }
  - calls:
    expect: [{ handler: cancelled }, { handler: finalize }]
  - list:
    expect: []

a daemon ends with its object, and a new object of that name gets a new one:
  - load: [{ name: a }]
  - watch:
  - controller: { daemon: 600 }
  - calls:
  - delete: { name: a }
  - calls:
    expect: [{ handler: cancelled }]
  - load: [{ name: a }]
  - calls:
    expect: [{ handler: reconcile }, { handler: daemon }]

causes name the child, and a requeue:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets }
  - controller: { owns: secrets, requeue: 600, apply: { apiVersion: v1, kind: Secret, metadata: { name: child } } }
  - calls:
  - patch: { kind: secrets, name: child, body: { metadata: { labels: { a: b } } } }
  - advance: { seconds: 600 }
  - calls:
    expect: [{ causes: [{ type: modified, kind: secrets, key: default/child }] }, { causes: [{ type: requeue }] }]
