an apply is sent only when it would change something:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets }
  - controller:
      owns: secrets
      apply: { apiVersion: v1, kind: Secret, metadata: { name: db }, stringData: { k: x } }
  - requests: { verb: patch }
    expect: [{ kind: secrets, status: 201 }]
  - patch: { kind: secrets, name: db, body: { data: { theirs: eQ== } } }
  - requests: { verb: patch }
    expect: [{ kind: secrets }]
  - patch: { kind: secrets, name: db, body: { data: { k: eQ== } } }
  - requests: { verb: patch }
    expect: [{ kind: secrets }, { kind: secrets }]
  - context: { verb: apply, body: { apiVersion: v1, kind: Secret, metadata: { name: db }, stringData: { k: x } } }
    expect: { data: { k: eA==, theirs: eQ== } }
  - requests: { verb: patch }
    expect: []
