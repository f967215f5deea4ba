//! DaemonSets: a Pod on each Node that the `nodeSelector` picks.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::children::{REVISION, how_many, pod_of, template_hash};
use super::{PODS, is_active, is_ready, unless_zero};
use crate::fake::store::{Key, Store};
use crate::fake::values::text;

impl Store {
    pub(super) fn sync_daemon_set(&mut self, key: &Key, set: &Value) {
        let hash = template_hash(set);
        let is_updated = |pod: &Value| pod["metadata"]["labels"][REVISION] == hash;
        let rolls = set["spec"]["updateStrategy"]["type"] != "OnDelete";
        let mut bare: BTreeSet<_> = self.nodes_for(&set["spec"]["template"]).into_iter().collect();
        let wanted = bare.len();
        let mut pods = self.children(set, PODS);
        pods.retain(|(_, pod)| {
            let stays = is_active(pod)
                && (is_updated(pod) || !rolls)
                && bare.remove(text(&pod["spec"]["nodeName"]));
            if !stays {
                self.remove(pod);
            }
            stays
        });
        _ = bare.into_iter().all(|node| {
            let mut pod = pod_of(set);
            pod["metadata"]["labels"][REVISION] = hash.as_str().into();
            pod["spec"]["nodeName"] = node.into();
            self.make(set, pod)
        });
        let ready = how_many(&pods, is_ready);
        let status = json!({
            "observedGeneration": set["metadata"]["generation"],
            "desiredNumberScheduled": wanted, "currentNumberScheduled": pods.len(),
            "updatedNumberScheduled": unless_zero(how_many(&pods, is_updated)),
            "numberReady": ready, "numberAvailable": unless_zero(ready),
            "numberUnavailable": unless_zero(wanted - ready), "numberMisscheduled": 0,
        });
        self.report(key, status);
    }
}
