a misfit is left out of every read, and harms no other watch:
  - load: [{ name: a, data: { size: "1" } }, { name: misfit, data: { size: big } }]
  - watch: { namespace: default, strict: true, indexes: { kind: kind } }
  - watch: { id: plain, namespace: default }
  - list:
    expect: [{ metadata: { name: a } }]
  - lookup: { index: kind, value: ConfigMap }
    expect: [{ metadata: { name: a } }]
  - get: { name: misfit }
    expect: null
  - size:
    expect: 1
  - size: { id: plain }
    expect: 2

an object is deleted when it stops fitting, and added when it fits again:
  - load: [{ name: a, data: { size: "1" } }]
  - watch: { strict: true }
  - subscribe: { initial: false }
  - patch: { name: a, body: { data: { size: two } } }
  - patch: { name: a, body: { data: { size: three } } }
  - patch: { name: a, body: { data: { size: "4" } } }
  - patch: { name: a, body: { data: { size: five } } }
  - delete: { name: a }
  - events:
    expect:
      - { type: deleted, object: { data: { size: "1" } } }
      - { type: added, object: { data: { size: "4" } }, old: null }
      - { type: deleted, object: { data: { size: "4" } } }
