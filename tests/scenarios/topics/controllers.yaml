each object is reconciled at the start and at a change, but not once it is gone:
  - load: [{ name: a }]
  - watch:
  - controller:
  - patch: { name: a, body: { data: { step: "1" } } }
  - delete: { name: a }
  - calls:
    expect:
      - { handler: reconcile, key: default/a, attempt: 1, object: { data: <absent> } }
      - { key: default/a, object: { data: { step: "1" } } }

the generation trigger ignores what leaves the spec alone:
  - load:
      - apiVersion: apps/v1
        kind: Deployment
        name: a
        spec:
          selector: { matchLabels: { app: a } }
          template:
            metadata: { labels: { app: a } }
            spec: { containers: [{ name: web, image: web }] }
  - watch: { kind: deployments }
  - controller: { trigger: generation }
  - patch: { kind: deployments, name: a, body: { metadata: { labels: { team: x } } } }
  - patch: { kind: deployments, name: a, body: { spec: { replicas: 3 } } }
  - calls:
    expect: [{ object: { metadata: { generation: 1 } } }, { object: { spec: { replicas: 3 } } }]

only the events that pass the filter cause a reconcile:
  - watch:
  - controller: { when: wanted }
  - load: [{ name: a }, { name: b, labels: { wanted: "" } }]
  - calls:
    expect: [{ key: default/b }]

an owned object that is deleted is made again:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets }
  - controller: { owns: secrets, apply: { apiVersion: v1, kind: Secret, metadata: { name: child } } }
  - delete: { kind: secrets, name: child }
  - list: { id: secrets }
    expect: [{ metadata: { name: child, ownerReferences: [{ name: a, controller: true }] } }]

a related object leads to its primaries through an index:
  - load: [{ name: a, data: { secret: login } }, { name: b, data: { secret: other } }]
  - watch: { indexes: { secret: data.secret } }
  - watch: { id: secrets, kind: secrets }
  - controller: { watches: secrets, index: secret }
  - calls:
  - load: [{ kind: Secret, name: login }]
  - calls:
    expect: [{ key: default/a }]

a related object leads to its primaries through a function:
  - load: [{ name: a }, { name: b }]
  - watch:
  - watch: { id: secrets, kind: secrets }
  - controller: { watches: secrets, map: for }
  - calls:
  - load: [{ kind: Secret, name: stray }, { kind: Secret, name: login, labels: { for: b } }]
  - calls:
    expect: [{ key: default/b }]

a requeue comes when its time has passed:
  - load: [{ name: a }]
  - watch:
  - controller: { requeue: 300 }
  - advance: { seconds: 250 }
  - calls:
    expect: [{ attempt: 1 }]
  - advance: { seconds: 400 }
  - calls:
    expect: [{ attempt: 1 }, { attempt: 1 }]

a failure is retried with backoff until it succeeds:
  - load: [{ name: a }]
  - watch:
  - controller: { failures: 2, backoff: 60 }
  - calls:
    expect: [{ attempt: 1 }]
  - advance: { seconds: 3600 }
  - calls:
    expect: [{ attempt: 2 }, { attempt: 3 }]

a finalizer is stored first, and holds the object until its handler succeeds:
  - load: [{ name: a }]
  - watch:
  - controller: { finalizer: example.com/cleanup, failures: 1, backoff: 60 }
  - advance: { seconds: 600 }
  - calls:
  - get: { name: default/a }
    expect: { metadata: { finalizers: [example.com/cleanup] } }
  - delete: { name: a }
  - size:
    expect: 1
  - advance: { seconds: 600 }
  - calls:
    expect: [{ handler: finalize, attempt: 1 }, { handler: finalize, attempt: 2 }]
  - size:
    expect: 0

only the holder of the Lease works, and it lets go when it stops:
  - load: [{ name: a }]
  - watch:
  - controller: { id: first, lease: operator }
  - controller: { id: second, lease: operator }
  - calls:
    expect: [{ controller: first }]
  - stop: { id: second }
  - stop: { id: first }
  - controller: { id: third, lease: operator }
  - calls:
    expect: [{ controller: third }]

a replica works on the shards that it holds, and a watch with shard_by keeps only those:
  - load:
      - { name: a }
      - apiVersion: coordination.k8s.io/v1
        kind: Lease
        name: operator-member-0
        labels: { deckwatch/member-of: operator }
        spec: { holderIdentity: senior, leaseDurationSeconds: 3600 }
  - watch: { shard_by: uid }
  - watch: { id: whole }
  - controller: { lease: operator, shards: 1 }
  - calls:
    expect: []
  - size:
    expect: 0
  - size: { id: whole }
    expect: 1
  - delete: { kind: leases, name: operator-member-0 }
  - calls:
    expect: [{ key: default/a }]
    eventually: true
  - size:
    expect: 1
  - stop:
  - controller: { id: next, lease: operator, shards: 1 }
  - calls:
    expect: [{ controller: next }]
  - stop: { id: next }
