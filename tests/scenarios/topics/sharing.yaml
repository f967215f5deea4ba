identical watches share one upstream, and closing one leaves the other:
  - watch:
  - watch: { id: twin }
  - explain:
    expect: [{ handles: 2 }]
  - requests: { verb: watch }
    expect: [{ kind: configmaps }]
  - close:
  - load: [{ name: a }]
  - size: { id: twin }
    expect: 1

a contained watch makes no request, and holds only its own objects:
  - load: [{ name: a, labels: { app: web } }, { name: b }]
  - watch:
  - requests:
  - watch: { id: web, labels: app=web }
  - list: { id: web }
    expect: [{ metadata: { name: a } }]
  - requests:
    expect: []

watches that differ in one label's value are joined:
  - watch: { labels: env=dev }
  - watch: { id: prod, labels: env=prod }
  - explain:
    eventually: true
    expect: [{ labels: "env in (dev,prod)", handles: 2 }]

with sharing off each watch has its own upstream:
  - start: { sharing: "off" }
  - watch:
  - watch: { id: twin }
  - explain:
    expect: [{ handles: 1 }, { handles: 1 }]
