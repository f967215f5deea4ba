//! The `scale` subresource: an object's number of replicas, as a `Scale`.
//!
//! <https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#scale-subresource>

use serde_json::{Value, json};

use crate::fake::kinds::ServedKind;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{ObjectRef, WriteVerb, apply_json_patch};
use crate::fake::values::{items, set, text};

pub(super) fn has_scale(kind: &ServedKind) -> bool {
    kind.scale.is_object()
        || kind.is_one_of(&["Deployment", "ReplicaSet", "StatefulSet", "ReplicationController"])
}

/// How discovery lists the kind's `scale` or `eviction`.
pub(super) fn discovered(kind: &ServedKind) -> Option<Value> {
    let (part, group, name, verbs) = match kind {
        _ if has_scale(kind) => {
            ("scale", "autoscaling", "Scale", json!(["get", "patch", "update"]))
        }
        _ if kind.is_one_of(&["Pod"]) => ("eviction", "policy", "Eviction", json!(["create"])),
        _ => return None,
    };
    Some(json!({
        "name": format!("{}/{part}", kind.plural), "singularName": "", "namespaced": kind.namespaced,
        "group": group, "version": "v1", "kind": name, "verbs": verbs,
    }))
}

fn steps<'a>(
    kind: &'a ServedKind,
    path: &str,
    default: &'a str,
) -> impl DoubleEndedIterator<Item = &'a str> {
    kind.scale[path].as_str().unwrap_or(default).trim_start_matches('.').split('.')
}

pub(super) fn scale_of(kind: &ServedKind, object: &Value) -> Value {
    let at = |path, default| steps(kind, path, default).fold(object, |value, key| &value[key]);
    let mut metadata = object["metadata"].as_object().cloned().unwrap_or_default();
    let kept = ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"];
    metadata.retain(|key, _| kept.contains(&key.as_str()));
    let mut scale = json!({
        "apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata, "spec": {},
        "status": { "replicas": at("statusReplicasPath", "status.replicas").as_u64().unwrap_or(0) },
    });
    let wanted = at("specReplicasPath", "spec.replicas").as_u64().filter(|it| *it > 0);
    set(&mut scale["spec"], "replicas", wanted.map(Value::from));
    let selector = match &object["spec"]["selector"] {
        _ if kind.scale.is_object() => text(at("labelSelectorPath", "")).into(),
        labels if kind.group.is_empty() => selector_text(&json!({ "matchLabels": labels })),
        selector => selector_text(selector),
    };
    set(&mut scale["status"], "selector", (!selector.is_empty()).then(|| selector.into()));
    scale
}

fn selector_text(selector: &Value) -> String {
    let labels = selector["matchLabels"].as_object().into_iter().flatten();
    let labels = labels.map(|(key, value)| (key.as_str(), format!("{key}={}", text(value))));
    let rules = items(&selector["matchExpressions"]).iter().map(|rule| {
        let key = text(&rule["key"]);
        let mut values: Vec<_> = items(&rule["values"]).iter().map(text).collect();
        values.sort_unstable();
        let term = match text(&rule["operator"]) {
            "Exists" => key.into(),
            "DoesNotExist" => format!("!{key}"),
            operator => format!("{key} {} ({})", operator.to_lowercase(), values.join(",")),
        };
        (key, term)
    });
    let mut terms: Vec<_> = labels.chain(rules).collect();
    terms.sort();
    terms.into_iter().map(|it| it.1).collect::<Vec<_>>().join(",")
}

/// The `Scale` that a write makes of `old`.
pub(super) fn written(old: &Value, verb: &WriteVerb, body: Value) -> ApiResult<Value> {
    let mut new = old.clone();
    match verb {
        WriteVerb::Replace => new = body,
        WriteVerb::JsonPatch => apply_json_patch(&mut new, body)?,
        _ => json_patch::merge(&mut new, &body),
    }
    if new["metadata"]["name"] != old["metadata"]["name"] {
        return Err(Refusal::new(400, "the name of the object does not match the name on the URL"));
    }
    for field in ["apiVersion", "kind"] {
        new[field] = old[field].clone();
    }
    Ok(new)
}

/// The merge patch that gives an object this scale, if the scale's version is still its own.
pub(super) fn as_patch(
    ObjectRef { kind, name, .. }: &ObjectRef,
    scale: &Value,
) -> ApiResult<Value> {
    let replicas = match &scale["spec"]["replicas"] {
        Value::Null => 0,
        given => given.as_i64().and_then(|it| i32::try_from(it).ok()).ok_or_else(|| {
            Refusal::new(400, "cannot be handled as a Scale: spec.replicas is not an int32")
        })?,
    };
    if replicas < 0 {
        let problem = format!("Invalid value: {replicas}: must be greater than or equal to 0");
        return Err(Refusal::invalid(kind, name, ("spec.replicas".into(), problem)));
    }
    let path = steps(kind, "specReplicasPath", "spec.replicas");
    let mut patch = path.rfold(json!(replicas), |inner, key| json!({ key: inner }));
    if let Some(version) = scale["metadata"]["resourceVersion"].as_str().filter(|it| !it.is_empty())
    {
        patch["metadata"] = json!({ "resourceVersion": version });
    }
    Ok(patch)
}
