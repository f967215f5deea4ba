//! The hand-coded defaults of the kinds that are not workloads, Services, Secrets, claims or RBAC.
//!
//! Each is from its group's `defaults.go`, such as
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/storage/v1/defaults.go>

use serde_json::{Value, json};

use crate::fake::kinds::ServedKind;
use crate::fake::values::items;
use crate::fake::versions::cpu_metrics;

/// Fills in the members of `defaults` in each object at `path`, where `*` is every item of a list.
fn fill(value: &mut Value, path: &str, defaults: &Value) {
    each(value, path, &|object| {
        let Some(members) = object.as_object_mut() else { return };
        for (key, default) in defaults.as_object().into_iter().flatten() {
            let member = members.entry(key).or_insert(Value::Null);
            if member.is_null() {
                *member = default.clone();
            }
        }
    });
}

fn each(value: &mut Value, path: &str, change: &dyn Fn(&mut Value)) {
    match path.split_once('.').unwrap_or((path, "")) {
        ("", _) => change(value),
        ("*", rest) => {
            value.as_array_mut().into_iter().flatten().for_each(|it| each(it, rest, change));
        }
        (key, rest) => value.get_mut(key).into_iter().for_each(|it| each(it, rest, change)),
    }
}

pub(super) fn set_other_defaults(body: &mut Value, kind: &ServedKind) {
    let tcp = || json!({ "protocol": "TCP" });
    let https = || json!({ "port": 443 });
    match kind.name.as_str() {
        "APIService" => fill(body, "spec.service", &https()),
        "CSIDriver" => {
            let defaults = json!({
                "attachRequired": true, "podInfoOnMount": false, "storageCapacity": false,
                "fsGroupPolicy": "ReadWriteOnceWithFSType", "volumeLifecycleModes": ["Persistent"],
                "requiresRepublish": false, "seLinuxMount": false,
            });
            fill(body, "spec", &defaults);
        }
        "CustomResourceDefinition" => {
            fill(body, "spec", &json!({ "conversion": { "strategy": "None" } }));
            fill(body, "spec.conversion.webhook.clientConfig.service", &https());
        }
        "EndpointSlice" => fill(body, "ports.*", &json!({ "name": "", "protocol": "TCP" })),
        "Endpoints" => fill(body, "subsets.*.ports.*", &tcp()),
        "FlowSchema" if body["spec"]["matchingPrecedence"] == 0 => {
            body["spec"]["matchingPrecedence"] = 1000.into();
        }
        "HorizontalPodAutoscaler" => autoscaler(&mut body["spec"], kind),
        "IngressClass" => fill(body, "spec.parameters", &json!({ "scope": "Cluster" })),
        "LimitRange" => each(body, "spec.limits.*", &limits),
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            each(body, "webhooks.*", &matching);
            fill(body, "webhooks.*", &json!({ "failurePolicy": "Fail", "timeoutSeconds": 10 }));
            fill(body, "webhooks.*.clientConfig.service", &https());
            if kind.name.starts_with("Mutating") {
                fill(body, "webhooks.*", &json!({ "reinvocationPolicy": "Never" }));
            }
        }
        "NetworkPolicy" => {
            let has_egress = !items(&body["spec"]["egress"]).is_empty();
            let types = if has_egress { json!(["Ingress", "Egress"]) } else { json!(["Ingress"]) };
            fill(body, "spec", &json!({ "policyTypes": types }));
            fill(body, "spec.ingress.*.ports.*", &tcp());
            fill(body, "spec.egress.*.ports.*", &tcp());
        }
        "Node" => {
            let capacity = body["status"]["capacity"].clone();
            fill(body, "status", &json!({ "allocatable": capacity }));
        }
        "PersistentVolume" => {
            let defaults =
                json!({ "persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem" });
            fill(body, "spec", &defaults);
            fill(body, "spec.hostPath", &json!({ "type": "" }));
            fill(body, "status", &json!({ "phase": "Pending" }));
        }
        "PriorityClass" => fill(body, "", &json!({ "preemptionPolicy": "PreemptLowerPriority" })),
        "PriorityLevelConfiguration" => priority_level(&mut body["spec"]),
        "ResourceClaim" => each(body, "spec.devices.requests.*", &device_request),
        "ResourceClaimTemplate" => each(body, "spec.spec.devices.requests.*", &device_request),
        "StorageClass" => {
            fill(body, "", &json!({ "reclaimPolicy": "Delete", "volumeBindingMode": "Immediate" }));
        }
        "ValidatingAdmissionPolicy" => {
            fill(body, "spec", &json!({ "failurePolicy": "Fail" }));
            each(body, "spec.matchConstraints", &matching);
        }
        "ValidatingAdmissionPolicyBinding" => each(body, "spec.matchResources", &matching),
        _ => {}
    }
}

fn autoscaler(spec: &mut Value, kind: &ServedKind) {
    fill(spec, "", &json!({ "minReplicas": 1 }));
    if kind.version == "v1" {
        return;
    }
    let policy = |name, value| json!({ "type": name, "value": value, "periodSeconds": 15 });
    let up = json!({
        "stabilizationWindowSeconds": 0, "selectPolicy": "Max",
        "policies": [policy("Pods", 4), policy("Percent", 100)],
    });
    let down = json!({ "selectPolicy": "Max", "policies": [policy("Percent", 100)] });
    fill(spec, "", &json!({ "metrics": cpu_metrics(80.into()) }));
    fill(spec, "behavior", &json!({ "scaleUp": {}, "scaleDown": {} }));
    fill(spec, "behavior.scaleUp", &up);
    fill(spec, "behavior.scaleDown", &down);
}

fn limits(item: &mut Value) {
    if item["type"] == "Container" {
        fill(item, "", &json!({ "default": {}, "defaultRequest": {} }));
        for (to, from) in
            [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")]
        {
            let amounts = item.get(from).cloned().unwrap_or_default();
            fill(item, to, &amounts);
        }
    }
}

/// Which requests a webhook or a policy is for.
fn matching(criteria: &mut Value) {
    let all = json!({ "matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {} });
    fill(criteria, "", &all);
    for rules in ["rules.*", "resourceRules.*", "excludeResourceRules.*"] {
        fill(criteria, rules, &json!({ "scope": "*" }));
    }
}

fn priority_level(spec: &mut Value) {
    fill(spec, "exempt", &json!({ "nominalConcurrencyShares": 0, "lendablePercent": 0 }));
    fill(spec, "limited", &json!({ "nominalConcurrencyShares": 30, "lendablePercent": 0 }));
    each(spec, "limited.limitResponse.queuing", &|queuing| {
        for (key, default) in [("handSize", 8), ("queues", 64), ("queueLengthLimit", 50)] {
            if queuing[key] == 0 {
                queuing[key] = default.into();
            }
        }
    });
}

fn device_request(request: &mut Value) {
    for path in ["exactly", "firstAvailable.*"] {
        fill(request, path, &json!({ "allocationMode": "ExactCount" }));
        each(request, path, &|it| {
            if it["allocationMode"] == "ExactCount" {
                fill(it, "", &json!({ "count": 1 }));
            }
        });
    }
}
