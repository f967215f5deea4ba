big integers, unknown fields, odd keys and any text survive a watch and a replace:
  - load:
      - &definition
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        name: widgets.example.com
        spec:
          group: example.com
          scope: Namespaced
          names: { kind: Widget, plural: widgets }
          versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
      - apiVersion: example.com/v1
        kind: Widget
        name: a
        spec: &spec
          integers: [9007199254740993, -9223372036854775808, 9223372036854775807, 7]
          lookalike: "9007199254740993"
          fraction: 0.1
          unknown: { nested: [{ flag: true }, [], ""] }
          __proto__: { polluted: true }
          text: "żółć 日本語 🦀 \" \\ \n \u2028"
  - watch: { kind: widgets }
  - subscribe:
  - events:
    expect: [{ object: { spec: *spec } }]
  - rewrite: { kind: widgets, name: default/a }
    expect: { spec: *spec }
  - write: { verb: get, kind: widgets, name: a }
    expect: { spec: *spec, metadata: { generation: 1 } }

a watch that waits for its kind is empty until that is installed:
  - watch: { kind: widgets.example.com, if_missing: wait }
  - synced:
  - size:
    expect: 0
  - health:
    expect: waiting
  - load: [*definition, { apiVersion: example.com/v1, kind: Widget, name: a }]
  - list:
    expect: [{ kind: Widget, metadata: { name: a } }]

a pruned object has only what is kept, and cannot be written back:
  - load: [{ name: a, data: { kept: "1", other: "2" } }]
  - watch: { keep: [data.kept] }
  - get: { name: default/a }
    expect: { metadata: { name: a }, data: { kept: "1", other: <absent> } }
  - rewrite: { name: default/a }
    error: { kind: invalid }
