apiVersion: apps/v1
kind: Deployment
metadata: {name: foo-controller, namespace: foo-system}
spec:
  replicas: 2
  selector:
    matchLabels: {app: foo-controller}
  template:
    metadata:
      labels: {app: foo-controller}
    spec:
      serviceAccountName: foo-controller
      containers:
        - name: controller
          # Your image, with the deckwatch wheel and controller.py in it.
          image: foo-controller:latest
          command: [python, controller.py]
          env:
            - {name: SERVE, value: ":8080"}
          ports:
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 65532
