//! The rules of single built-in kinds: their defaults, what makes them invalid, and what may change.
//!
//! A rule that is missing lets an object pass. None refuses what the server accepts.

mod allocation;
mod defaults;
mod field;
mod generated;
mod networking;
mod other_defaults;
mod pods;
mod rbac;
mod storage;
mod syntax;
mod workloads;

use std::cell::RefCell;

use serde_json::Value;

pub(super) use self::defaults::set_defaults;
use self::field::Field;
pub(super) use self::syntax::Syntax;
use crate::fake::kinds::{ServedKind, warnings};
use crate::fake::schema::{Problem, require};
use crate::fake::values::{items, text};

pub(super) fn name_syntax(kind: &ServedKind) -> Syntax {
    let is_loose =
        kind.is_one_of(&["PodDisruptionBudget", "Event", "CertificateSigningRequest", "IPAddress"]);
    if is_loose || kind.group == "rbac.authorization.k8s.io" {
        Syntax::PathSegment
    } else if kind.is_one_of(&["Service"]) {
        Syntax::ServiceName
    } else if kind.is_one_of(&["Namespace", "StatefulSet"]) {
        Syntax::DnsLabel
    } else {
        Syntax::Subdomain
    }
}

/// All that is wrong with an object, or with the change to it.
pub(super) fn check_built_in(new: &Value, old: Option<&Value>, kind: &ServedKind) -> Vec<Problem> {
    let problems = RefCell::default();
    let object = Field::root(new, &problems);
    match kind.name.as_str() {
        "ConfigMap" => storage::check_data(&object, old, "binaryData"),
        "Secret" => storage::check_secret(&object, old),
        "Role" | "ClusterRole" => rbac::check_role(&object, kind.namespaced),
        "RoleBinding" | "ClusterRoleBinding" => rbac::check_binding(&object, old, kind.namespaced),
        "CustomResourceDefinition" => return Vec::from_iter(check_definition(new).err()),
        _ if old.is_some_and(|old| old["spec"] == new["spec"]) => {}
        name => check_spec(&object, old, name),
    }
    problems.take()
}

fn check_spec(object: &Field, old: Option<&Value>, kind: &str) {
    let spec = &object.at("spec");
    let old_spec = old.map(|old| &old["spec"]);
    match kind {
        "Pod" => pods::check_pod(spec, old_spec),
        "Deployment" | "ReplicaSet" | "DaemonSet" => {
            workloads::check_replicated(spec);
            old_spec.inspect(|old| spec.immutable(old, "selector"));
            if kind == "Deployment" {
                workloads::check_deployment(spec);
            }
        }
        "StatefulSet" => {
            workloads::check_replicated(spec);
            workloads::check_stateful_set(spec, old_spec);
        }
        "Job" => workloads::check_job(spec, old_spec),
        "CronJob" => {
            // Each Job's name is 11 longer, and must fit in a label.
            let name = object.at("metadata.name");
            name.invalid_if(name.text().len() > 52, "must be no more than 52 characters");
            workloads::check_cron_job(spec);
        }
        "PodDisruptionBudget" => workloads::check_disruption_budget(spec),
        "HorizontalPodAutoscaler" => workloads::check_autoscaler(spec),
        "Service" => networking::check_service(spec, old_spec),
        "Ingress" => networking::check_ingress(spec),
        "NetworkPolicy" => networking::check_network_policy(spec),
        "PersistentVolumeClaim" => storage::check_claim(spec, old),
        "Lease" => {
            spec.at_least(1, "leaseDurationSeconds");
            spec.at_least(0, "leaseTransitions");
        }
        _ => {}
    }
}

fn check_definition(new: &Value) -> Result<(), Problem> {
    let spec = &new["spec"];
    let name = text(&new["metadata"]["name"]);
    let group = text(&spec["group"]);
    let versions = items(&spec["versions"]);
    require(
        group.contains('.'),
        "spec.group",
        "Invalid value: should be a domain with at least one dot",
    )?;
    require(
        name == format!("{}.{group}", text(&spec["names"]["plural"])),
        "metadata.name",
        "Invalid value: must be spec.names.plural+\".\"+spec.group",
    )?;
    require(!text(&spec["names"]["kind"]).is_empty(), "spec.names.kind", "Required value")?;
    require(
        ["Namespaced", "Cluster"].contains(&text(&spec["scope"])),
        "spec.scope",
        "Required value: Cluster or Namespaced",
    )?;
    let stored = versions.iter().filter(|version| version["storage"] == true).count();
    require(
        stored == 1,
        "spec.versions",
        "Invalid value: must have exactly one version marked as storage version",
    )?;
    let schemas = || versions.iter().map(|version| &version["schema"]["openAPIV3Schema"]);
    require(
        schemas().all(Value::is_object),
        "spec.versions.schema.openAPIV3Schema",
        "Required value",
    )?;
    for schema in schemas() {
        crate::fake::schema::check_syntax(schema, "spec.validation.openAPIV3Schema")?;
    }
    for warning in warnings(new, versions) {
        tracing::warn!("{warning}");
    }
    Ok(())
}
