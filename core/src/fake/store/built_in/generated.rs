//! What the server adds to an object once the owners of its fields are settled, so that nobody owns it.

use serde_json::{Value, json};

use super::defaults::{fill, inherit_labels, visit};
use super::other_defaults::TEMPLATE_GENERATION;
use super::syntax::amount;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{ObjectRef, Store, uid};
use crate::fake::values::{items, set, text};

impl Store {
    pub(in crate::fake::store) fn generate_fields(
        &self,
        new: &mut Value,
        old: Option<&Value>,
        ObjectRef { kind, name, .. }: &ObjectRef,
    ) -> ApiResult<()> {
        if !kind.is_one_of(&[
            "Service",
            "Job",
            "Pod",
            "PersistentVolumeClaim",
            "Namespace",
            "DaemonSet",
        ]) {
            return Ok(());
        }
        match (kind.name.as_str(), old) {
            ("Service", _) => {
                return self.allocate(new, old).map_err(|it| Refusal::invalid(kind, name, it));
            }
            ("Job", None) if new["spec"]["manualSelector"] != true => select_pods(new, name),
            ("DaemonSet", _) => count_templates(new, old),
            ("Namespace", Some(old)) => new["spec"] = old["spec"].clone(),
            ("Namespace", None) => {
                let mut finalizers = items(&new["spec"]["finalizers"]).to_vec();
                if !finalizers.contains(&json!("kubernetes")) {
                    finalizers.push("kubernetes".into());
                }
                new["spec"]["finalizers"] = finalizers.into();
            }
            ("Pod", _) => self.admit_pod(new, old),
            ("PersistentVolumeClaim", None) => fill(&mut new["status"], "phase", "Pending"),
            _ => {}
        }
        Ok(())
    }

    /// The admission plugins `Priority` and `DefaultTolerationSeconds`, which are on by default.
    fn admit_pod(&self, pod: &mut Value, old: Option<&Value>) {
        let spec = &mut pod["spec"];
        let mut tolerations = items(&spec["tolerations"]).to_vec();
        for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
            let covers = |it: &Value| {
                ["", key].contains(&text(&it["key"]))
                    && ["", "NoExecute"].contains(&text(&it["effect"]))
            };
            if !tolerations.iter().any(covers) {
                tolerations.push(json!({
                    "key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300,
                }));
            }
        }
        spec["tolerations"] = tolerations.into();
        if let Some(old) = old {
            for name in ["priority", "preemptionPolicy"] {
                fill(spec, name, old["spec"][name].clone());
            }
            return;
        }
        let name = text(&spec["priorityClassName"]);
        let class = self.objects.get(&("priorityclasses.scheduling.k8s.io".into(), name.into()));
        let class = class.map_or(&Value::Null, |it| it);
        let priority = match name {
            "system-cluster-critical" => 2_000_000_000,
            "system-node-critical" => 2_000_001_000,
            _ => class["value"].as_i64().unwrap_or_default(),
        };
        fill(spec, "priority", priority);
        let policy = class["preemptionPolicy"].as_str().unwrap_or("PreemptLowerPriority");
        fill(spec, "preemptionPolicy", policy);
        let quality = quality_of_service(spec);
        fill(&mut pod["status"], "qosClass", quality);
    }
}

/// <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/registry/apps/daemonset/strategy.go>
fn count_templates(new: &mut Value, old: Option<&Value>) {
    let count = |it: &Value| {
        text(&it["metadata"]["annotations"][TEMPLATE_GENERATION])
            .parse::<u32>()
            .map_or(0, u64::from)
    };
    let count = match old {
        Some(old) => count(old) + u64::from(old["spec"]["template"] != new["spec"]["template"]),
        None => count(new).max(1),
    };
    new["metadata"]["annotations"][TEMPLATE_GENERATION] = count.to_string().into();
}

/// <https://kubernetes.io/docs/concepts/workloads/pods/pod-qos/>
fn quality_of_service(spec: &Value) -> &'static str {
    let containers = items(&spec["containers"]).iter().chain(items(&spec["initContainers"]));
    let sizes = |container: &Value, name| {
        ["requests", "limits"].map(|it| amount(&container["resources"][it][name]).unwrap_or(0.0))
    };
    let sizes: Vec<_> = containers.flat_map(|it| [sizes(it, "cpu"), sizes(it, "memory")]).collect();
    if sizes.iter().all(|it| *it == [0.0; 2]) {
        "BestEffort"
    } else if sizes.iter().all(|[request, limit]| request == limit && *limit > 0.0) {
        "Guaranteed"
    } else {
        "Burstable"
    }
}

/// <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/registry/batch/job/strategy.go>
fn select_pods(job: &mut Value, name: &str) {
    let uid = uid(job).to_owned();
    // The server's defaulted labels are the very map of the template's, and so grow with it.
    if job["metadata"]["labels"] == job["spec"]["template"]["metadata"]["labels"] {
        set(&mut job["metadata"], "labels", None);
    }
    visit(job, "spec.template.metadata.labels", &mut |labels| {
        for prefix in ["", "batch.kubernetes.io/"] {
            fill(labels, &format!("{prefix}job-name"), name);
            fill(labels, &format!("{prefix}controller-uid"), uid.as_str());
        }
    });
    visit(job, "spec.selector.matchLabels", &mut |labels| {
        fill(labels, "batch.kubernetes.io/controller-uid", uid.as_str());
    });
    inherit_labels(job);
}
