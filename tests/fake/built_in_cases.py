"""Objects of the kinds that operators make, and changes to them that are right and wrong.

A case is a kind, then edits. The first makes the object from the kind's plain one, and each other
is a later write. An edit maps dotted paths to values; `pod` and `c` are short for the Pod's spec
and its first container. The last write of a case in `INVALID` is refused.
"""

from tests.fake.rest import Json

RBAC = "rbac.authorization.k8s.io"
LABELS = {"app": "a"}
CONTAINER = {"name": "main", "image": "db:1"}
SIZE = "spec.resources.requests.storage"
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
CLAIMS = {"spec.volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": CLAIM}]}
MOUNT = {"c.volumeMounts": [{"name": "data", "mountPath": "/data"}]}
NODE_PORT = {"spec.type": "NodePort"}
BALANCER = {"spec.type": "LoadBalancer", "spec.externalTrafficPolicy": "Local"}
EXTERNAL = {"spec.type": "ExternalName", "spec.externalName": "db.example.com"}
TLS = {"type": "kubernetes.io/tls"}
PATH = "spec.rules.0.http.paths.0"

_TEMPLATE = {"metadata": {"labels": LABELS}, "spec": {"containers": [CONTAINER]}}
_REPLICATED = {"spec": {"selector": {"matchLabels": LABELS}, "template": _TEMPLATE}}
_JOB = {"spec": {"template": {"spec": {"containers": [CONTAINER], "restartPolicy": "Never"}}}}
_BACKEND = {"service": {"name": "a", "port": {"number": 80}}}
_RULE = {"http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": _BACKEND}]}}
_TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}
_BINDING = {
    "roleRef": {"kind": "Role", "name": "a"},
    "subjects": [{"kind": "User", "name": "a"}, {"kind": "ServiceAccount", "name": "a"}],
}

# Each kind's API version and plain object.
KINDS: dict[str, tuple[str, Json]] = {
    "Pod": ("v1", {"spec": _TEMPLATE["spec"]}),
    "Deployment": ("apps/v1", _REPLICATED),
    "ReplicaSet": ("apps/v1", _REPLICATED),
    "DaemonSet": ("apps/v1", _REPLICATED),
    "StatefulSet": ("apps/v1", {"spec": _REPLICATED["spec"] | {"serviceName": "a"}}),
    "Job": ("batch/v1", _JOB),
    "CronJob": ("batch/v1", {"spec": {"schedule": "@daily", "jobTemplate": _JOB}}),
    "Service": ("v1", {"spec": {"selector": LABELS, "ports": [{"port": 80}]}}),
    "Secret": ("v1", {"data": {"a": "YQ=="}}),
    "ConfigMap": ("v1", {"data": {"a": "a"}}),
    "PersistentVolumeClaim": ("v1", {"spec": CLAIM}),
    "Role": (f"{RBAC}/v1", {"rules": [{"apiGroups": [""], "resources": ["*"], "verbs": ["get"]}]}),
    "RoleBinding": (f"{RBAC}/v1", _BINDING),
    "Ingress": ("networking.k8s.io/v1", {"spec": {"rules": [_RULE]}}),
    "NetworkPolicy": ("networking.k8s.io/v1", {"spec": {"podSelector": {}}}),
    "PodDisruptionBudget": ("policy/v1", {"spec": {"minAvailable": 1}}),
    "HorizontalPodAutoscaler": (
        "autoscaling/v2",
        {"spec": {"scaleTargetRef": _TARGET, "maxReplicas": 3}},
    ),
    "Lease": ("coordination.k8s.io/v1", {"spec": {"leaseDurationSeconds": 15}}),
}

