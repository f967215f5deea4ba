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

a read that crosses in several batches is whole and in order:
  - source: { key: id, indexes: { team: team } }
  - put:
      # Each row has 86 KB, so that a batch takes two.
      body: &large
        id: e
        team: x
        a: &a [&text "Each row has over a thousand copies of this sentence", *text, *text, *text, *text, *text]
        b: &b [*a, *a, *a, *a, *a, *a]
        c: &c [*b, *b, *b, *b, *b, *b]
        d: [*c, *c, *c, *c, *c, *c]
  - put: { body: { <<: *large, id: d } }
  - put: { body: { <<: *large, id: c, team: z } }
  - put: { body: { <<: *large, id: b } }
  - put: { body: { <<: *large, id: a } }
  - list:
    expect: [{ id: a }, { id: b }, { id: c }, { id: d }, *large]
  - lookup: { index: team, value: x }
    expect: [{ id: a }, { id: b }, { id: d }, *large]
