a condition merges by type, and its time moves only with its status:
  - load:
      - &crd
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        name: foos.x.io
        spec:
          group: x.io
          scope: Namespaced
          names: { kind: Foo, plural: foos }
          versions:
            - name: v1
              served: true
              storage: true
              subresources: { status: {} }
              schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
      - &foo { apiVersion: x.io/v1, kind: Foo, name: a, spec: { size: 1 } }
  - patch:
      kind: foos
      name: a
      body: { spec: { size: 2 } }
  - watch: { kind: foos }
  - controller:
  - context:
      verb: status
      body: { conditions: [{ type: Theirs, status: "True" }, { type: Up, status: "True", lastTransitionTime: &then "2001-01-01T00:00:00Z" }] }
  - context: { verb: condition, type: Up, holds: true, reason: Pinged, message: "in 3 ms 😀" }
    expect:
      status:
        conditions:
          - { type: Theirs, status: "True" }
          - { type: Up, status: "True", reason: Pinged, message: "in 3 ms 😀", observedGeneration: 2, lastTransitionTime: *then }
  - context: { verb: condition, type: Up }
    expect: { status: { conditions: [{ type: Theirs }, { status: Unknown, reason: Unknown, message: "" }] } }
  - context: { verb: condition, type: Up, holds: false, reason: not a word }
    error: { kind: invalid, message: not a reason }

a retry shows on the object, and waits as long as it says:
  - load: [*crd, *foo]
  - watch: { kind: foos }
  - controller: { ready: Ready, trigger: generation, failures: 1, raises: retry, seconds: 30 }
  - write: &get { verb: get, kind: foos, name: a }
    expect: { status: { conditions: [{ type: Ready, status: "False", reason: Retrying, message: not yet }] } }
  - watch: { id: events, kind: events }
  - list: { id: events }
    expect: [{ type: Warning, reason: Retrying, message: not yet, involvedObject: { name: a } }]
  - advance: { seconds: 25 }
  - calls:
    expect: [{ attempt: 1, causes: [{ type: added, kind: foos.x.io, key: default/a }] }]
  - advance: { seconds: 5 }
  - calls:
    expect: [{ attempt: 2, causes: [{ type: retry, kind: null, key: null }] }]
  - write: *get
    expect: { status: { conditions: [{ status: "True", reason: Reconciled, message: "" }] } }

a permanent failure is not tried again until something changes:
  - load: [*crd, *foo]
  - watch: { kind: foos }
  - controller: { ready: Ready, failures: 9, raises: permanent }
  - advance: { seconds: 5000 }
  - calls:
    expect: [{ attempt: 1 }]
  - write: *get
    expect: { status: { conditions: [{ status: "False", reason: InvalidSpec, message: it cannot work }] } }
  - patch: { kind: foos, name: a, body: { spec: { size: 3 } } }
  - calls:
    expect: [{ attempt: 2 }]
  - write: *get
    expect: { status: { conditions: [{ status: "False", observedGeneration: 2 }] } }

the text of any other error stays off the object:
  - load: [*crd, *foo]
  - watch: { kind: foos }
  - controller: { ready: Ready, failures: 1, backoff: 60 }
  - write: *get
    expect: { status: { conditions: [{ reason: ReconcileFailed, message: &general "the reconcile failed; see the operator's log" }] } }
  - watch: { id: events, kind: events }
  - list: { id: events }
    expect: [{ type: Warning, reason: ReconcileFailed, message: *general }]

an object that does not fit its model is told so:
  - load: [{ name: a, data: { size: big } }]
  - watch: { strict: true }
  - controller:
  - watch: { id: events, kind: events }
  - list: { id: events }
    expect: [{ type: Warning, reason: InvalidObject }]

ready waits for an applied child:
  - load: [*crd, *foo]
  - watch: { kind: foos }
  - watch: { id: claims, kind: persistentvolumeclaims }
  - controller:
      ready: Ready
      owns: claims
      apply:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: { name: data }
        spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
  - write: *get
    expect: { status: { conditions: [{ status: "False", reason: ChildNotReady, message: "PersistentVolumeClaim default/data: it is not bound" }] } }
  - context: { verb: patch, kind: persistentvolumeclaims, name: data, subresource: status, body: { status: { phase: Bound } } }
  - write: *get
    expect: { status: { conditions: [{ status: "True" }] } }

get asks the server, and gives nothing for an absent object:
  - load: [{ name: a }, { kind: Secret, name: db, data: { k: eA== } }]
  - watch:
  - controller:
  - context: { verb: get, kind: secrets, name: db }
    expect: { data: { k: eA== } }
  - context: { verb: get, kind: secrets, name: other }
    expect: null
  - context: { verb: get, kind: gizmos, name: db }
    error: { kind: not_found }
