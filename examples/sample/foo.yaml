apiVersion: example.com/v1
kind: Foo
metadata:
  name: example
spec:
  deploymentName: example-web
  replicas: 2
