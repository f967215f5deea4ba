//! The rules of single built-in kinds.

use serde_json::{Map, Value};

use super::admission::decoded;
use crate::fake::kinds::{ServedKind, warnings};
use crate::fake::schema::{Problem, require};
use crate::fake::values::{items, text};

const MAX_DATA: usize = 1 << 20;

pub(super) fn fixed_in_pod(pod: &Value) -> Map<String, Value> {
    let mut spec = pod["spec"].as_object().cloned().unwrap_or_default();
    let free = [
        "activeDeadlineSeconds",
        "terminationGracePeriodSeconds",
        "tolerations",
        "schedulingGates",
    ];
    spec.retain(|key, _| !free.contains(&key.as_str()));
    let containers = spec.values_mut().filter_map(Value::as_array_mut).flatten();
    containers.filter_map(Value::as_object_mut).for_each(|it| _ = it.remove("image"));
    spec
}

fn check_data(new: &Value, kind: &ServedKind) -> Result<(), Problem> {
    let (plain, encoded) = match kind.name.as_str() {
        "Secret" => (&Value::Null, &new["data"]),
        _ => (&new["data"], &new["binaryData"]),
    };
    let [plain, encoded] = [plain, encoded].map(|it| it.as_object().into_iter().flatten());
    let sizes = plain.map(|(key, it)| (key, text(it).len()));
    let sizes = sizes.chain(encoded.map(|(key, it)| (key, decoded(it).map_or(0, |it| it.len()))));
    let mut total = 0;
    for (key, size) in sizes {
        let field = format!("data[{key}]");
        let is_file = (1..=253).contains(&key.len())
            && key != "."
            && !key.starts_with("..")
            && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it));
        require(
            is_file,
            &field,
            "Invalid value: a key is a file name of letters, digits, '-', '_' and '.'",
        )?;
        require(
            new["data"][key].is_null() || new["binaryData"][key].is_null(),
            &field,
            "Invalid value: duplicate of key present in binaryData",
        )?;
        total += size;
    }
    require(total <= MAX_DATA, "data", "Too long: the limit is 1 MiB")
}

fn check_containers(spec: &Value, path: &str) -> Result<(), Problem> {
    let containers = items(&spec["containers"]);
    require(!containers.is_empty(), &format!("{path}.containers"), "Required value")?;
    for (at, container) in containers.iter().enumerate() {
        let field = |name| format!("{path}.containers[{at}].{name}");
        for name in ["name", "image"] {
            require(!text(&container[name]).is_empty(), &field(name), "Required value")?;
        }
        let is_new = containers[..at].iter().all(|it| it["name"] != container["name"]);
        require(is_new, &field("name"), "Duplicate value")?;
    }
    Ok(())
}

pub(super) fn check_built_in(new: &Value, kind: &ServedKind) -> Result<(), Problem> {
    let spec = &new["spec"];
    match kind.name.as_str() {
        "ConfigMap" | "Secret" => check_data(new, kind),
        "Pod" => check_containers(spec, "spec"),
        "Job" => check_containers(&spec["template"]["spec"], "spec.template.spec"),
        _ if kind.group == "apps" && kind.name != "ControllerRevision" => {
            require(spec["selector"].is_object(), "spec.selector", "Required value")?;
            require(
                spec["replicas"].is_null() || spec["replicas"].is_u64(),
                "spec.replicas",
                "Invalid value: must be an integer, 0 or more",
            )?;
            let mut wanted = spec["selector"]["matchLabels"].as_object().into_iter().flatten();
            let matches =
                wanted.all(|(key, value)| spec["template"]["metadata"]["labels"][key] == *value);
            require(
                matches,
                "spec.template.metadata.labels",
                "Invalid value: `selector` does not match template `labels`",
            )?;
            check_containers(&spec["template"]["spec"], "spec.template.spec")
        }
        "CustomResourceDefinition" => check_definition(new),
        _ => Ok(()),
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
    for warning in warnings(new, versions) {
        tracing::warn!("{warning}");
    }
    Ok(())
}
