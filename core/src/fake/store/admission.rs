//! What the server does to a body before it stores it: decoding, defaults and checks.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::{Target, finalizers, is_terminating, owners};
use crate::fake::kinds::{DEFINITIONS, Kind, items, text};
use crate::fake::schema::{self, Problem};
use crate::fake::status::{Answer, Refusal};
use crate::selector::Selector;

const TEXT_MAPS: [&str; 5] = ["labels", "annotations", "data", "binaryData", "stringData"];
const TEXTS: [&str; 5] = ["name", "generateName", "namespace", "uid", "resourceVersion"];

/// Checks the shape that all else relies on.
pub(super) fn check_shape(body: &Value, kind: &Kind) -> Answer<()> {
    let metadata = &body["metadata"];
    let holds_text = |map: &Value| {
        map.is_null()
            || map
                .as_object()
                .is_some_and(|it| it.values().all(|it| it.is_string() || it.is_null()))
    };
    let list_of = |name: &str, fits: fn(&Value) -> bool| {
        metadata[name].is_null() || metadata[name].as_array().is_some_and(|it| it.iter().all(fits))
    };
    let has_data = ["configmaps", "secrets"].contains(&&*kind.resource());
    let maps = TEXT_MAPS
        .into_iter()
        .filter(|it| !holds_text(&metadata[it]) || has_data && !holds_text(&body[it]));
    let texts = TEXTS.into_iter().filter(|it| !metadata[it].is_null() && !metadata[it].is_string());
    let sections =
        ["metadata", "spec", "status"].into_iter().take(if kind.schema.is_some() { 1 } else { 3 });
    let wrong = maps
        .chain(texts)
        .chain(sections.filter(|it| !body[it].is_null() && !body[it].is_object()))
        .next();
    let wrong = wrong.or((!list_of("finalizers", Value::is_string)).then_some("finalizers"));
    match wrong.or((!list_of("ownerReferences", Value::is_object)).then_some("ownerReferences")) {
        None if body.is_object() => Ok(()),
        wrong => {
            let field = wrong.unwrap_or("the body");
            Err(Refusal::new(
                400,
                format!("cannot be handled as a {}: {field} is of the wrong type", kind.name),
            ))
        }
    }
}

/// Brings a body to the form in which it is stored.
pub(super) fn normalize(
    body: &mut Value,
    Target { kind, name, .. }: &Target,
    strict: bool,
) -> Answer<()> {
    check_shape(body, kind)?;
    if let Some(schema) = &kind.schema {
        let mut unknown = Vec::new();
        schema::normalize(body, schema, "", &mut unknown);
        if let Some(field) = unknown.first().filter(|_| strict) {
            return Err(Refusal::new(
                400,
                format!("strict decoding error: unknown field {field:?}"),
            ));
        }
        tidy(&mut body["metadata"]);
        return Ok(());
    }
    match kind.name.as_str() {
        "Secret" => {
            let plain =
                body.as_object_mut().and_then(|it| it.remove("stringData")).unwrap_or_default();
            for (key, value) in plain.as_object().into_iter().flatten() {
                body["data"][key] = BASE64_STANDARD.encode(text(value)).into();
            }
            if body["data"]
                .as_object()
                .into_iter()
                .flatten()
                .any(|(_, it)| BASE64_STANDARD.decode(text(it)).is_err())
            {
                return Err(Refusal::new(
                    400,
                    "cannot be handled as a Secret: illegal base64 data",
                ));
            }
            default(&mut body["type"], "Opaque");
        }
        "Namespace" => {
            body["metadata"]["labels"]["kubernetes.io/metadata.name"] = name.as_str().into()
        }
        "Deployment" | "ReplicaSet" | "StatefulSet" => default(&mut body["spec"]["replicas"], 1),
        "CustomResourceDefinition" if body["spec"]["names"].is_object() => {
            let names = &mut body["spec"]["names"];
            let kind = text(&names["kind"]).to_owned();
            default(&mut names["singular"], kind.to_lowercase());
            default(&mut names["listKind"], kind + "List");
        }
        _ => {}
    }
    tidy(if kind.resource() == DEFINITIONS { &mut body["metadata"] } else { body });
    Ok(())
}

fn default(field: &mut Value, value: impl Into<Value>) {
    if field.is_null() {
        *field = value.into();
    }
}

/// Go's types leave out what is null, and lists and maps of text that are empty.
pub(super) fn tidy(value: &mut Value) {
    value.as_array_mut().into_iter().flatten().for_each(tidy);
    let Some(members) = value.as_object_mut() else { return };
    members.retain(|key, value| {
        if TEXT_MAPS.contains(&key.as_str()) {
            value
                .as_object_mut()
                .into_iter()
                .flat_map(Map::values_mut)
                .for_each(|it| default(it, ""));
            return value.as_object().is_none_or(|it| !it.is_empty()) && !value.is_null();
        }
        tidy(value);
        !value.is_null() && value.as_array().is_none_or(|it| !it.is_empty())
    });
}

/// The status that a new object starts with.
pub(super) fn first_status(body: &Value, kind: &Kind) -> Option<Value> {
    kind.schema.is_none().then(|| match kind.name.as_str() {
        "Pod" => json!({ "phase": "Pending" }),
        "Namespace" => json!({ "phase": "Active" }),
        "CustomResourceDefinition" => {
            let holds = |name| json!({ "type": name, "status": "True", "reason": name, "message": "" });
            json!({ "acceptedNames": body["spec"]["names"], "conditions": [holds("NamesAccepted"), holds("Established")] })
        }
        _ => json!({}),
    })
}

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

fn check_built_in(new: &Value, kind: &Kind) -> Result<(), Problem> {
    let spec = &new["spec"];
    match kind.name.as_str() {
        "ConfigMap" | "Secret" => {
            let is_file = |key: &String| {
                !key.is_empty()
                    && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
            };
            require(
                new["data"].as_object().into_iter().flat_map(Map::keys).all(is_file),
                "data",
                "Invalid value: a key may hold only letters, digits, '-', '_' and '.'",
            )
        }
        "Pod" => {
            require(!items(&spec["containers"]).is_empty(), "spec.containers", "Required value")
        }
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
            require(
                !items(&spec["template"]["spec"]["containers"]).is_empty(),
                "spec.template.spec.containers",
                "Required value",
            )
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
