an object that enters the selector is added, and one that leaves is deleted:
  - load: [{ name: a }]
  - watch: { labels: app=web }
  - subscribe:
  - patch: { name: a, body: { metadata: { labels: { app: web } } } }
  - patch: { name: a, body: { metadata: { labels: { app: db } } } }
  - events:
    expect: [{ type: added }, { type: deleted, object: { metadata: { labels: { app: web } } } }]

a listing narrows the cache by namespace and labels:
  - load: [{ name: a, labels: { app: web } }, { name: b }, { name: c, namespace: kube-system }]
  - watch:
  - list: { labels: "app in (web,db)" }
    expect: [{ metadata: { name: a } }]
  - list: { namespace: kube-system }
    expect: [{ metadata: { name: c } }]

a union is the least selector that holds both:
  - union: { labels: "env=dev,app=web", value: "app=web,env=prod" }
    expect: app=web,env in (dev,prod)
  - union: { labels: app=web, value: env=prod }
    expect: ""
