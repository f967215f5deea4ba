//! The rules that make an object invalid.

use serde_json::{Map, Value};

use super::admission::decoded;
use super::{Target, finalizers, is_terminating, owners};
use crate::fake::kinds::{DEFINITIONS, Kind, items, text};
use crate::fake::schema::{self, Problem};
use crate::fake::status::{Answer, Refusal};
use crate::selector::Selector;

const MAX_ANNOTATIONS: usize = 256 << 10;
const MAX_DATA: usize = 1 << 20;

pub(super) fn validate(
    new: &Value,
    old: Option<&Value>,
    Target { kind, name, .. }: &Target,
) -> Answer<()> {
    if kind.resource() == DEFINITIONS && new["spec"]["conversion"]["strategy"] == "Webhook" {
        return Err(Refusal::unimplemented("conversion webhooks"));
    }
    let checked = check_metadata(new, name, kind)
        .and_then(|()| old.map_or(Ok(()), |old| check_update(new, old, kind)));
    let checked = checked.and_then(|()| match &kind.schema {
        Some(schema) => schema::check(new, schema, ""),
        None => check_built_in(new, kind),
    });
    checked.map_err(|problem| Refusal::invalid(kind, name, problem))
}

fn require(holds: bool, field: &str, problem: &str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err((field.to_owned(), problem.to_owned())) }
}

fn is_key(key: &str) -> bool {
    Selector::from_labels([(key, "")]).is_ok()
}

fn check_metadata(new: &Value, name: &str, kind: &Kind) -> Result<(), Problem> {
    require(!name.is_empty(), "metadata.name", "Required value: name or generateName is required")?;
    let is_subdomain = is_key(&format!("{name}/x"));
    let (fits, rule) = match kind.name.as_str() {
        _ if kind.group == "rbac.authorization.k8s.io" => {
            (!name.contains(['/', '%']), "path segment")
        }
        "Namespace" | "Service" if kind.group.is_empty() => {
            (is_subdomain && name.len() <= 63 && !name.contains('.'), "lowercase RFC 1123 label")
        }
        _ => (is_subdomain, "lowercase RFC 1123 subdomain"),
    };
    require(fits, "metadata.name", &format!("Invalid value: {name:?}: it must be a {rule}"))?;
    let pairs = |field: &str| new["metadata"][field].as_object().into_iter().flatten();
    if let Err(error) =
        Selector::from_labels(pairs("labels").map(|(key, value)| (key, text(value))))
    {
        return Err(("metadata.labels".into(), format!("Invalid value: {error}")));
    }
    require(
        pairs("annotations").all(|(key, _)| is_key(&key.to_lowercase())),
        "metadata.annotations",
        "Invalid value: a key is not a qualified name",
    )?;
    let size: usize = pairs("annotations").map(|(key, it)| key.len() + text(it).len()).sum();
    require(size <= MAX_ANNOTATIONS, "metadata.annotations", "Too long: the limit is 256 KiB")?;
    require(
        !["orphan", "foregroundDeletion"]
            .iter()
            .all(|name| finalizers(new).iter().any(|it| it == name)),
        "metadata.finalizers",
        "Invalid value: orphan and foregroundDeletion cannot both be set",
    )?;
    let is_finalizer = |name: &str| {
        is_key(name)
            && (name.contains('/')
                || kind.schema.is_some()
                || ["kubernetes", "orphan", "foregroundDeletion"].contains(&name))
    };
    require(
        finalizers(new).iter().map(text).all(is_finalizer),
        "metadata.finalizers",
        "Invalid value: a name is not fully qualified",
    )?;
    let is_whole = |owner: &Value| {
        ["apiVersion", "kind", "name", "uid"].iter().all(|it| !text(&owner[it]).is_empty())
    };
    require(
        owners(new).iter().all(is_whole),
        "metadata.ownerReferences",
        "Invalid value: apiVersion, kind, name and uid must not be empty",
    )?;
    let controllers = owners(new).iter().filter(|owner| owner["controller"] == true).count();
    require(
        controllers <= 1,
        "metadata.ownerReferences",
        "Invalid value: Only one reference can have Controller set to true",
    )
}

fn check_update(new: &Value, old: &Value, kind: &Kind) -> Result<(), Problem> {
    let adds = finalizers(new).iter().any(|name| !finalizers(old).contains(name));
    require(
        !(adds && is_terminating(old)),
        "metadata.finalizers",
        "Forbidden: no new finalizers can be added if the object is being deleted",
    )?;
    let mut fixed = vec!["/metadata/uid", "/metadata/deletionTimestamp"];
    match kind.resource().as_str() {
        "secrets" if old["immutable"] != true => fixed.push("/type"),
        "configmaps" | "secrets" if old["immutable"] == true => {
            fixed.extend(["/immutable", "/data", "/binaryData", "/type"])
        }
        "statefulsets.apps" => fixed.extend(["/spec/selector", "/spec/serviceName"]),
        // The template of a suspended job may still be given a place to run.
        "jobs.batch" if old["spec"]["suspend"] != true => fixed.push("/spec/template"),
        "pods" => require(
            fixed_in_pod(new) == fixed_in_pod(old),
            "spec",
            "Forbidden: pod updates may change only images, deadlines, tolerations and gates",
        )?,
        DEFINITIONS => fixed.extend(["/spec/scope", "/spec/names/kind"]),
        _ if kind.is_one_of(&["RoleBinding", "ClusterRoleBinding"]) => {
            fixed.extend(["/roleRef/kind", "/roleRef/name"])
        }
        _ if kind.group == "apps" => fixed.push("/spec/selector"),
        _ => {}
    }
    let same = |path: &str| {
        require(
            new.pointer(path) == old.pointer(path),
            &path[1..].replace('/', "."),
            "Invalid value: field is immutable",
        )
    };
    fixed.into_iter().try_for_each(same)
}

fn fixed_in_pod(pod: &Value) -> Map<String, Value> {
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

fn check_data(new: &Value, kind: &Kind) -> Result<(), Problem> {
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

fn check_built_in(new: &Value, kind: &Kind) -> Result<(), Problem> {
    let spec = &new["spec"];
    match kind.name.as_str() {
        "ConfigMap" | "Secret" => check_data(new, kind),
        "Pod" => check_containers(spec, "spec"),
        "Job" => check_containers(&spec["template"]["spec"], "spec.template.spec"),
        _ if kind.group == "apps" => {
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
    let (spec, name) = (&new["spec"], text(&new["metadata"]["name"]));
    let (group, versions) = (text(&spec["group"]), items(&spec["versions"]));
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
    if let Some(keyword) = schemas().find_map(schema::unchecked) {
        tracing::warn!(
            "the fake cluster does not implement {keyword}, so it will not check all of {name}"
        );
    }
    Ok(())
}
