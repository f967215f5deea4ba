//! StatefulSets and their claims.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/controller/statefulset/stateful_set_control.go>

use serde_json::{Value, json};

use super::children::{REVISION, from_template, how_many, pod_of, reference, template_hash};
use super::{CLAIMS, PODS, count, is_active, is_ready, name, namespace, unless_zero};
use crate::fake::store::{Key, Store};
use crate::fake::values::{items, text};

impl Store {
    pub(super) fn sync_stateful_set(&mut self, key: &Key, set: &Value) {
        let spec = &set["spec"];
        let first = count(&spec["ordinals"]["start"], 0);
        let wanted = first..first + count(&spec["replicas"], 1);
        let revision = format!("{:.52}-{}", name(set), template_hash(set));
        let strategy = &spec["updateStrategy"];
        let partition = first + count(&strategy["rollingUpdate"]["partition"], 0);
        let is_updated = |pod: &Value| pod["metadata"]["labels"][REVISION] == revision;
        let ordinal = |pod: &Value| -> Option<usize> {
            name(pod).strip_prefix(name(set))?.strip_prefix('-')?.parse().ok()
        };
        let mut pods = self.children(set, PODS);
        pods.retain(|(_, it)| ordinal(it).is_some());
        pods.sort_by_key(|(_, it)| ordinal(it));

        for at in wanted.clone() {
            let pod = format!("{}-{at}", name(set));
            let is_there = self.find(PODS, namespace(set), &pod).is_some();
            if !is_there && !self.make_member(set, &pod, at, &revision) {
                break;
            }
        }
        for (_, pod) in pods.iter().rev() {
            let at = ordinal(pod).unwrap_or_default();
            let rolls = strategy["type"] != "OnDelete" && at >= partition && !is_updated(pod);
            if rolls || !wanted.contains(&at) || !is_active(pod) {
                self.remove(pod);
            }
            if !wanted.contains(&at) && retention(set, "whenScaled") == "Delete" {
                for template in items(&spec["volumeClaimTemplates"]) {
                    let claim = self.find(CLAIMS, namespace(set), &claim_name(template, name(pod)));
                    claim.cloned().into_iter().for_each(|it| self.remove(&it));
                }
            }
        }

        let oldest = pods.iter().find(|(_, it)| !is_updated(it));
        let current =
            oldest.map_or(&*revision, |(_, it)| text(&it["metadata"]["labels"][REVISION]));
        let is_current = |pod: &Value| pod["metadata"]["labels"][REVISION] == current;
        let ready = how_many(&pods, is_ready);
        let status = json!({
            "observedGeneration": set["metadata"]["generation"],
            "replicas": pods.len(), "readyReplicas": unless_zero(ready), "availableReplicas": ready,
            "currentReplicas": unless_zero(how_many(&pods, is_current)),
            "updatedReplicas": unless_zero(how_many(&pods, is_updated)),
            "currentRevision": current, "updateRevision": revision, "collisionCount": 0,
        });
        self.report(key, status);
    }

    fn make_member(&mut self, set: &Value, member: &str, ordinal: usize, revision: &str) -> bool {
        let mut pod = pod_of(set);
        let mut volumes = items(&pod["spec"]["volumes"]).to_vec();
        for template in items(&set["spec"]["volumeClaimTemplates"]) {
            let claim = claim_name(template, member);
            if self.find(CLAIMS, namespace(set), &claim).is_none()
                && !self.make(set, claim_of(set, template, &claim))
            {
                return false;
            }
            volumes.retain(|it| it["name"] != name(template));
            volumes.push(
                json!({ "name": name(template), "persistentVolumeClaim": { "claimName": claim } }),
            );
        }
        let labels = json!({
            REVISION: revision,
            "statefulset.kubernetes.io/pod-name": member,
            "apps.kubernetes.io/pod-index": ordinal.to_string(),
        });
        let identity = json!({
            "metadata": { "name": member, "labels": labels },
            "spec": { "hostname": member, "subdomain": set["spec"]["serviceName"], "volumes": volumes },
        });
        json_patch::merge(&mut pod, &identity);
        self.make(set, pod)
    }
}

fn retention<'a>(set: &'a Value, when: &str) -> &'a Value {
    &set["spec"]["persistentVolumeClaimRetentionPolicy"][when]
}

fn claim_name(template: &Value, pod: &str) -> String {
    format!("{}-{pod}", name(template))
}

fn claim_of(set: &Value, template: &Value, name: &str) -> Value {
    let mut claim = from_template("PersistentVolumeClaim", template);
    for (key, value) in set["spec"]["selector"]["matchLabels"].as_object().into_iter().flatten() {
        claim["metadata"]["labels"][key] = value.clone();
    }
    claim["metadata"]["name"] = name.into();
    if retention(set, "whenDeleted") == "Delete" {
        claim["metadata"]["ownerReferences"] = json!([reference(set)]);
    }
    claim
}
