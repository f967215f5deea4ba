//! Jobs.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/controller/job/job_controller.go>

use serde_json::{Value, json};

use super::children::{how_many, pod_of};
use super::{PODS, condition, count, has_condition, is_active, is_ready, name, unless_zero};
use crate::fake::store::{Key, Store, timestamp};

const INDEX: &str = "batch.kubernetes.io/job-completion-index";

impl Store {
    pub(super) fn sync_job(&mut self, key: &Key, job: &Value) {
        let spec = &job["spec"];
        let is_foreign =
            spec["managedBy"].as_str().is_some_and(|it| it != "kubernetes.io/job-controller");
        if is_foreign || has_condition(job, "Complete") || has_condition(job, "Failed") {
            return;
        }
        if spec["suspend"] == true {
            let suspended = condition("Suspended", true, Some("JobSuspended"));
            return self.report(key, json!({ "conditions": [suspended], "ready": 0 }));
        }
        let parallelism = count(&spec["parallelism"], 1);
        let wanted = count(&spec["completions"], parallelism.max(1));
        let pods = self.children(job, PODS);
        let active = how_many(&pods, is_active);
        let succeeded = how_many(&pods, |it| it["status"]["phase"] == "Succeeded");
        let is_indexed = spec["completionMode"] == "Indexed";
        let mut next = (active + succeeded..wanted).take(parallelism.saturating_sub(active));
        _ = next.all(|index| {
            let mut pod = pod_of(job);
            if is_indexed {
                pod["metadata"]["generateName"] = format!("{}-{index}-", name(job)).into();
                pod["metadata"]["labels"][INDEX] = index.to_string().into();
                pod["metadata"]["annotations"][INDEX] = index.to_string().into();
            }
            self.make(job, pod)
        });
        let mut status = json!({
            "startTime": job["status"]["startTime"].as_str().map_or_else(timestamp, String::from),
            "active": unless_zero(active), "succeeded": unless_zero(succeeded),
            "ready": how_many(&pods, is_ready),
        });
        if succeeded >= wanted {
            let reached = |name| condition(name, true, Some("CompletionsReached"));
            status["conditions"] = json!([reached("SuccessCriteriaMet"), reached("Complete")]);
            status["completionTime"] = timestamp().into();
        }
        self.report(key, status);
    }
}
