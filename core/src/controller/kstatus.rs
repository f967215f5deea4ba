//! Whether an object is ready, by the rules of kstatus, which Flux and `helm --wait` use too:
//! <https://github.com/kubernetes-sigs/cli-utils/blob/v0.37.2/pkg/kstatus/README.md>
//!
//! The reasons are our own words and numbers. A child's messages may quote anything.

use serde_json::Value;

use crate::client::Kind;
use crate::object::Object;

/// Why it is not ready, if it is not.
type Verdict = Result<(), String>;

pub(super) fn check(kind: &Kind, object: &Object) -> Verdict {
    // These may be large, and have no status.
    if kind.group.is_empty() && matches!(&*kind.name, "Secret" | "ConfigMap") {
        return require(!object.is_terminating(), "it is being deleted");
    }
    judge(&kind.group, &kind.name, &Body(object.decode().unwrap_or_default()))
}

fn judge(group: &str, kind: &str, it: &Body) -> Verdict {
    require(it.0["metadata"]["deletionTimestamp"].is_null(), "it is being deleted")?;
    let observed = it.0["status"]["observedGeneration"].as_i64();
    let generation = it.0["metadata"]["generation"].as_i64();
    let is_current = observed.zip(generation).is_none_or(|(seen, own)| seen == own);
    require(is_current, UNSEEN)?;
    require(it.condition("Reconciling") != Some("True"), "it is being reconciled")?;
    require(it.condition("Stalled") != Some("True"), "it is stalled")?;
    match (group, kind) {
        ("apps", "Deployment") => deployment(it),
        ("apps", "StatefulSet") => stateful_set(it),
        ("apps", "ReplicaSet") => {
            require(it.condition("ReplicaFailure") != Some("True"), "it cannot make its pods")?;
            it.has_replicas(&["fullyLabeledReplicas", "availableReplicas", "readyReplicas"])
        }
        ("apps", "DaemonSet") => {
            require(observed.is_some(), UNSEEN)?;
            let wanted = it.0["status"]["desiredNumberScheduled"].as_i64().ok_or(UNSEEN)?;
            ["currentNumberScheduled", "updatedNumberScheduled", "numberAvailable", "numberReady"]
                .iter()
                .try_for_each(|field| it.reaches(field, wanted))
        }
        ("batch", "Job") => {
            let is = |name| it.condition(name) == Some("True");
            require(!is("Failed"), "it has failed")?;
            let has_started = it.0["status"]["startTime"].is_string();
            require(is("Complete") || is("Suspended") || has_started, "it has not started")
        }
        ("", "Pod") => {
            let has_ended =
                matches!(it.0["status"]["phase"].as_str(), Some("Succeeded" | "Failed"));
            require(has_ended || it.condition("Ready") == Some("True"), "it is not ready")
        }
        ("", "PersistentVolumeClaim") => {
            require(it.0["status"]["phase"] == "Bound", "it is not bound")
        }
        ("", "Service") => {
            let has_address = it.0["spec"]["clusterIP"].as_str().is_some_and(|it| !it.is_empty());
            require(it.0["spec"]["type"] != "LoadBalancer" || has_address, "it has no address")
        }
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            require(it.condition("NamesAccepted") != Some("False"), "its names are taken")?;
            require(it.condition("Established") == Some("True"), "it is not established")
        }
        ("batch", "CronJob") | ("policy", "PodDisruptionBudget") => Ok(()),
        _ => require(matches!(it.condition("Ready"), None | Some("True")), "it is not ready"),
    }
}

const UNSEEN: &str = "its controller has yet to see its last change";

fn deployment(it: &Body) -> Verdict {
    let progress = it.entry("Progressing").unwrap_or(&Value::Null);
    require(progress["reason"] != "ProgressDeadlineExceeded", "its rollout is past its deadline")?;
    it.has_replicas(&["replicas", "updatedReplicas", "availableReplicas", "readyReplicas"])?;
    // With no deadline, its controller sets no such condition.
    let deadline = it.0["spec"]["progressDeadlineSeconds"].as_i64();
    let has_rolled_out = deadline.is_none_or(|it| it == i64::from(i32::MAX))
        || progress["status"] == "True" && progress["reason"] == "NewReplicaSetAvailable";
    require(has_rolled_out, "its rollout is under way")?;
    require(it.condition("Available") == Some("True"), "it is not available")
}

