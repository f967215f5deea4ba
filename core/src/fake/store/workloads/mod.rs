//! Stand-ins for the workloads' controllers, the scheduler, kubelets and a volume provisioner.
//!
//! - They work in rounds until nothing is due. Each step is a change of its own, so a watch sees a
//!   workload that is not ready, and then ready.
//! - They keep no history, so the state at rest does not depend on the path to it.

mod budgets;
mod children;
mod daemon_sets;
mod deployments;
mod jobs;
mod kubelet;
mod stateful_sets;

use serde_json::{Value, json};

use super::lookup::key_of;
use super::{Key, Store, is_terminating, owners, timestamp};
use crate::fake::values::{items, text};

pub(super) const BUDGETS: &str = "poddisruptionbudgets.policy";
const CLAIMS: &str = "persistentvolumeclaims";
const DAEMON_SETS: &str = "daemonsets.apps";
const PODS: &str = "pods";
const REPLICA_SETS: &str = "replicasets.apps";

/// Enough for a Job that runs all the Pods there can be in turn. No input makes the rounds endless.
const MAX_ROUNDS: usize = 4096;

type StandIn = fn(&mut Store, &Key, &Value);

fn stand_in(resource: &str) -> Option<StandIn> {
    Some(match resource {
        BUDGETS => Store::sync_budget,
        CLAIMS => Store::bind_claim,
        DAEMON_SETS => Store::sync_daemon_set,
        PODS => Store::run_pod,
        REPLICA_SETS => Store::sync_replica_set,
        "deployments.apps" => Store::sync_deployment,
        "jobs.batch" => Store::sync_job,
        "statefulsets.apps" => Store::sync_stateful_set,
        _ => return None,
    })
}

impl Store {
    /// Does at once what the cluster's controllers would soon do.
    pub(in crate::fake) fn run_controllers(&mut self) {
        self.collect_garbage();
        for _ in 0..MAX_ROUNDS {
            if self.due.is_empty() {
                return;
            }
            for key in std::mem::take(&mut self.due) {
                let object = self.objects.get(&key).filter(|it| !is_terminating(it)).cloned();
                if let Some((sync, object)) = stand_in(&key.0).zip(object) {
                    sync(self, &key, &object);
                }
            }
            self.collect_garbage();
        }
        self.due.clear();
    }

    /// Notes what must be looked at, now that this state of an object has come or gone.
    pub(super) fn note_work(&mut self, key: &Key, object: &Value) {
        let home = namespace(object);
        let affected = match key.0.as_str() {
            "nodes" => Some(DAEMON_SETS),
            PODS => Some(BUDGETS),
            _ => None,
        };
        let affected = affected.into_iter().flat_map(|it| self.within(it, home));
        let mut due: Vec<_> = affected.map(|(key, _)| key.clone()).collect();
        if stand_in(&key.0).is_some() {
            due.push(key.clone());
            due.extend(controller(object).and_then(|owner| {
                Some(key_of(&self.kinds.of(owner)?.resource(), home, text(&owner["name"])))
            }));
        }
        self.due.extend(due);
    }

    fn edit(&mut self, key: &Key, change: impl FnOnce(&mut Value)) {
        let Some(old) = self.objects.get(key) else { return };
        let mut new = Value::clone(old);
        change(&mut new);
        if new != **old {
            self.commit(key.clone(), Some(new));
        }
    }

    /// Replaces the status. A null is left out, and a condition that holds on keeps its times.
    fn report(&mut self, key: &Key, mut status: Value) {
        self.edit(key, |object| {
            let known = items(&object["status"]["conditions"]);
            let conditions = status.get_mut("conditions").and_then(Value::as_array_mut);
            for new in conditions.into_iter().flatten() {
                let is_same = |it: &&Value| {
                    ["type", "status", "reason"].iter().all(|key| it[key] == new[key])
                };
                if let Some(old) = known.iter().find(is_same) {
                    new.clone_from(old);
                }
            }
            status.as_object_mut().into_iter().for_each(|it| it.retain(|_, it| !it.is_null()));
            object["status"] = status;
        });
    }
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn namespace(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

fn controller(object: &Value) -> Option<&Value> {
    owners(object).iter().find(|it| it["controller"] == true)
}

pub(super) fn count(value: &Value, default: usize) -> usize {
    value.as_u64().map_or(default, |it| it.min(i32::MAX as u64) as usize)
}

/// Go leaves out most counts that are 0.
fn unless_zero(count: usize) -> Option<usize> {
    (count > 0).then_some(count)
}

fn condition(name: &str, holds: bool, reason: Option<&str>) -> Value {
    let status = if holds { "True" } else { "False" };
    let mut made = json!({ "type": name, "status": status, "lastTransitionTime": timestamp() });
    reason.into_iter().for_each(|it| made["reason"] = it.into());
    made
}

fn has_condition(object: &Value, name: &str) -> bool {
    items(&object["status"]["conditions"])
        .iter()
        .any(|it| it["type"] == name && it["status"] == "True")
}

pub(super) fn is_ready(pod: &Value) -> bool {
    has_condition(pod, "Ready") && is_active(pod)
}

fn is_active(pod: &Value) -> bool {
    !is_terminating(pod) && !["Succeeded", "Failed"].contains(&text(&pod["status"]["phase"]))
}
