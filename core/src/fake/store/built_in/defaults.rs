//! The defaults that the server fills in as it decodes a body, and after an apply.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/core/v1/defaults.go>, and the
//! file of that name in each other group.

use serde_json::{Value, json};

use super::field::is_unset;
use super::other_defaults;
use crate::fake::values::{items, set, text};

/// The defaults of a kind or of a part of one: on each line a path, then JSON, a word or an `@Part`.
///
/// A step `a|b` takes both, `a?` is taken only if it is there, `a[]` takes each item, and `a=b`
/// goes on only if the member `a` is `b`. A last step `a!` also replaces 0.
fn table(name: &str) -> &'static str {
    match name {
        "Pod" => "spec @PodSpec\nspec.enableServiceLinks true",
        "PodTemplate" => "template.spec @PodSpec",
        "PodSpec" => {
            "dnsPolicy ClusterFirst
            restartPolicy Always
            schedulerName default-scheduler
            securityContext {}
            terminationGracePeriodSeconds 30
            containers|initContainers|ephemeralContainers[] @Container
            volumes[] @Volume"
        }
        "Container" => {
            "terminationMessagePath /dev/termination-log
            terminationMessagePolicy File
            ports[].protocol TCP
            env[].valueFrom?.fieldRef?.apiVersion v1
            livenessProbe|readinessProbe|startupProbe? @Probe
            lifecycle?.postStart|preStop?.httpGet? @HttpGet"
        }
        "Probe" => {
            r#"timeoutSeconds|successThreshold! 1
            periodSeconds! 10
            failureThreshold! 3
            grpc?.service ""
            httpGet? @HttpGet"#
        }
        "HttpGet" => "path /\nscheme HTTP",
        "Volume" => {
            r#"secret|configMap|downwardAPI|projected?.defaultMode 420
            hostPath?.type ""
            downwardAPI?.items[].fieldRef?.apiVersion v1
            projected?.sources[].downwardAPI?.items[].fieldRef?.apiVersion v1
            projected?.sources[].serviceAccountToken?.expirationSeconds 3600
            ephemeral?.volumeClaimTemplate?.spec.volumeMode Filesystem"#
        }
        "ReplicaSet" => "spec.replicas 1\nspec @PodTemplate",
        "Deployment" => {
            "spec.replicas 1
            spec.revisionHistoryLimit 10
            spec.progressDeadlineSeconds 600
            spec.strategy.type RollingUpdate
            spec.strategy.type=RollingUpdate.rollingUpdate.maxSurge|maxUnavailable 25%
            spec @PodTemplate"
        }
        "DaemonSet" => {
            "spec.revisionHistoryLimit 10
            spec.updateStrategy.type RollingUpdate
            spec.updateStrategy.type=RollingUpdate.rollingUpdate.maxSurge 0
            spec.updateStrategy.type=RollingUpdate.rollingUpdate.maxUnavailable 1
            spec @PodTemplate"
        }
        "StatefulSet" => {
            "spec.replicas 1
            spec.revisionHistoryLimit 10
            spec.podManagementPolicy OrderedReady
            spec.persistentVolumeClaimRetentionPolicy.whenDeleted|whenScaled Retain
            spec.updateStrategy.type=.rollingUpdate {}
            spec.updateStrategy.type RollingUpdate
            spec.updateStrategy.type=RollingUpdate.rollingUpdate?.partition 0
            spec.volumeClaimTemplates[].apiVersion v1
            spec.volumeClaimTemplates[].kind PersistentVolumeClaim
            spec.volumeClaimTemplates[].spec.volumeMode Filesystem
            spec.volumeClaimTemplates[].status.phase Pending
            spec @PodTemplate"
        }
        "Job" => {
            "spec.parallelism=.completions 1
            spec.parallelism 1
            spec.backoffLimitPerIndex=.backoffLimit 6
            spec.backoffLimit 2147483647
            spec.completionMode NonIndexed
            spec.suspend|manualSelector false
            spec.podFailurePolicy=.podReplacementPolicy TerminatingOrFailed
            spec.podReplacementPolicy Failed
            spec.podFailurePolicy?.rules[].onPodConditions[].status True
            spec @PodTemplate"
        }
        "CronJob" => {
            "spec.concurrencyPolicy Allow
            spec.suspend false
            spec.successfulJobsHistoryLimit 3
            spec.failedJobsHistoryLimit 1
            spec.jobTemplate.spec @PodTemplate"
        }
        "Service" => {
            "spec.type ClusterIP
            spec.sessionAffinity None
            spec.sessionAffinity=ClientIP.sessionAffinityConfig.clientIP.timeoutSeconds 10800
            spec.ports[].protocol TCP
            spec.type=ClusterIP|NodePort|LoadBalancer.internalTrafficPolicy Cluster
            spec.type=LoadBalancer.allocateLoadBalancerNodePorts true"
        }
        "Endpoints" => "subsets[].ports[].protocol TCP",
        "EndpointSlice" => "ports[].protocol TCP\nports[].name \"\"",
        "PersistentVolumeClaim" => "spec.volumeMode Filesystem",
        "PersistentVolume" => {
            r#"spec.volumeMode Filesystem
            spec.persistentVolumeReclaimPolicy Retain
            spec.hostPath?.type """#
        }
        "StorageClass" => "reclaimPolicy Delete\nvolumeBindingMode Immediate",
        "RoleBinding" | "ClusterRoleBinding" => {
            "roleRef.apiGroup rbac.authorization.k8s.io
            subjects[].kind=User|Group.apiGroup rbac.authorization.k8s.io"
        }
        "NetworkPolicy" => {
            r#"spec.ingress|egress[].ports[].protocol TCP
            spec.egress=.policyTypes ["Ingress"]
            spec.policyTypes ["Ingress","Egress"]"#
        }
        "HorizontalPodAutoscaler" => {
            r#"spec.minReplicas 1
            spec.metrics [{"type":"Resource","resource":{"name":"cpu","target":{"type":"Utilization","averageUtilization":80}}}]
            spec.behavior?.scaleUp|scaleDown.selectPolicy Max
            spec.behavior?.scaleUp.stabilizationWindowSeconds 0
            spec.behavior?.scaleUp.policies [{"type":"Pods","value":4,"periodSeconds":15},{"type":"Percent","value":100,"periodSeconds":15}]
            spec.behavior?.scaleDown.policies [{"type":"Percent","value":100,"periodSeconds":15}]"#
        }
        _ => other_defaults::table(name),
    }
}

/// Fills in the defaults of the built-in kind, or the part of one, that has this name.
pub(in crate::fake::store) fn set_defaults(object: &mut Value, name: &str) {
    for (path, default) in table(name).lines().filter_map(|it| it.trim_start().split_once(' ')) {
        let replaces_zero = path.ends_with('!');
        visit(object, path.trim_end_matches('!'), &mut |field| match default.strip_prefix('@') {
            Some(part) => set_defaults(field, part),
            None if is_unset(field) || replaces_zero && *field == 0 => {
                *field = serde_json::from_str(default).unwrap_or_else(|_| default.into());
            }
            None => {}
        });
    }
    if object.is_object() {
        set_derived(object, name);
    }
}

/// The defaults that depend on other values.
fn set_derived(object: &mut Value, name: &str) {
    match name {
        "Container" => {
            let image = text(&object["image"]);
            let last = image.split('@').next().and_then(|it| it.rsplit('/').next());
            let tag = last.and_then(|it| it.split_once(':')).map(|it| it.1);
            let is_latest =
                tag.map_or(!image.is_empty() && !image.contains('@'), |it| it == "latest");
            fill(object, "imagePullPolicy", if is_latest { "Always" } else { "IfNotPresent" });
        }
        "Volume" if object.as_object().is_some_and(|it| it.keys().all(|key| key == "name")) => {
            object["emptyDir"] = json!({});
        }
        "PodSpec" => {
            fill(object, "serviceAccountName", object["serviceAccount"].clone());
            set(object, "serviceAccount", object.get("serviceAccountName").cloned());
        }
        "Pod" => {
            visit(object, "spec.containers|initContainers[].resources?", &mut |resources| {
                for (name, limit) in resources["limits"].as_object().cloned().unwrap_or_default() {
                    visit(resources, "requests", &mut |it| fill(it, &name, limit.clone()));
                }
            });
            if object["spec"]["hostNetwork"] == true {
                visit(object, "spec.containers|initContainers[].ports[]", &mut |port| {
                    fill(port, "hostPort", port["containerPort"].clone());
                });
            }
        }
        "Job" => inherit_labels(object),
        "Service" => visit(object, "spec", &mut |spec| {
            visit(spec, "ports[]", &mut |port| fill(port, "targetPort", port["port"].clone()));
            if is_external(spec) {
                fill(spec, "externalTrafficPolicy", "Cluster");
            }
            if spec["sessionAffinity"] == "None" {
                set(spec, "sessionAffinityConfig", None);
            }
        }),
        _ => other_defaults::set_derived(object, name),
    }
}

/// A Job with no labels has those of its Pods.
pub(super) fn inherit_labels(job: &mut Value) {
    if job["metadata"]["labels"].as_object().is_none_or(|it| it.is_empty()) {
        let labels = job.pointer("/spec/template/metadata/labels").cloned();
        set(&mut job["metadata"], "labels", labels);
    }
}

/// Whether the Service with this spec is reached from outside the cluster.
pub(super) fn is_external(spec: &Value) -> bool {
    let kind = text(&spec["type"]);
    matches!(kind, "NodePort" | "LoadBalancer")
        || kind == "ClusterIP" && !items(&spec["externalIPs"]).is_empty()
}

/// Sets a member that is absent, empty or 0.
pub(super) fn fill(object: &mut Value, key: &str, value: impl Into<Value>) {
    let value = value.into();
    let is_free = is_unset(&object[key]) || object[key] == 0;
    if is_free && !value.is_null() && (object.is_object() || object.is_null()) {
        object[key] = value;
    }
}

/// Calls `action` on each field at a path of the table's form.
pub(super) fn visit(value: &mut Value, path: &str, action: &mut dyn FnMut(&mut Value)) {
    if path.is_empty() {
        return action(value);
    }
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    if let Some((key, wanted)) = step.split_once('=') {
        if wanted.split('|').any(|it| value[key] == it || it.is_empty() && is_unset(&value[key])) {
            visit(value, rest, action);
        }
        return;
    }
    for key in step.trim_end_matches(['?', '[', ']']).split('|') {
        if step.ends_with(']') {
            let list = value.get_mut(key).and_then(Value::as_array_mut);
            list.into_iter().flatten().for_each(|item| visit(item, rest, action));
        } else if !value[key].is_null()
            || !step.ends_with('?') && (value.is_object() || value.is_null())
        {
            visit(&mut value[key], rest, action);
        }
    }
}
