//! Deletes a Pod if its disruption budget allows.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/registry/core/pod/storage/eviction.go>

use serde_json::{Value, json};

use super::workloads::{BUDGETS, count, is_ready};
use super::{DeleteOptions, ObjectRef, Store, is_terminating, timestamp};
use crate::fake::labels::selects;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::text;

pub(super) fn covers(budget: &Value, pod: &Value) -> bool {
    let selector = &budget["spec"]["selector"];
    selector.is_object() && selects(selector, pod)
}

impl Store {
    pub(in crate::fake) fn evict(
        &mut self,
        target: &ObjectRef,
        options: &DeleteOptions,
    ) -> ApiResult<()> {
        let pod = self.get(target)?;
        let is_idle = is_terminating(&pod)
            || ["Pending", "Succeeded", "Failed"].contains(&text(&pod["status"]["phase"]));
        let budgets = self.within(BUDGETS, &target.namespace);
        let budgets: Vec<_> = budgets.filter(|(_, it)| !is_idle && covers(it, &pod)).collect();
        let charged = match budgets[..] {
            [] => None,
            [(key, budget)] => charge(budget, &pod)?.map(|it| (key.clone(), it)),
            _ => {
                let message = "This pod has more than one PodDisruptionBudget, which the eviction \
                               subresource does not support.";
                return Err(Refusal::new(500, message));
            }
        };
        self.delete(target, options)?;
        if let Some((key, budget)) = charged.filter(|_| !options.is_dry_run()) {
            self.commit(key, Some(budget));
        }
        Ok(())
    }
}

/// The budget with one disruption less, unless this one is free.
fn charge(budget: &Value, pod: &Value) -> ApiResult<Option<Value>> {
    let status = &budget["status"];
    let healthy = count(&status["currentHealthy"], 0);
    let needed = count(&status["desiredHealthy"], 0);
    let allowed = count(&status["disruptionsAllowed"], 0);
    let spares_unready = budget["spec"]["unhealthyPodEvictionPolicy"] == "AlwaysAllow"
        || needed > 0 && healthy >= needed;
    if !is_ready(pod) && spares_unready {
        return Ok(None);
    }
    let is_stale =
        count(&status["observedGeneration"], 0) < count(&budget["metadata"]["generation"], 0);
    let problem = if is_stale {
        "is still being processed by the server.".into()
    } else if allowed == 0 {
        format!("needs {needed} healthy pods and has {healthy} currently")
    } else {
        let mut budget = budget.clone();
        let mut disrupted = status["disruptedPods"].as_object().cloned().unwrap_or_default();
        disrupted.insert(text(&pod["metadata"]["name"]).into(), timestamp().into());
        budget["status"]["disruptedPods"] = disrupted.into();
        budget["status"]["disruptionsAllowed"] = (allowed - 1).into();
        return Ok(Some(budget));
    };
    let cause = format!("The disruption budget {} {problem}", text(&budget["metadata"]["name"]));
    Err(Refusal::new(429, "Cannot evict pod as it would violate the pod's disruption budget.")
        .because(json!([{ "reason": "DisruptionBudget", "message": cause }])))
}
