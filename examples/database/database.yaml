apiVersion: example.com/v1
kind: Database
metadata:
  name: orders
spec:
  version: 17
  storage: 1024Mi
