apiVersion: v1
kind: Namespace
metadata:
  name: replicator-system
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: replicator, namespace: replicator-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: replicator}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  # A failure, such as a name that is taken, shows as an Event on the source.
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: replicator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: replicator}
subjects:
  - {kind: ServiceAccount, name: replicator, namespace: replicator-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: replicator, namespace: replicator-system}
rules:
  # A creation cannot be limited by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [replicator]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: replicator, namespace: replicator-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: replicator}
subjects:
  - {kind: ServiceAccount, name: replicator, namespace: replicator-system}
