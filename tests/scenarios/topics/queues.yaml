adds during a turn wait for it, and cause one more:
  - queue:
  - add: { key: a }
  - take:
    expect: { key: a, attempt: 1, events: [] }
  - add: { key: a }
  - add: { key: a }
  - take:
    expect: null
  - finish: { key: a }
  - take:
    expect: { key: a }
  - finish: { key: a }
  - take:
    expect: null

the earliest delay counts, and a turn may ask for another:
  - queue:
  - add: { key: a, seconds: 600 }
  - add: { key: a, seconds: 60 }
  - take:
    expect: null
  - advance: { seconds: 61 }
  - take:
    expect: { key: a }
  - finish: { key: a, outcome: requeue, seconds: 100 }
  - take:
    expect: null
  - advance: { seconds: 101 }
  - take:
    expect: { key: a, attempt: 1 }

a failed turn comes again after its backoff, with all events since it was last done:
  - source: { key: id }
  - queue: { backoff: 60 }
  - feed:
  - put: { body: { id: a, step: 1 } }
  - put: { body: { id: a, step: 2 } }
  - take:
    expect: { attempt: 1, events: &both [{ type: added }, { type: modified, old: { step: 1 } }] }
  - finish: { key: a, outcome: retry }
  - take:
    expect: null
  - advance: { seconds: 90 }
  - take:
    expect: { attempt: 2, events: *both }
  - finish: { key: a }
  - remove: { key: a }
  - take:
    expect: { attempt: 1, events: [{ type: deleted }] }

changes go ahead of the initial list, and only if they pass the filter:
  - load: [{ name: old, labels: { wanted: "" } }]
  - watch:
  - queue:
  - feed: { when: wanted }
  - load: [{ name: unwanted }, { name: new, labels: { wanted: "" } }]
  - take:
    expect: { key: default/new }
  - take:
    expect: { key: default/old }
  - take:
    expect: null

a closed queue hands out each key in line once, and takes no more:
  - queue:
  - add: { key: due }
  - add: { key: due }
  - add: { key: delayed, seconds: 60 }
  - close: { id: queue }
  - add: { key: late }
    error: { kind: closed }
  - take:
    expect: { key: due }
  - finish: { key: due }
  - take:
    error: { kind: closed }
