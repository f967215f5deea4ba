settle tells of a key that keeps failing, until it has recovered:
  - load: [{ name: a }]
  - watch:
  - controller: { failures: 1, backoff: 60 }
  - settle:
    error: { kind: failing, message: the scenario asks for a failure }
  - failures:
    expect: [{ controller: controller, key: default/a, permanent: false }]
  - advance: { seconds: 120 }
  - settle:
  - failures:
    expect: []

a handler that has given up is at rest:
  - load: [{ name: a }]
  - watch:
  - controller: { failures: 1, raises: permanent }
  - settle:
  - failures:
    expect: [{ key: default/a, permanent: true }]

the fake shows its objects with no request:
  - load: [{ name: b }, { name: a, data: { size: "1" } }, { kind: Secret, name: c }]
  - objects: { kind: configmaps }
    expect: [{ metadata: { name: a }, data: { size: "1" } }, { metadata: { name: b } }]
  - requests:
    expect: []
