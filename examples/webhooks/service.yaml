apiVersion: v1
kind: Service
metadata: {name: foo-webhooks, namespace: foo-system}
spec:
  selector: {deckwatch/operator: foo-controller}
  ports:
    - {name: https, port: 443, targetPort: 9443}
