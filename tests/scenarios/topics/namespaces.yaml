a watch follows namespaces as they match and stop matching:
  - load:
      - { kind: Namespace, name: shop }
      - { kind: Namespace, name: bank }
      - { name: a, namespace: shop }
      - { name: b, namespace: bank }
  - watch: { namespace_labels: team=shop }
  - synced:
  - list:
    expect: []
  - subscribe:
  - patch: { kind: namespaces, name: shop, body: { metadata: { labels: { team: shop } } } }
  - events:
    expect: [{ type: added, key: shop/a }]
  - get: { name: bank/b }
    expect: null
  - patch: { kind: namespaces, name: bank, body: { metadata: { labels: { team: shop } } } }
  - patch: { kind: namespaces, name: shop, body: { metadata: { labels: { team: other } } } }
  - events:
    expect: [{ type: added, key: bank/b }, { type: deleted, key: shop/a }]
  - list:
    expect: [{ metadata: { name: b } }]
  - health:
    expect: live

a namespace that stops matching runs no finalizer, but a later deletion there does:
  - load:
      - { kind: Namespace, name: shop, labels: { team: shop } }
      - { name: a, namespace: shop }
  - watch: { namespace_labels: team=shop }
  - controller: { finalizer: example.com/cleanup }
  - calls:
    expect: [{ handler: reconcile, key: shop/a }]
  - patch: { kind: namespaces, name: shop, body: { metadata: { labels: { team: other } } } }
  - calls:
    expect: []
  - delete: { name: a, namespace: shop }
  - calls:
    expect: [{ handler: finalize, key: shop/a }]

namespace labels do not apply to a cluster-scoped kind:
  - watch: { kind: namespaces, namespace_labels: team=shop }
  - synced:
    error: { kind: invalid, message: cluster-scoped }

a bad selector on namespaces is an error:
  - watch: { namespace_labels: "team in" }
  - synced:
    error: { kind: invalid, message: bad label selector }
