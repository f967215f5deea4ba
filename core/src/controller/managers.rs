//! A controller's field manager, and taking over the fields of those that it replaces.
//!
//! This is what client-go's `csaupgrade` does for kubectl:
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/util/csaupgrade/upgrade.go>

use serde_json::{Map, Value, json};

use super::HandlerKind;
use super::authorship::manager_for;
use crate::client::Request;
use crate::json;
use crate::object::Object;

/// What an apply must not drop for having taken over a whole manager.
const LEFT_WITH_UPDATER: [&str; 2] = ["f:finalizers", "f:ownerReferences"];

pub(crate) struct Managers {
    pub name: String,
    /// Whether the program chose it. Otherwise other programs may have it too.
    pub is_chosen: bool,
    /// What it is for a controller that has no name.
    pub default: String,
    pub replaced: Vec<String>,
}

/// What the applied object is to the controller.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Child,
    Other,
}

impl Managers {
    /// Its name, and then those that it may have had.
    pub(super) fn all(&self) -> impl Iterator<Item = &str> {
        [&self.name, &self.default].into_iter().chain(&self.replaced).map(String::as_str)
    }

    /// Whether `managedFields` shows that somebody else stored this finalizer.
    pub(super) fn is_foreign_finalizer(&self, object: &Object, finalizer: &str) -> bool {
        let item = format!("v:{}", json::quote(finalizer));
        let mut holders = entries(object);
        holders.retain(|it| it["fieldsV1"]["f:metadata"]["f:finalizers"].get(&item).is_some());
        !holders.is_empty()
            && !holders.iter().any(|it| self.all().any(|name| it["manager"] == name))
    }

    /// Whether the manager of `request`, or one that it replaces, has applied `object`.
    pub(super) fn has_applied(&self, object: &Object, request: &Request) -> bool {
        let is_ours =
            |name: &str| name == manager_of(request) || self.replaced.iter().any(|it| it == name);
        entries(object).iter().any(|it| applies(it) && it["manager"].as_str().is_some_and(is_ours))
    }

    /// The `managedFields` that `object` needs before `request` is applied, if they differ.
    pub(super) fn handover(&self, object: &Object, request: &Request, role: Role) -> Option<Value> {
        let manager = manager_of(request);
        if role != Role::Child && self.replaced.is_empty() {
            return None;
        }
        let mut entries = entries(object);
        let mut taken = Vec::new();
        for entry in entries.iter_mut().filter(|it| self.is_former(it, request, role)) {
            let fields = take_fields(entry);
            if fields != json!({}) {
                taken.push((entry["apiVersion"].clone(), fields));
            }
        }
        if taken.is_empty() && string_data_of(&entries, request) != Some(StringData::LosesKeys) {
            return None;
        }
        entries.retain(|it| it["fieldsV1"] != json!({}));
        let at = entries.iter().position(|it| is_own(it, request)).unwrap_or_else(|| {
            entries.push(json!({
                "manager": manager, "operation": "Apply", "apiVersion": taken[0].0,
                "subresource": request.options.subresource, "fieldsType": "FieldsV1", "fieldsV1": {},
            }));
            entries.len() - 1
        });
        let own = &mut entries[at]["fieldsV1"];
        taken.into_iter().for_each(|(_, fields)| unite(own, fields));
        if request.kind.is_secret() {
            move_string_data(own);
        }
        Some(entries.into())
    }

    /// Whether our entry has `stringData`, all of whose keys `request` still has. Sending that as it
    /// is leaves the object untouched.
    pub(super) fn can_keep_string_data(object: &Object, request: &Request) -> bool {
        request.kind.is_secret()
            && string_data_of(&entries(object), request) == Some(StringData::KeepsKeys)
    }

