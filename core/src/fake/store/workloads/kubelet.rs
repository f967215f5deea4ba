//! Places and starts Pods, and binds claims. A status that a test has set on a started Pod stays.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::{condition, controller, name};
use crate::fake::labels::has_labels;
use crate::fake::store::{Key, Store, timestamp, uid};
use crate::fake::values::{items, text};

/// Where Pods run while the fake holds no Node.
const ONLY_NODE: &str = "fake-node";

impl Store {
    /// The Nodes on which this Pod, or one of this template, may run.
    pub(super) fn nodes_for(&self, pod: &Value) -> Vec<String> {
        if self.all_of("nodes").next().is_none() {
            return vec![ONLY_NODE.into()];
        }
        let fit = self.all_of("nodes").filter(|it| has_labels(&pod["spec"]["nodeSelector"], it.1));
        fit.map(|(_, node)| name(node).into()).collect()
    }

    pub(super) fn run_pod(&mut self, key: &Key, pod: &Value) {
        let is_of_job = controller(pod).is_some_and(|it| it["apiVersion"] == "batch/v1");
        match text(&pod["status"]["phase"]) {
            "" | "Pending" if items(&pod["spec"]["schedulingGates"]).is_empty() => {
                if text(&pod["spec"]["nodeName"]).is_empty() {
                    let node = self.nodes_for(pod).into_iter().next().unwrap_or(ONLY_NODE.into());
                    self.edit(key, |pod| pod["spec"]["nodeName"] = node.into());
                }
                self.report(key, status_of(pod, true));
            }
            "Running" if is_of_job => self.report(key, status_of(pod, false)),
            _ => {}
        }
    }

    pub(super) fn bind_claim(&mut self, key: &Key, claim: &Value) {
        if claim["status"]["phase"] == "Lost" {
            return;
        }
        let spec = &claim["spec"];
        if text(&spec["volumeName"]).is_empty() {
            self.edit(key, |it| it["spec"]["volumeName"] = format!("pvc-{}", uid(claim)).into());
        }
        let capacity = &spec["resources"]["requests"];
        let status =
            json!({ "phase": "Bound", "accessModes": spec["accessModes"], "capacity": capacity });
        self.report(key, status);
    }
}

/// Of a Pod that runs, or else has succeeded.
fn status_of(pod: &Value, runs: bool) -> Value {
    let now = timestamp();
    let old = &pod["status"];
    let started = old["startTime"].as_str().unwrap_or(&now);
    let any_address = || Ipv4Addr::from(10 << 24 | fastrand::u32(1..(1 << 24) - 1)).to_string();
    let address = old["podIP"].as_str().map_or_else(any_address, String::from);
    let containers = |field: &str, is_init: bool| {
        let status = |container: &Value| {
            let runs = runs && (!is_init || container["restartPolicy"] == "Always");
            let state = if runs {
                json!({ "running": { "startedAt": started } })
            } else {
                json!({ "terminated": { "exitCode": 0, "reason": "Completed", "startedAt": started, "finishedAt": now } })
            };
            json!({
                "name": container["name"], "image": container["image"], "imageID": "",
                "ready": runs || is_init, "started": runs, "restartCount": 0, "state": state,
            })
        };
        let all: Vec<_> = items(&pod["spec"][field]).iter().map(status).collect();
        (!all.is_empty()).then_some(all)
    };
    let why_not = (!runs).then_some("PodCompleted");
    json!({
        "phase": if runs { "Running" } else { "Succeeded" },
        "startTime": started, "podIP": address, "podIPs": [{ "ip": address }],
        "qosClass": old["qosClass"],
        "conditions": [
            condition("Initialized", true, None), condition("Ready", runs, why_not),
            condition("ContainersReady", runs, why_not), condition("PodScheduled", true, None),
        ],
        "initContainerStatuses": containers("initContainers", true),
        "containerStatuses": containers("containers", false),
    })
}
