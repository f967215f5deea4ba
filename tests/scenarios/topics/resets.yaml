resets frame the snapshot:
  - load: [{ name: a }]
  - watch:
  - subscribe: { resets: true }
  - load: [{ name: b }]
  - events:
    expect:
      - { type: reset_start, key: null, object: null }
      - { type: reset, key: default/a }
      - { type: reset_end, key: null, object: null }
      - { type: added, key: default/b }

a relist comes whole instead of as differences:
  - load: [{ name: gone }, { name: same }]
  - watch:
  - subscribe: { resets: true }
  - events:
  - disconnect: { expire_history: true }
  - delete: { name: gone }
  - reconnect:
  - events:
    expect: [{ type: reset_start }, { type: reset, key: default/same }, { type: reset_end }]

an empty listing is still framed:
  - watch:
  - subscribe: { resets: true }
  - events:
    expect: [{ type: reset_start }, { type: reset_end }]
