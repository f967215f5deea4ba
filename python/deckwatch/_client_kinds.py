"""The kind that a model of the official client stands for. Its class name lacks only the group."""

import re

from . import _client_models

_KINDS = {
    "": """Binding ComponentStatus ConfigMap Endpoints LimitRange Namespace Node PersistentVolume
        PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service
        ServiceAccount""",
    "admissionregistration.k8s.io": """MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
        MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
        ValidatingWebhookConfiguration""",
    "apiextensions.k8s.io": "CustomResourceDefinition",
    "apiregistration.k8s.io": "APIService",
    "apps": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "authentication.k8s.io": "SelfSubjectReview TokenRequest TokenReview",
    "authorization.k8s.io": """LocalSubjectAccessReview SelfSubjectAccessReview
        SelfSubjectRulesReview SubjectAccessReview""",
    "autoscaling": "HorizontalPodAutoscaler Scale",
    "batch": "CronJob Job",
    "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle PodCertificateRequest",
    "coordination.k8s.io": "Lease LeaseCandidate",
    "discovery.k8s.io": "EndpointSlice",
    "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
    "networking.k8s.io": "IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR",
    "node.k8s.io": "RuntimeClass",
    "policy": "PodDisruptionBudget",
    "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "resource.k8s.io": """DeviceClass DeviceTaintRule ResourceClaim ResourceClaimTemplate
        ResourceSlice""",
    "scheduling.k8s.io": "PriorityClass",
    "storage.k8s.io": """CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment
        VolumeAttributesClass""",
}
_GROUP_OF_KIND = {kind: group for group, kinds in _KINDS.items() for kind in kinds.split()}
# Kinds whose names several groups use.
_GROUP_OF_CLASS = {"CoreV1Event": "", "EventsV1Event": "events.k8s.io", "V1Eviction": "policy"}


def api_version_and_kind(model: type) -> tuple[str, str] | None:
    if not _client_models.is_class(model):
        return None
    generated = _client_models.generated(model)
    found = re.fullmatch(r"[A-Za-z]*?(V\d+(?:(?:alpha|beta)\d+)?)(\w+)", generated.__name__)
    # The same generator makes models of custom kinds, whose names may be anything.
    is_official = generated.__module__.partition(".")[0] in ("kubernetes", "kubernetes_asyncio")
    if not (found and is_official and "metadata" in vars(generated)["openapi_types"]):
        return None
    group = _GROUP_OF_CLASS.get(generated.__name__, _GROUP_OF_KIND.get(found[2]))
    return None if group is None else (f"{group}/{found[1].lower()}".lstrip("/"), found[2])
