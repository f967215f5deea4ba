# The selectors keep a webhook that is down from blocking the system, or its own repair.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: foo-webhooks
  annotations:
    cert-manager.io/inject-ca-from: foo-system/foo-webhooks
webhooks:
  - name: mutate.foo.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: foo-webhooks, namespace: foo-system, path: /mutate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}
    objectSelector:
      matchExpressions:
        - {key: example.com/checked, operator: Exists}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, foo-system]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: foo-webhooks
  annotations:
    cert-manager.io/inject-ca-from: foo-system/foo-webhooks
webhooks:
  - name: validate.foo.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: foo-webhooks, namespace: foo-system, path: /validate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}
    objectSelector:
      matchExpressions:
        - {key: example.com/checked, operator: Exists}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, foo-system]}
