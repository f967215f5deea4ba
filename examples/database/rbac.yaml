apiVersion: v1
kind: Namespace
metadata:
  name: database-system
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: database, namespace: database-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: database}
rules:
  - {apiGroups: [example.com], resources: [databases], verbs: [list, watch, patch]}
  - {apiGroups: [example.com], resources: [databases/status], verbs: [patch]}
  - {apiGroups: [example.com], resources: [databases/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [secrets], verbs: [list, watch, create]}
  - {apiGroups: [""], resources: [services], verbs: [list, watch, create, patch]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [list, watch, create, patch]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: database}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: database}
subjects:
  - {kind: ServiceAccount, name: database, namespace: database-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: database, namespace: database-system}
rules:
  # A creation cannot be limited by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [database]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: database, namespace: database-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: database}
subjects:
  - {kind: ServiceAccount, name: database, namespace: database-system}
