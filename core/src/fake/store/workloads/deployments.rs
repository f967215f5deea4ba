//! Deployments and ReplicaSets. A rollout replaces all Pods in one step.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/controller/deployment/sync.go>

use serde_json::{Value, json};

use super::children::{how_many, reference, template_hash};
use super::{PODS, REPLICA_SETS, condition, count, is_active, is_ready, name, unless_zero};
use crate::fake::store::{Key, Store, is_terminating};

const HASH: &str = "pod-template-hash";

impl Store {
    pub(super) fn sync_deployment(&mut self, key: &Key, deployment: &Value) {
        let spec = &deployment["spec"];
        let wanted = count(&spec["replicas"], 1);
        let is_paused = spec["paused"] == true;
        let mut sets = self.children(deployment, REPLICA_SETS);
        sets.retain(|(_, it)| !is_terminating(it));
        let template = without_hash(&spec["template"]);
        let current = sets.iter().find(|(_, it)| without_hash(&it["spec"]["template"]) == template);
        let of_current = |field| current.map_or(0, |(_, it)| count(&it["status"][field], 0));
        let old: Vec<_> = sets.iter().filter(|it| Some(&it.0) != current.map(|it| &it.0)).collect();

        if !is_paused
            && (spec["strategy"]["type"] == "Recreate" || of_current("readyReplicas") >= wanted)
        {
            old.iter().for_each(|(_, it)| self.remove(it));
        }
        match current.or(sets.first().filter(|_| is_paused)) {
            Some((key, set)) if count(&set["spec"]["replicas"], 1) != wanted => {
                self.edit(key, |set| {
                    set["spec"]["replicas"] = wanted.into();
                    set["metadata"]["generation"] =
                        (count(&set["metadata"]["generation"], 0) + 1).into();
                });
            }
            None if !is_paused && (old.is_empty() || spec["strategy"]["type"] != "Recreate") => {
                self.make(deployment, replica_set_of(deployment, wanted));
            }
            _ => {}
        }

        let total = |field| sets.iter().map(|(_, it)| count(&it["status"][field], 0)).sum();
        let ready: usize = total("readyReplicas");
        let is_available = ready >= wanted;
        let availability =
            if is_available { "MinimumReplicasAvailable" } else { "MinimumReplicasUnavailable" };
        let is_done = is_available && old.is_empty() && total("replicas") == wanted;
        let progress = if is_done { "NewReplicaSetAvailable" } else { "ReplicaSetUpdated" };
        let mut progress = condition("Progressing", true, Some(progress));
        if is_paused {
            progress["status"] = "Unknown".into();
            progress["reason"] = "DeploymentPaused".into();
        }
        let status = json!({
            "observedGeneration": deployment["metadata"]["generation"],
            "replicas": unless_zero(total("replicas")),
            "updatedReplicas": unless_zero(of_current("replicas")),
            "readyReplicas": unless_zero(ready),
            "availableReplicas": unless_zero(ready),
            "unavailableReplicas": unless_zero(wanted.saturating_sub(ready)),
            "conditions": [condition("Available", is_available, Some(availability)), progress],
        });
        self.report(key, status);
    }

    pub(super) fn sync_replica_set(&mut self, key: &Key, set: &Value) {
        let wanted = count(&set["spec"]["replicas"], 1);
        let mut pods = self.children(set, PODS);
        pods.retain(|(_, it)| is_active(it));
        pods.sort_by_key(|(_, it)| !is_ready(it));
        pods.iter().skip(wanted).for_each(|(_, it)| self.remove(it));
        self.make_pods(set, wanted.saturating_sub(pods.len()));
        let ready = unless_zero(how_many(&pods, is_ready));
        let status = json!({
            "observedGeneration": set["metadata"]["generation"],
            "replicas": pods.len(), "fullyLabeledReplicas": unless_zero(pods.len()),
            "readyReplicas": ready, "availableReplicas": ready,
        });
        self.report(key, status);
    }
}

/// What tells two templates apart.
fn without_hash(template: &Value) -> Value {
    let mut labels = template["metadata"]["labels"].as_object().cloned().unwrap_or_default();
    labels.remove(HASH);
    json!([labels, template["metadata"]["annotations"], template["spec"]])
}

fn replica_set_of(deployment: &Value, replicas: usize) -> Value {
    let hash = template_hash(deployment);
    let mut spec = json!({
        "replicas": replicas,
        "selector": deployment["spec"]["selector"],
        "template": deployment["spec"]["template"],
    });
    let label = json!({ HASH: hash });
    let labelled = json!({
        "selector": { "matchLabels": label }, "template": { "metadata": { "labels": label } },
    });
    json_patch::merge(&mut spec, &labelled);
    let metadata = json!({
        "name": format!("{}-{hash}", name(deployment)),
        "labels": spec["template"]["metadata"]["labels"],
        "ownerReferences": [reference(deployment)],
    });
    json!({ "apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": metadata, "spec": spec })
}
