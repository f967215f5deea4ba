events come in the server's order, and a modification has the old object:
  - watch:
  - subscribe:
  - load: [{ name: b, data: { step: "1" } }]
  - load: [{ name: a }]
  - patch: { name: b, body: { data: { step: "2" } } }
  - delete: { name: b }
  - events:
    expect:
      - { type: added, key: default/b, old: null, initial: false, missed: false }
      - { type: added, key: default/a }
      - { type: modified, old: { data: { step: "1" } }, object: { data: { step: "2" } } }
      - { type: deleted, key: default/b, old: null, object: { data: { step: "2" } } }

a subscription starts with the contents when it was made, unless it asks not to:
  - load: [{ name: b }, { name: a }]
  - watch:
  - subscribe:
  - subscribe: { id: changes, initial: false }
  - delete: { name: a }
  - events:
    expect:
      - { type: added, key: default/a, initial: true }
      - { type: added, key: default/b, initial: true }
      - { type: deleted, key: default/a, initial: false }
  - events: { id: changes }
    expect: [{ type: deleted, key: default/a }]

a resync repeats every object from the cache:
  - load: [{ name: a }, { name: b }]
  - watch:
  - subscribe: { initial: false, resync: 60 }
  - requests:
  - advance: { seconds: 30 }
  - events:
    expect: []
  - advance: { seconds: 31 }
  - events:
    expect: [{ type: resync, key: default/a }, { type: resync, key: default/b }]
  - requests:
    expect: []

reads and indexes follow each change:
  - load: [{ name: b, data: { team: x } }, { name: a, data: { team: x } }]
  - watch: { namespace: default, indexes: { team: data.team } }
  - synced:
  - lookup: { index: team, value: x }
    expect: [{ metadata: { name: a } }, { metadata: { name: b } }]
  - patch: { name: a, body: { data: { team: z } } }
  - delete: { name: b }
  - lookup: { index: team, value: x }
    expect: []
  - get: { name: a }
    expect: { data: { team: z } }
  - get: { name: b }
    expect: null
  - size:
    expect: 1
