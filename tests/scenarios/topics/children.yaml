prune deletes what was applied before, but not what is kept or was created:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets }
  - controller: { owns: secrets }
  - context: { verb: apply, body: &old { apiVersion: v1, kind: Secret, metadata: { name: old } } }
  - context: { verb: apply, body: &kept { apiVersion: v1, kind: Secret, metadata: { name: kept } } }
  - context: { verb: create, body: { apiVersion: v1, kind: Secret, metadata: { name: password } } }
  - context: { verb: prune, target: *kept }
  - list: { id: secrets }
    expect: [{ metadata: { name: kept } }, { metadata: { name: password } }]

prune deletes the old child after a restart:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets, keep: [type] }
  - controller: { owns: secrets, prune: true, apply: *old }
  - stop:
  - controller: { owns: secrets, prune: true, apply: *kept }
  - list: { id: secrets }
    expect: [{ metadata: { name: kept } }]

prune needs a field manager that was chosen:
  - start:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets }
  - controller: { owns: secrets, unnamed: true }
  - context: { verb: prune }
    error: { kind: invalid, message: name }

a far child is repaired, and goes with its primary:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets }
  - controller:
      owns: secrets
      apply: &far { apiVersion: v1, kind: Secret, metadata: { name: far, namespace: kube-system } }
  - delete: { kind: secrets, name: far, namespace: kube-system }
  - list: { id: secrets }
    expect: [{ metadata: { namespace: kube-system, ownerReferences: <absent> } }]
  - delete: { name: a }
  - list: { id: secrets }
    expect: []

a far child goes with a primary that had left the selector:
  - load: [{ name: a, labels: { app: web } }]
  - watch: { labels: app=web }
  - watch: { id: secrets, kind: secrets }
  - controller: { owns: secrets, apply: *far }
  - patch: { name: a, body: { metadata: { labels: { app: other } } } }
  - advance: { seconds: 1200 }
  - size: { id: secrets }
    expect: 1
  - delete: { name: a }
  - advance: { seconds: 600 }
  - size: { id: secrets }
    expect: 0

a failed clean-up of a far child is tried again:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets }
  - controller: { owns: secrets, apply: *far }
  - fail: { verb: delete, kind: secrets, status: 403, times: 2 }
  - delete: { name: a }
  - requests: { verb: delete, kind: secrets }
    expect: [{ status: 403 }, { status: 403 }, { status: 200 }]

a far child that no watch would show is refused:
  - load: [{ name: a }]
  - watch:
  - watch: { id: secrets, kind: secrets, namespace: default }
  - controller: { owns: secrets }
  - context: { verb: apply, body: *far }
    error: { kind: invalid, message: owns }