fn stateful_set(it: &Body) -> Verdict {
    let strategy = &it.0["spec"]["updateStrategy"];
    if strategy["type"] == "OnDelete" {
        return Ok(());
    }
    it.has_replicas(&["replicas", "readyReplicas"])?;
    if let Some(partition) = strategy["rollingUpdate"]["partition"].as_i64() {
        return it.reaches("updatedReplicas", it.wanted() - partition);
    }
    it.reaches("currentReplicas", it.wanted())?;
    let status = &it.0["status"];
    require(status["currentRevision"] == status["updateRevision"], "its rollout is under way")
}

fn require(holds: bool, otherwise: &str) -> Verdict {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}

struct Body(Value);

impl Body {
    fn entry(&self, name: &str) -> Option<&Value> {
        self.0["status"]["conditions"].as_array()?.iter().find(|it| it["type"] == name)
    }

    fn condition(&self, name: &str) -> Option<&str> {
        self.entry(name)?["status"].as_str()
    }

    fn wanted(&self) -> i64 {
        self.0["spec"]["replicas"].as_i64().unwrap_or(1)
    }

    fn count(&self, field: &str) -> i64 {
        self.0["status"][field].as_i64().unwrap_or_default()
    }

    fn reaches(&self, field: &str, wanted: i64) -> Verdict {
        require(
            self.count(field) >= wanted,
            &format!("{field} is {} of {wanted}", self.count(field)),
        )
    }

    fn has_replicas(&self, fields: &[&str]) -> Verdict {
        fields.iter().try_for_each(|field| self.reaches(field, self.wanted()))?;
        require(self.count("replicas") <= self.wanted(), "old pods have yet to stop")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_is_ready_only_by_its_own_rule() {
        let is = |name| json!([{ "type": name, "status": "True" }]);
        let pods = json!({ "replicas": 1, "readyReplicas": 1, "updatedReplicas": 1, "availableReplicas": 1 });
        let with = |field: &str, value| {
            let mut status = pods.clone();
            status[field] = value;
            status
        };
        for (group, kind, status, why) in [
            ("apps", "Deployment", json!({}), "replicas is 0 of 1"),
            ("apps", "Deployment", pods.clone(), "it is not available"),
            ("apps", "Deployment", with("conditions", is("Available")), ""),
            ("apps", "Deployment", with("replicas", 2.into()), "old pods have yet to stop"),
            ("apps", "StatefulSet", pods.clone(), "currentReplicas is 0 of 1"),
            ("apps", "StatefulSet", with("currentReplicas", 1.into()), ""),
            ("apps", "DaemonSet", json!({}), UNSEEN),
            ("batch", "Job", json!({ "startTime": "now" }), ""),
            (
                "batch",
                "Job",
                json!({ "startTime": "now", "conditions": is("Failed") }),
                "it has failed",
            ),
            ("", "PersistentVolumeClaim", json!({ "phase": "Pending" }), "it is not bound"),
            ("", "Pod", json!({ "phase": "Running" }), "it is not ready"),
            ("", "Service", json!({}), ""),
            ("x.io", "Foo", json!({}), ""),
            ("x.io", "Foo", json!({ "observedGeneration": 1 }), UNSEEN),
            ("x.io", "Foo", json!({ "conditions": is("Stalled") }), "it is stalled"),
            (
                "x.io",
                "Foo",
                json!({ "conditions": [{ "type": "Ready", "status": "Unknown" }] }),
                "it is not ready",
            ),
        ] {
            let body = Body(json!({ "metadata": { "generation": 2 }, "status": status }));
            assert_eq!(judge(group, kind, &body).err().unwrap_or_default(), why, "{kind} {status}");
        }
    }
}
