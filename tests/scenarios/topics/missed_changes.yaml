a watch that can resume misses no step:
  - watch:
  - subscribe:
  - disconnect:
  - load: [{ name: a }]
  - delete: { name: a }
  - events:
    expect: []
  - reconnect:
  - events:
    expect: [{ type: added, missed: false }, { type: deleted, missed: false }]

a relist reports only the differences, as missed:
  - load: [{ name: changed, data: { step: "1" } }, { name: gone }, { name: same }]
  - watch:
  - subscribe: { initial: false }
  - disconnect: { expire_history: true }
  - patch: { name: changed, body: { data: { step: "2" } } }
  - patch: { name: changed, body: { data: { step: "3" } } }
  - delete: { name: gone }
  - load: [{ name: new }]
  - get: { name: default/gone }
    expect: { metadata: { name: gone } }
  - reconnect:
  - events:
    expect:
      - { type: modified, old: { data: { step: "1" } }, object: { data: { step: "3" } }, missed: true }
      - { type: deleted, key: default/gone, missed: true }
      - { type: added, key: default/new, missed: true }
  - health:
    expect: live

an object that was made anew is deleted and added:
  - load: [{ name: a, data: { life: first } }]
  - watch:
  - subscribe: { initial: false }
  - disconnect: { expire_history: true }
  - delete: { name: a }
  - load: [{ name: a, data: { life: second } }]
  - reconnect:
  - events:
    expect:
      - { type: deleted, object: { data: { life: first } }, missed: true }
      - { type: added, object: { data: { life: second } }, missed: true }
