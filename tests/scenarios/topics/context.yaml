apply and create make children of the primary:
  - load: [{ name: a }]
  - watch:
  - controller:
  - context: { verb: apply, body: { apiVersion: v1, kind: Secret, metadata: { name: one }, stringData: { k: "😀" } } }
    expect: { data: { k: 8J+YgA== }, metadata: { ownerReferences: [{ name: a }], managedFields: [{ manager: controller }] } }
  - context: { verb: create, body: { apiVersion: v1, kind: Secret, metadata: { name: two } } }
    expect: { metadata: { namespace: default, ownerReferences: [{ name: a, controller: true }] } }
  - context: { verb: create, owned: false, namespace: kube-system, body: { apiVersion: v1, kind: Secret, metadata: { name: far } } }
    expect: { metadata: { namespace: kube-system, ownerReferences: <absent> } }

an apply takes a user's object only when told to adopt it:
  - load: [{ name: a }, { kind: Secret, name: db, data: { k: eA== } }]
  - watch:
  - controller:
  - context: { verb: apply, body: &db { apiVersion: v1, kind: Secret, metadata: { name: db }, data: { k: eQ== } } }
    error: { kind: conflict, message: adopt }
  - write: { verb: get, kind: secrets, name: db }
    expect: { data: { k: eA== }, metadata: { ownerReferences: <absent> } }
  - context: { verb: apply, adopt: true, body: *db }
    expect: { data: { k: eQ== }, metadata: { ownerReferences: [{ name: a }] } }

an apply to anything but a child needs a chosen name:
  - start:
  - load: [{ name: a }]
  - watch:
  - controller: { unnamed: true }
  - context: { verb: apply, owned: false, body: &shared { apiVersion: v1, kind: Secret, metadata: { name: b }, data: { k: eA== } } }
    error: { kind: invalid, message: '"configmaps"' }
  - apply: { kind: secrets, body: *shared }
    error: { kind: invalid, message: '"deckwatch"' }
  - context: { verb: apply, owned: false, field_manager: mine, body: *shared }
    expect: { metadata: { managedFields: [{ manager: mine }] } }

an apply takes over the fields of the managers that the controller replaces:
  - load: [{ name: a }]
  - create: { kind: secrets, field_manager: kopf, body: { metadata: { name: db }, data: { old: eA==, kept: eA== } } }
  - watch:
  - controller: { replaces: [kopf] }
  - context: { verb: apply, adopt: true, body: { apiVersion: v1, kind: Secret, metadata: { name: db }, data: { kept: eA== } } }
    expect: { data: { old: <absent>, kept: eA== } }

a patch goes to the object that is given or named, else to the primary:
  - load: [{ name: a }, { kind: Secret, name: b }]
  - watch:
  - controller:
  - context: { verb: patch, body: { data: { alone: "1" } } }
    expect: { metadata: { name: a }, data: { alone: "1" } }
  - context: { verb: patch, type: json, body: [{ op: remove, path: /data/alone }] }
    expect: { metadata: { name: a }, data: <absent> }
  - context: { verb: patch, target: primary, body: { data: { given: "1" } } }
    expect: { metadata: { name: a }, data: { given: "1" } }
  - context: { verb: patch, kind: secrets, name: b, body: { data: { named: eA== } } }
    expect: { metadata: { name: b }, data: { named: eA== } }
  - context: { verb: patch, body: { apiVersion: v1, kind: Secret, metadata: { name: b }, data: { own: eA== } } }
    expect: { metadata: { name: b }, data: { named: eA==, own: eA== } }

a write that is given an object reaches no other of that name:
  - load: [{ name: a }, { kind: Secret, name: b }]
  - watch:
  - controller:
  - context: { verb: patch, target: &old { apiVersion: v1, kind: Secret, metadata: { name: b, uid: old } }, body: { data: { k: eA== } } }
    error: { kind: not_found }
  - context: { verb: delete, target: *old }
    expect: null
  - write: { verb: get, kind: secrets, name: b }
    expect: { data: <absent> }

a deletion takes an object or a name, and one that is gone is no error:
  - load: [{ name: a }, { kind: Secret, name: b }]
  - watch:
  - controller:
  - context: { verb: delete, kind: secrets, name: b }
  - write: { verb: get, kind: secrets, name: b }
    error: { kind: not_found }
  - context: { verb: delete, kind: secrets, name: b }
    expect: null
  - context: { verb: delete, target: primary }
  - size:
    expect: 0

a status is merged, or replaces the fields that it names:
  - load: [{ kind: ResourceQuota, name: a, status: { used: { cpu: "1", pods: "2" } } }]
  - watch: { kind: resourcequotas }
  - controller:
  - context: { verb: status, body: { used: { cpu: null, secrets: "3" } } }
    expect: { status: { used: { cpu: <absent>, pods: "2", secrets: "3" } } }
  - context: { verb: status, replace: true, body: { used: { memory: "4" } } }
    expect: { status: { used: { pods: <absent>, secrets: <absent>, memory: "4" } } }

an event is recorded on the primary:
  - load: [{ name: a }]
  - watch:
  - watch: { id: events, kind: events }
  - controller:
  - context: { verb: event, reason: Broken, message: it broke, type: Warning }
  - list: { id: events }
    expect: [{ type: Warning, reason: Broken, message: it broke, involvedObject: { name: a } }]

an unknown field is refused unless the write says otherwise:
  - load: [{ name: a }]
  - watch:
  - controller:
  - context: { verb: patch, body: { dta: { k: v } } }
    error: { kind: invalid, message: dta }
  - context: { verb: patch, field_validation: ignore, body: { dta: { k: v } } }
  - create: { body: { metadata: { name: b }, dta: {} } }
    error: { kind: invalid, message: dta }
  - create: { field_validation: warn, body: { metadata: { name: b }, dta: {} } }

an object that has left the selector is cleaned up when it is deleted:
  - load: [{ name: a, labels: { app: web } }]
  - watch: { labels: app=web }
  - controller: { finalizer: example.com/cleanup }
  - patch: { name: a, body: { metadata: { labels: { app: other } } } }
  - calls:
  - delete: { name: a }
  - calls:
    expect: [{ handler: finalize, object: { metadata: { labels: { app: other } } } }]
  - write: { verb: get, name: a }
    error: { kind: not_found }
