a feed has the cache, indexes and events of any watch:
  - source: { key: id, indexes: { team: team } }
  - subscribe:
  - put: { body: { id: 1, team: x } }
  - put: { body: { id: 2, team: x } }
  - put: { body: { id: 1, team: z } }
  - remove: { key: "2" }
  - events:
    expect:
      - { type: added, key: "1" }
      - { type: added, key: "2" }
      - { type: modified, key: "1", old: { team: x } }
      - { type: deleted, key: "2" }
  - lookup: { index: team, value: z }
    expect: [{ id: 1 }]

a feed's reset is heard as its differences:
  - source: { key: id }
  - reset: { body: [{ id: gone }, { id: same }] }
  - subscribe: { initial: false }
  - reset: { body: [{ id: same }, { id: new }] }
  - events:
    expect: [{ type: deleted, key: gone }, { type: added, key: new }]

a row with no key is refused, and changes nothing:
  - source: { key: id }
  - put: { body: { id: a } }
  - reset: { body: [{ id: b }, { name: c }] }
    error: { kind: invalid }
  - list:
    expect: [{ id: a }]
