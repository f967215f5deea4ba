//! The rules of the kinds that make Pods, and of those that scale and protect them.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/apps/validation/validation.go>
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/batch/validation/validation.go>

use serde_json::Value;

use super::defaults::visit;
use super::field::Field;
use super::pods::check_template;
use super::syntax::{Syntax, check_selector, is_schedule};
use crate::fake::labels::selects;
use crate::fake::values::{items, set, text};

/// What Deployments, ReplicaSets, DaemonSets and StatefulSets share.
pub(super) fn check_replicated(spec: &Field) {
    spec.at_least(0, "replicas minReadySeconds");
    let selector = spec.at("selector");
    let is_empty = selector.at("matchLabels").members().next().is_none()
        && !selector.at("matchExpressions").is_set();
    selector.invalid_if(selector.is_set() && is_empty, "an empty selector is invalid");
    check_selected(spec);
    check_template(&spec.at("template"), items(&spec["volumeClaimTemplates"]));
    spec.at("template.spec.restartPolicy").one_of("Always");
    let deadline = spec.at("template.spec.activeDeadlineSeconds");
    deadline.forbidden_if(deadline.is_set(), "only a Job's Pods may have a deadline");
}

fn check_selected(spec: &Field) {
    let selector = spec.at("selector");
    check_selector(selector.required());
    let labels = spec.at("template.metadata.labels");
    let matches = selector.is_set() && selects(&selector, &spec["template"]);
    labels.invalid_if(!matches, "`selector` does not match template `labels`");
}

/// A count, or a percentage.
fn share(field: &Field) -> Option<i64> {
    let percent = || field.text().strip_suffix('%')?.parse().ok();
    let share = field.as_i64().or_else(percent).filter(|it| *it >= 0);
    field
        .invalid_if(field.is_set() && share.is_none(), "must be a count, or a percentage as in 5%");
    share
}

/// A share of the Pods that there are.
fn part(field: &Field) -> Option<i64> {
    let part = share(field);
    field.invalid_if(field.is_string() && part > Some(100), "must not be greater than 100%");
    part
}

pub(super) fn check_deployment(spec: &Field) {
    spec.at_least(0, "revisionHistoryLimit");
    let deadline = spec.at("progressDeadlineSeconds");
    let ready = spec["minReadySeconds"].as_i64().unwrap_or(0);
    deadline.invalid_if(deadline.as_i64() <= Some(ready), "must be greater than minReadySeconds");
    let strategy = spec.at("strategy");
    strategy.holding(&strategy.value["type"]).one_of("Recreate RollingUpdate");
    let Some(rolling) = strategy.given("rollingUpdate") else { return };
    rolling.forbidden_if(strategy["type"] == "Recreate", "may not be specified with Recreate");
    let unavailable = rolling.at("maxUnavailable");
    let is_stuck = [part(&unavailable), share(&rolling.at("maxSurge"))] == [Some(0); 2];
    unavailable.invalid_if(is_stuck, "may not be 0 when `maxSurge` is 0");
}

pub(super) fn check_stateful_set(spec: &Field, old: Option<&Value>) {
    let policy = spec.at("podManagementPolicy");
    let is_known = matches!(policy.text(), "OrderedReady" | "Parallel");
    policy.invalid_if(!is_known, "must be 'OrderedReady' or 'Parallel'");
    let strategy = spec.at("updateStrategy");
    match text(&strategy["type"]) {
        "RollingUpdate" => strategy.at_least(0, "rollingUpdate.partition"),
        "OnDelete" => {
            let rolling = strategy.at("rollingUpdate");
            rolling.invalid_if(rolling.is_set(), "only allowed for updateStrategy 'RollingUpdate'");
        }
        _ => strategy.invalid_if(true, "must be 'RollingUpdate' or 'OnDelete'"),
    }
    for when in spec.at("persistentVolumeClaimRetentionPolicy").each_of("whenDeleted whenScaled") {
        when.one_of("Retain Delete");
    }
    let Some(old) = old else {
        spec.at("serviceName").is(Syntax::DnsLabel);
        return;
    };
    let free = "replicas ordinals template updateStrategy revisionHistoryLimit \
        persistentVolumeClaimRetentionPolicy minReadySeconds";
    if spec.changed_but_for(old, free) {
        let free = free.replace(' ', ", ");
        let why = format!("updates to statefulset spec for fields other than {free} are forbidden");
        spec.forbidden_if(true, &why);
    }
}

fn check_job_spec(spec: &Field) {
    spec.at_least(0, "parallelism completions backoffLimit");
    spec.at_least(0, "activeDeadlineSeconds ttlSecondsAfterFinished");
    spec.at("completionMode").one_of("NonIndexed Indexed");
    let is_uncounted = spec["completionMode"] == "Indexed" && spec["completions"].is_null();
    spec.at("completions").required_if(is_uncounted, "when completion mode is Indexed");
    check_template(&spec.at("template"), &[]);
    let policy = spec.at("template.spec.restartPolicy");
    policy.required_if(*policy == "Always", r#"valid values: "OnFailure", "Never""#);
}

pub(super) fn check_job(spec: &Field, old: Option<&Value>) {
    check_job_spec(spec);
    check_selected(spec);
    let Some(old) = old else { return };
    spec.immutable(old, "selector completionMode podFailurePolicy backoffLimitPerIndex");
    spec.immutable(old, "managedBy successPolicy");
    if spec["completionMode"] != "Indexed" {
        spec.immutable(old, "completions");
    }
    // A suspended Job may still be given a place to run.
    let [new, old] = [spec.value, old].map(|spec| {
        let mut template = spec["template"].clone();
        if old["suspend"] == true {
            visit(&mut template, "metadata", &mut |it| *it = Value::Null);
            for name in ["nodeSelector", "affinity", "tolerations", "schedulingGates"] {
                visit(&mut template, "spec", &mut |it| set(it, name, None));
            }
        }
        template
    });
    spec.at("template").invalid_if(new != old, "field is immutable");
}

pub(super) fn check_cron_job(spec: &Field) {
    let schedule = spec.at("schedule");
    schedule.invalid_if(
        schedule.required().is_set() && !is_schedule(schedule.text()),
        "must be five cron fields or a name such as @daily; a time zone goes in timeZone",
    );
    spec.at("concurrencyPolicy").one_of("Allow Forbid Replace");
    spec.at_least(0, "startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit");
    check_job_spec(&spec.at("jobTemplate.spec"));
    let selector = spec.at("jobTemplate.spec.selector");
    selector.invalid_if(selector.is_set(), "`selector` will be auto-generated");
}

pub(super) fn check_disruption_budget(spec: &Field) {
    let bounds = spec.each_of("minAvailable maxUnavailable");
    spec.invalid_if(bounds.len() > 1, "minAvailable and maxUnavailable cannot be both set");
    bounds.iter().for_each(|it| _ = part(it));
    check_selector(&spec.at("selector"));
}

pub(super) fn check_autoscaler(spec: &Field) {
    spec.at_least(1, "minReplicas");
    let most = spec.at("maxReplicas");
    let is_low = most.as_i64() < spec["minReplicas"].as_i64().max(Some(1));
    most.invalid_if(is_low, "must be greater than 0, and not less than `minReplicas`");
    spec.at("scaleTargetRef.kind").required();
    spec.at("scaleTargetRef.name").required();
}
