//! The built-in kinds that are served in two forms, and stored in one.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/events/v1/conversion.go>
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/autoscaling/v1/conversion.go>

use serde_json::{Value, json};

use super::go_types::GoType;
use super::kinds::ServedKind;
use super::status::{ApiResult, Refusal};
use super::values::{items, set};

const EVENTS: &str = "events.k8s.io";
/// Each field's name in `v1`, and in `events.k8s.io/v1`.
const EVENT_FIELDS: &str = "involvedObject:regarding message:note source:deprecatedSource \
    firstTimestamp:deprecatedFirstTimestamp lastTimestamp:deprecatedLastTimestamp \
    count:deprecatedCount reportingComponent:reportingController";

fn is_old_autoscaler(kind: &ServedKind) -> bool {
    kind.group == "autoscaling" && kind.version == "v1"
}

fn event_fields() -> impl Iterator<Item = (&'static str, &'static str)> {
    EVENT_FIELDS.split(' ').filter_map(|it| it.split_once(':'))
}

fn take(object: &mut Value, field: &str) -> Option<Value> {
    object.as_object_mut()?.remove(field)
}

/// Where a stored object has the field that a selector names.
pub(super) fn stored_field(field: &str, kind: &ServedKind) -> String {
    let names = event_fields().filter(|_| kind.group == EVENTS);
    names.fold(field.to_owned(), |field, (stored, served)| field.replace(served, stored))
}

/// An object in the form of `kind`, whether it is in the stored form or in that one already.
pub(super) fn served(mut object: Value, kind: &ServedKind) -> Value {
    if kind.group == EVENTS && object["apiVersion"] == "v1" {
        for (stored, served) in event_fields() {
            let value = take(&mut object, stored);
            set(&mut object, served, value);
        }
    } else if is_old_autoscaler(kind) && object["apiVersion"] == "autoscaling/v2" {
        let cpu = |metrics: &Value, part: &str| {
            let resources = items(metrics).iter().map(|it| &it["resource"]);
            let mut cpu = resources.filter(|it| it["name"] == "cpu");
            cpu.find_map(|it| it[part].get("averageUtilization").cloned())
        };
        let target = cpu(&object["spec"]["metrics"], "target");
        let current = cpu(&object["status"]["currentMetrics"], "current");
        set(&mut object["spec"], "targetCPUUtilizationPercentage", target);
        set(&mut object["status"], "currentCPUUtilizationPercentage", current);
    } else {
        return object;
    }
    kind.complete(object)
}

/// An object of `kind`, in the form in which it is stored.
pub(super) fn stored(mut object: Value, kind: &ServedKind) -> Value {
    let (api_version, type_name) = if kind.group == EVENTS {
        for (stored, served) in event_fields() {
            let value = take(&mut object, served);
            set(&mut object, stored, value);
        }
        ("v1", "core.v1.Event")
    } else if is_old_autoscaler(kind) {
        let target = take(&mut object["spec"], "targetCPUUtilizationPercentage");
        object["spec"]["metrics"] = cpu_metrics(target.unwrap_or(80.into()));
        if let Some(current) = take(&mut object["status"], "currentCPUUtilizationPercentage") {
            let cpu = json!({ "name": "cpu", "current": { "averageUtilization": current } });
            object["status"]["currentMetrics"] = json!([{ "type": "Resource", "resource": cpu }]);
        }
        ("autoscaling/v2", "autoscaling.v2.HorizontalPodAutoscaler")
    } else {
        return object;
    };
    object["apiVersion"] = api_version.into();
    GoType::named(type_name).complete(object)
}

fn cpu_metrics(percent: Value) -> Value {
    let target = json!({ "type": "Utilization", "averageUtilization": percent });
    json!([{ "type": "Resource", "resource": { "name": "cpu", "target": target } }])
}

/// The real server carries in annotations what `autoscaling/v1` has no field for. We would lose it.
pub(super) fn check_lossless(old: &Value, kind: &ServedKind) -> ApiResult<()> {
    if is_old_autoscaler(kind) && stored(served(old.clone(), kind), kind) != *old {
        return Err(Refusal::unimplemented("autoscaling/v1 for what only autoscaling/v2 can hold"));
    }
    Ok(())
}
