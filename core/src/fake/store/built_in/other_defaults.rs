//! The hand-coded defaults of the kinds that operators make less often.
//!
//! Each is from its group's `defaults.go`, such as
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/storage/v1/defaults.go>

use serde_json::Value;

use super::defaults::{fill, visit};

/// The annotation that counts the changes to a DaemonSet's template.
pub(super) const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

/// In the form of the main table.
pub(super) fn table(name: &str) -> &'static str {
    match name {
        "APIService" => "spec.service?.port 443",
        "CSIDriver" => {
            r#"spec.attachRequired true
            spec.podInfoOnMount|storageCapacity|requiresRepublish|seLinuxMount false
            spec.fsGroupPolicy ReadWriteOnceWithFSType
            spec.volumeLifecycleModes ["Persistent"]"#
        }
        "CustomResourceDefinition" => {
            "spec.conversion.strategy None
            spec.conversion.webhook?.clientConfig?.service?.port 443"
        }
        "FlowSchema" => "spec.matchingPrecedence! 1000",
        "IngressClass" => "spec.parameters?.scope Cluster",
        "MutatingWebhookConfiguration" => {
            "webhooks[] @Webhook\nwebhooks[] @MatchResources\nwebhooks[].reinvocationPolicy Never"
        }
        "ValidatingWebhookConfiguration" => "webhooks[] @Webhook\nwebhooks[] @MatchResources",
        "Webhook" => {
            "failurePolicy Fail
            timeoutSeconds 10
            clientConfig.service?.port 443"
        }
        "ValidatingAdmissionPolicy" => {
            "spec.failurePolicy Fail\nspec.matchConstraints? @MatchResources"
        }
        "ValidatingAdmissionPolicyBinding" => "spec.matchResources? @MatchResources",
        "MatchResources" => {
            "matchPolicy Equivalent
            namespaceSelector|objectSelector {}
            rules|resourceRules|excludeResourceRules[].scope *"
        }
        "PriorityClass" => "preemptionPolicy PreemptLowerPriority",
        "PriorityLevelConfiguration" => {
            "spec.exempt?.nominalConcurrencyShares 0
            spec.exempt|limited?.lendablePercent 0
            spec.limited?.nominalConcurrencyShares 30
            spec.limited?.limitResponse.queuing?.handSize! 8
            spec.limited?.limitResponse.queuing?.queues! 64
            spec.limited?.limitResponse.queuing?.queueLengthLimit! 50"
        }
        "ReplicationController" => "spec.replicas 1\nspec.template?.spec @PodSpec",
        "ResourceClaim" => {
            "spec.devices.requests[].exactly? @DeviceRequest
            spec.devices.requests[].firstAvailable[] @DeviceRequest"
        }
        "ResourceClaimTemplate" => "spec @ResourceClaim",
        "DeviceRequest" => "allocationMode ExactCount\nallocationMode=ExactCount.count 1",
        _ => "",
    }
}

/// The defaults that are copies of other values.
pub(super) fn set_derived(object: &mut Value, name: &str) {
    match name {
        "DaemonSet" => fill(&mut object["metadata"]["annotations"], TEMPLATE_GENERATION, "0"),
        "LimitRange" => visit(object, "spec.limits[].type=Container", &mut |item| {
            for (to, from) in
                [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")]
            {
                for (resource, amount) in item[from].as_object().cloned().unwrap_or_default() {
                    fill(&mut item[to], &resource, amount);
                }
            }
        }),
        "Node" => visit(object, "status", &mut |it| {
            let capacity = it["capacity"].clone();
            fill(it, "allocatable", capacity);
        }),
        "ReplicationController" => {
            let labels = object.pointer("/spec/template/metadata/labels").cloned();
            fill(&mut object["spec"], "selector", labels.clone());
            fill(&mut object["metadata"], "labels", labels);
        }
        _ => {}
    }
}
