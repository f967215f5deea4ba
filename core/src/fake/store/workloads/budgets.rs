//! The status of PodDisruptionBudgets.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/controller/disruption/disruption.go>

use serde_json::{Value, json};

use super::{PODS, condition, count, is_ready, namespace};
use crate::fake::store::eviction::covers;
use crate::fake::store::{Key, Store};
use crate::fake::values::text;

impl Store {
    pub(super) fn sync_budget(&mut self, key: &Key, budget: &Value) {
        let pods = || self.within(PODS, namespace(budget)).filter(|(_, it)| covers(budget, it));
        let expected = pods().count();
        let healthy = pods().filter(|(_, it)| is_ready(it)).count();
        let amount = |value: &Value| {
            let percent = text(value).strip_suffix('%').and_then(|it| it.parse::<u8>().ok());
            percent.map_or(count(value, 0), |it| (expected * usize::from(it)).div_ceil(100))
        };
        let needed = match &budget["spec"]["maxUnavailable"] {
            Value::Null => amount(&budget["spec"]["minAvailable"]),
            most => expected.saturating_sub(amount(most)),
        };
        let allowed = healthy.saturating_sub(needed);
        let reason = if allowed > 0 { "SufficientPods" } else { "InsufficientPods" };
        let mut verdict = condition("DisruptionAllowed", allowed > 0, Some(reason));
        verdict["message"] = "".into();
        let status = json!({
            "observedGeneration": budget["metadata"]["generation"], "conditions": [verdict],
            "expectedPods": expected, "currentHealthy": healthy, "desiredHealthy": needed,
            "disruptionsAllowed": allowed,
        });
        self.report(key, status);
    }
}
