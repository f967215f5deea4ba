a subscriber over budget gets merged changes:
  - load: [{ name: a, data: { step: "0" } }]
  - watch:
  - subscribe: { initial: false, buffer_bytes: 0 }
  - patch: { name: a, body: { data: { step: "1" } } }
  - patch: { name: a, body: { data: { step: "2" } } }
  - patch: { name: a, body: { data: { step: "3" } } }
  - load: [{ name: brief }]
  - delete: { name: brief }
  - events:
    expect:
      # One event always fits.
      - { type: modified, old: { data: { step: "0" } }, object: { data: { step: "1" } } }
      - { type: modified, old: { data: { step: "1" } }, object: { data: { step: "3" } } }

a subscriber over budget can fail instead, and harms no other:
  - watch:
  - subscribe: { buffer_bytes: 1, on_lag: error }
  - subscribe: { id: roomy }
  - load: [{ name: a }, { name: b }]
  - events:
    error: { kind: lagged }
  - events: { id: roomy }
    expect: [{ key: default/a }, { key: default/b }]

the snapshot does not count against the budget:
  - load: [{ name: a }, { name: b }]
  - watch:
  - subscribe: { buffer_bytes: 1, on_lag: error }
  - events:
    expect: [{ key: default/a }, { key: default/b }]
