apiVersion: v1
kind: Namespace
metadata:
  name: foo-system
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: foo-controller, namespace: foo-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: foo-controller}
rules:
  - {apiGroups: [example.com], resources: [foos], verbs: [list, watch]}
  - {apiGroups: [example.com], resources: [foos/status], verbs: [patch]}
  # Some clusters ask for this before an owner reference may block a deletion.
  - {apiGroups: [example.com], resources: [foos/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: foo-controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: foo-controller}
subjects:
  - {kind: ServiceAccount, name: foo-controller, namespace: foo-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: foo-controller, namespace: foo-system}
rules:
  # A creation cannot be limited by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [foo-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: foo-controller, namespace: foo-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: foo-controller}
subjects:
  - {kind: ServiceAccount, name: foo-controller, namespace: foo-system}