_FIELD = {"fieldRef": {"fieldPath": "metadata.name"}}
_RICH = {
    "c.ports": [{"name": "http", "containerPort": 80}],
    "c.env": [{"name": "1 a", "valueFrom": _FIELD}],
    "c.livenessProbe": {"httpGet": {"port": "http"}},
    "c.readinessProbe": {"grpc": {"port": 80}},
    "c.lifecycle.preStop.httpGet.port": 80,
    "c.resources": {"limits": {"cpu": "1", "memory": "1Gi"}, "requests": {"memory": "1G"}},
    "pod.serviceAccountName": "a",
    "pod.hostNetwork": True,
    "pod.initContainers": [
        {"name": f"init-{at}", "image": image}
        for at, image in enumerate(["a", "a:latest", "a.io:5000/a", "a@sha256:" + "0" * 64])
    ],
    "pod.volumes": [
        {"name": "data"},
        {"name": "a", "secret": {"secretName": "a"}},
        {"name": "b", "hostPath": {"path": "/a"}},
        {"name": "c", "projected": {"sources": [{"serviceAccountToken": {"path": "a"}}]}},
        {"name": "d", "downwardAPI": {"items": [{"path": "a"} | _FIELD]}},
        {"name": "e", "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM}}},
    ],
} | MOUNT

VALID: list[tuple] = [
    *[(kind, {}, {"metadata.labels.a": "b"}) for kind in KINDS],
    ("Pod", _RICH, {"c.image": "db:2"}),
    ("Pod", {"c.resources.limits": {"cpu": "1", "memory": "1Gi"}}),
    ("Pod", {"pod.priorityClassName": "system-node-critical"}),
    ("Deployment", _RICH, {"spec.replicas": 0}),
    ("Deployment", {"spec.strategy.type": "Recreate"}),
    ("Deployment", {"spec.strategy.rollingUpdate.maxUnavailable": 0}),
    ("DaemonSet", {"spec.updateStrategy.type": "OnDelete"}),
    ("StatefulSet", CLAIMS | MOUNT, {"spec.replicas": 3, "spec.revisionHistoryLimit": 1}),
    ("StatefulSet", {"spec.updateStrategy.type": "RollingUpdate"}),
    ("Job", {"spec.parallelism": 2, "spec.template.metadata.labels": LABELS}),
    ("Job", {"metadata.labels": {"a": "b"}}, {"spec.parallelism": 3}),
    ("Job", {"spec.suspend": True}, {"pod.nodeSelector": LABELS}),
    *[("CronJob", {"spec.schedule": it}) for it in ["*/5 1-3,7 ? JAN mon-fri", "@every 1h"]],
    ("Service", {"spec.clusterIP": "None"}),
    ("Service", {"spec.clusterIP": "None", "spec.selector": None, "spec.ports": None}),
    ("Service", {"spec.sessionAffinity": "ClientIP"}, {"spec.sessionAffinity": "None"}),
    ("Service", {}, NODE_PORT, {"spec.ports.0.targetPort": "http"}, {"spec.type": "ClusterIP"}),
    ("Service", BALANCER, {"spec.selector.b": "b"}, NODE_PORT),
    ("Service", {}, EXTERNAL, {"spec.type": "ClusterIP", "spec.externalName": None}),
    ("Secret", TLS | {"data": {"tls.crt": "YQ==", "tls.key": "YQ=="}}),
    ("Secret", {"type": "kubernetes.io/basic-auth", "data.username": "YQ=="}),
    ("PersistentVolumeClaim", {}, {"spec.volumeName": "a", "spec.storageClassName": "a"}),
    ("Role", {"metadata.name": "system:A"}),
    ("NetworkPolicy", {"spec.egress": [{"ports": [{"port": 53}]}]}),
    ("HorizontalPodAutoscaler", {"spec.behavior.scaleDown.stabilizationWindowSeconds": 1}),
]

INVALID: list[tuple] = [
    ("Pod", {"pod.containers": None}),
    ("Pod", {"pod.containers": [CONTAINER, CONTAINER], "pod.initContainers": [CONTAINER]}),
    ("Pod", {"c.name": "A", "c.image": None, "c.imagePullPolicy": "a", "pod.hostname": "a.b"}),
    ("Pod", {"c.ports": [{"name": "a", "containerPort": it} for it in (1, 70000)]}),
    ("Pod", {"c.ports": [{"name": "a-name-that-is-long", "containerPort": 1, "protocol": "tcp"}]}),
    ("Pod", {"c.env": [{"name": "a=", "value": "a", "valueFrom": _FIELD}]}),
    ("Pod", {"c.env": [{"name": "a", "valueFrom": {"secretKeyRef": {"name": "A"}}}]}),
    ("Pod", {"c.resources": {"limits": {"memory": "1G"}, "requests": {"memory": "1Gi"}}}),
    ("Pod", {"c.resources.requests": {"cpu": "-1", "mem": "1"}}),
    ("Pod", {"c.livenessProbe.successThreshold": 2, "c.startupProbe.tcpSocket.port": 0}),
    ("Pod", {"c.readinessProbe": {"exec": {"command": ["a"]}, "tcpSocket": {"port": 1}}}),
    ("Pod", {"pod.volumes": [{"name": "a"}, {"name": "a"}, {"name": "b", "secret": {}}]}),
    ("Pod", {"pod.tolerations": [{"value": "a", "effect": "a"}], "pod.nodeSelector.a": "a b"}),
    ("Pod", _RICH | {"c.volumeMounts": [{"name": "a", "mountPath": "/", "subPath": "/"}] * 2}),
    ("Pod", _RICH | {"pod.initContainers.0.readinessProbe.tcpSocket.port": 1}),
    ("Pod", {}, {"c.args": ["a"]}),
    *[
        (kind, edit)
        for kind in ["Deployment", "ReplicaSet", "DaemonSet", "StatefulSet"]
        for edit in [
            MOUNT,
            {"spec.template.metadata.labels": {"a": "a b"}},
            {"pod.restartPolicy": "Never", "pod.activeDeadlineSeconds": 1},
        ]
    ],
    *[(kind, {"spec.selector": None}) for kind in ["Deployment", "ReplicaSet", "StatefulSet"]],
    ("Deployment", {"spec.replicas": -1, "spec.minReadySeconds": 600}),
    ("Deployment", {"spec.strategy.rollingUpdate": {"maxSurge": 0, "maxUnavailable": "0%"}}),
    ("Deployment", {"spec.strategy.rollingUpdate": {"maxSurge": "1", "maxUnavailable": "101%"}}),
    ("Deployment", {"spec.strategy": {"type": "Recreate", "rollingUpdate": {"maxSurge": 1}}}),
    (
        "Deployment",
        {},
        {"spec.selector.matchLabels.a": "a", "spec.template.metadata.labels.a": "a"},
    ),
    ("StatefulSet", {"metadata.name": "a.b"}),
    ("StatefulSet", {"spec.podManagementPolicy": "a", "spec.updateStrategy.type": "a"}),
    ("StatefulSet", CLAIMS, {f"spec.volumeClaimTemplates.0.{SIZE}": "2Gi"}),
    ("StatefulSet", {"spec.serviceName": "a"}, {"spec.serviceName": "b"}),
    ("Job", {"pod.restartPolicy": None, "spec.backoffLimit": -1}),
    ("Job", {"metadata.name": "a" * 64, "metadata.labels": LABELS}),
    ("Job", {}, {"c.image": "db:2", "spec.completions": 2}),
    *[
        ("CronJob", {"spec.schedule": it})
        for it in ["* * * *", "60 * * * *", "* * * * 7", "*/0 * * * *", "@a", "TZ=UTC * * * * *"]
    ],
    ("CronJob", {"metadata.name": "a" * 53, "spec.concurrencyPolicy": "a"}),
    ("Service", {"metadata.name": "1db"}),
    ("Service", {"spec.ports": None, "spec.selector.a": "a b"}),
    ("Service", {"spec.ports": [{"port": 80}, {"port": 80}, {"name": "A", "port": 70000}]}),
    ("Service", {"spec.ports.0.nodePort": 30000, "spec.externalTrafficPolicy": "Local"}),
    ("Service", NODE_PORT | {"spec.ports.0.nodePort": 80}),
    ("Service", NODE_PORT | {"spec.clusterIP": "None"}),
    ("Service", {"spec.type": "ExternalName"}),
    ("Service", {"spec.ipFamilyPolicy": "RequireDualStack"}),
    ("Service", {}, {"spec.clusterIP": "None"}),
    *[
        ("Secret", {"type": f"kubernetes.io/{it}"})
        for it in ["tls", "basic-auth", "ssh-auth", "dockercfg", "service-account-token"]
    ],
    ("Secret", {"type": "kubernetes.io/dockerconfigjson", "data": {".dockerconfigjson": "YQ=="}}),
    ("Secret", {}, {"type": "a"}),
    ("Secret", {"immutable": True}, {"data.a": "Yg==", "immutable": False}),
    ("ConfigMap", {"data.a/b": "a", "binaryData.a": "YQ=="}),
    ("ConfigMap", {"immutable": True}, {"data.a": "b"}),
    ("PersistentVolumeClaim", {"spec.accessModes": None, "spec.resources": None}),
    ("PersistentVolumeClaim", {"spec.accessModes": ["a"], SIZE: "0"}),
    ("PersistentVolumeClaim", {}, {SIZE: "2Gi"}),
    ("Role", {"rules": [{"resources": ["pods"]}, {"nonResourceURLs": ["/"], "verbs": ["get"]}]}),
    ("RoleBinding", {"roleRef.kind": "a", "subjects.0.kind": "a", "subjects.1.apiGroup": RBAC}),
    ("RoleBinding", {}, {"roleRef.name": "b"}),
    ("Ingress", {"spec.rules": None}),
    ("Ingress", {f"{PATH}.path": "a", "spec.rules.0.host": "A"}),
    ("Ingress", {f"{PATH}.backend.service.port": None}),
    ("Ingress", {f"{PATH}.pathType": None}),
    ("NetworkPolicy", {"spec.ingress": [{"from": [{}], "ports": [{"port": 0}]}]}),
    ("PodDisruptionBudget", {"spec.maxUnavailable": "101%"}),
    ("HorizontalPodAutoscaler", {"spec.minReplicas": 4}),
    ("Lease", {"spec.leaseDurationSeconds": 0}),
]