    fn is_former(&self, entry: &Value, request: &Request, role: Role) -> bool {
        let name = entry["manager"].as_str().unwrap_or_default();
        let mut handlers = [HandlerKind::Timer, HandlerKind::Daemon].into_iter();
        if let Some(handler) =
            handlers.find(|it| manager_for(&self.name, *it) == manager_of(request))
        {
            let mut former = self.all().skip(1).map(|it| manager_for(it, handler));
            return applies(entry)
                && former.any(|it| it == name)
                && !is_own(entry, request)
                && entry["subresource"].as_str() == request.options.subresource.as_deref();
        }
        let is_replaced = self.replaced.iter().any(|it| it == name);
        // Whoever created an object owns all of it, which an apply of one label would erase.
        let is_taken = if applies(entry) {
            is_replaced || role == Role::Child && name == self.default
        } else {
            is_replaced && role == Role::Child
        };
        is_taken
            && manager_of(request) == self.name
            && !is_own(entry, request)
            && entry["subresource"].as_str() == request.options.subresource.as_deref()
    }
}

/// Format 1 applied a Secret's `stringData` as it was, so its entries have those keys and no `data`.
#[derive(PartialEq)]
enum StringData {
    KeepsKeys,
    LosesKeys,
}

fn string_data_of(entries: &[Value], request: &Request) -> Option<StringData> {
    let own = entries.iter().find(|it| request.kind.is_secret() && is_own(it, request))?;
    let mut keys =
        own["fieldsV1"]["f:stringData"].as_object()?.keys().filter_map(|it| it.strip_prefix("f:"));
    let is_kept = |key| json::member_at(&request.body, &["stringData", key]).is_some();
    Some(if keys.all(is_kept) { StringData::KeepsKeys } else { StringData::LosesKeys })
}

/// Has a Secret's set of fields name under `data` what it names under `stringData`.
pub(super) fn move_string_data(set: &mut Value) {
    if let Some(keys) = set.as_object_mut().and_then(|it| it.remove("f:stringData")) {
        let rest = std::mem::replace(set, json!({ "f:data": keys }));
        unite(set, rest);
    }
}

fn manager_of(request: &Request) -> &str {
    request.options.field_manager.as_deref().unwrap_or_default()
}

pub(super) fn entries(object: &Object) -> Vec<Value> {
    object.metadata("managedFields").unwrap_or_default()
}

pub(super) fn applies(entry: &Value) -> bool {
    entry["operation"] == "Apply"
}

fn is_own(entry: &Value, request: &Request) -> bool {
    applies(entry)
        && entry["manager"] == manager_of(request)
        && entry["subresource"].as_str() == request.options.subresource.as_deref()
}

/// Takes out of `entry` the fields that pass to us.
fn take_fields(entry: &mut Value) -> Value {
    let mut taken = std::mem::replace(&mut entry["fieldsV1"], json!({}));
    let Some(metadata) = taken.get_mut("f:metadata").and_then(Value::as_object_mut) else {
        return taken;
    };
    for key in LEFT_WITH_UPDATER.into_iter().filter(|_| !applies(entry)).collect::<Vec<_>>() {
        if let Some(fields) = metadata.remove(key) {
            entry["fieldsV1"]["f:metadata"][key] = fields;
        }
    }
    if metadata.is_empty() {
        taken.as_object_mut().map(|it| it.remove("f:metadata"));
    }
    taken
}

/// Adds one set of fields to another. A member with nothing inside stands for itself, as `.` does.
fn unite(set: &mut Value, more: Value) {
    let (Some(members), Value::Object(more)) = (set.as_object_mut(), more) else { return };
    for (key, mut inner) in more {
        let Some(known) = members.get_mut(&key) else {
            members.insert(key, inner);
            continue;
        };
        if known != &inner {
            for leaf in [&mut *known, &mut inner]
                .into_iter()
                .filter(|it| it.as_object().is_some_and(Map::is_empty))
            {
                leaf["."] = json!({});
            }
            unite(known, inner);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_keeps_a_field_that_one_set_has_whole() {
        let mut set = json!({ "f:a": {}, "f:b": { "f:x": {} }, "f:c": {} });
        unite(&mut set, json!({ "f:a": { "f:y": {} }, "f:b": { "f:z": {} }, "f:c": {} }));
        let all =
            json!({ "f:a": { ".": {}, "f:y": {} }, "f:b": { "f:x": {}, "f:z": {} }, "f:c": {} });
        assert_eq!(set, all);
    }
}
