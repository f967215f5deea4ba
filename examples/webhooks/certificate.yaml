# Needs cert-manager, which writes tls.crt and tls.key to the Secret, and renews them.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: foo-webhooks, namespace: foo-system}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: foo-webhooks, namespace: foo-system}
spec:
  secretName: foo-webhooks-tls
  dnsNames: [foo-webhooks.foo-system.svc]
  issuerRef: {name: foo-webhooks}
