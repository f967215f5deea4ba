each verb returns what the server stored:
  - create: { body: { metadata: { name: a }, data: { one: "1" } } }
    expect: { kind: ConfigMap, metadata: { namespace: default }, data: { one: "1" } }
  - patch: { name: a, body: { data: { one: null, two: "2" } } }
    expect: { data: { one: <absent>, two: "2" } }
  - apply: { body: { metadata: { name: a }, data: { three: "3" } } }
    expect: { data: { two: "2", three: "3" } }
  - replace: { body: { metadata: { name: a }, data: { four: "4" } } }
    expect: { data: { two: <absent>, four: "4" } }
  - delete: { name: a }
  - write: { verb: get, name: a }
    error: { kind: not_found, status: 404, reason: NotFound }

a write goes to the body's namespace, else to the resource's:
  - create: { namespace: kube-system, body: { metadata: { name: a } } }
    expect: { metadata: { namespace: kube-system } }
  - create: { namespace: kube-system, body: { metadata: { name: a, namespace: default } } }
    expect: { metadata: { namespace: default } }

writing back a stale object is a conflict:
  - load: [{ name: a }]
  - watch:
  - disconnect:
  - patch: { name: a, body: { data: { step: "1" } } }
  - rewrite: { name: default/a }
    error: { kind: conflict, status: 409, reason: Conflict }
