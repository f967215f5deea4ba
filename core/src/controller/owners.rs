//! Owner references.

use serde::Deserialize;
use serde_json::{Value, json};

use super::finalizers;
use crate::client::{Kind, Request};
use crate::json;
use crate::object::{Object, OwnerMark};

const PATH: [&str; 2] = ["metadata", "ownerReferences"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    api_version: String,
    kind: String,
    name: String,
    #[serde(default)]
    uid: String,
    controller: Option<bool>,
}

impl Reference {
    /// Whether it is to an object of this kind, in any of its versions.
    fn is_of(&self, kind: &Kind) -> bool {
        self.kind == kind.name
            && self.api_version.split_once('/').map_or("", |it| it.0) == kind.group
    }

    fn controls(&self) -> bool {
        self.controller == Some(true)
    }
}

/// What an object is to a primary.
#[derive(PartialEq)]
pub(super) enum OwnerRelation {
    Ours,
    /// Its controller has the primary's kind and name, and another uid.
    Predecessor,
    /// It has no controller.
    Free,
    /// The kind and name of its controller.
    Foreign(String),
}

pub(super) fn tie(
    object: &Object,
    request: &Request,
    primary: &Object,
    kind: &Kind,
) -> OwnerRelation {
    match OwnerMark::on(object, &request.kind) {
        Some(mark) if mark.uid == primary.uid() => return OwnerRelation::Ours,
        Some(mark) if mark.resource == kind.to_string() && mark.key == primary.key() => {
            return OwnerRelation::Predecessor;
        }
        Some(mark) => return OwnerRelation::Foreign(format!("{} {:?}", mark.resource, mark.key)),
        None => {}
    }
    let references: Vec<Reference> = object.metadata("ownerReferences").unwrap_or_default();
    // A body may name the primary as a mere owner, beside another's controller.
    let mut applied = json::elements(json::member_at(&request.body, &PATH).unwrap_or_default());
    let would_control = applied.any(|it| json::member(it, "controller") == Some("true"));
    let is_owned = references.iter().any(|it| it.uid == primary.uid());
    match references.iter().find(|it| it.controls()) {
        Some(controller) if controller.uid == primary.uid() || is_owned && !would_control => {
            OwnerRelation::Ours
        }
        // In another namespace, that name is another primary's.
        Some(controller)
            if controller.is_of(kind)
                && controller.name == primary.name()
                && !is_far(request, primary) =>
        {
            OwnerRelation::Predecessor
        }
        Some(controller) => {
            OwnerRelation::Foreign(format!("{} {:?}", controller.kind, controller.name))
        }
        None if is_owned => OwnerRelation::Ours,
        None => OwnerRelation::Free,
    }
}

/// The owner references of `object`, with this uid in that of its controller.
pub(super) fn with_controller_uid(object: &Object, uid: &str) -> Value {
    let mut references: Vec<Value> = object.metadata("ownerReferences").unwrap_or_default();
    references.retain(|it| it["uid"] != uid);
    references
        .iter_mut()
        .filter(|it| it["controller"] == true)
        .for_each(|it| it["uid"] = uid.into());
    references.into()
}

/// The keys of the owners of `child` that are of this kind, in any of its versions.
pub(super) fn keys(child: &Object, child_kind: &Kind, kind: &Kind) -> Vec<String> {
    let mark = OwnerMark::on(child, child_kind).filter(|it| it.resource == kind.to_string());
    let references: Vec<Reference> = child.metadata("ownerReferences").unwrap_or_default();
    let near =
        references.into_iter().filter(|it| it.is_of(kind)).map(|it| match child.namespace() {
            Some(namespace) if kind.namespaced => format!("{namespace}/{}", it.name),
            _ => it.name,
        });
    near.chain(mark.map(|it| it.key)).collect()
}

/// Makes `owner` the controller of what `request` writes, unless the body names it already.
pub(super) fn set_owner(request: &mut Request, owner: &Object, kind: &Kind) {
    let listed = json::member_at(&request.body, &PATH);
    let known: Vec<_> = json::elements(listed.unwrap_or_default()).collect();
    if known.iter().any(|it| json::string_at(it, &["uid"]).as_deref() == Some(owner.uid())) {
        return;
    }
    let ours = json!({
        "apiVersion": kind.api_version(), "kind": kind.name, "name": owner.name(), "uid": owner.uid(),
        "controller": true, "blockOwnerDeletion": true,
    });
    let all = format!("[{}]", [known, vec![&ours.to_string()]].concat().join(","));
    request.body = json::with_member(&request.body, &PATH, Some(&all));
}

/// The same request, which no longer makes the primary of this uid an owner.
pub(super) fn without_owner(request: &Request, uid: &str) -> Request {
    let body = OwnerMark::remove_from(&without_reference(&request.body, uid));
    Request { body, ..request.clone() }
}

pub(super) fn without_reference(body: &str, uid: &str) -> String {
    let listed = json::elements(json::member_at(body, &PATH).unwrap_or_default());
    let others: Vec<_> =
        listed.filter(|it| json::string_at(it, &["uid"]).as_deref() != Some(uid)).collect();
    let others = (!others.is_empty()).then(|| format!("[{}]", others.join(",")));
    json::with_member(body, &PATH, others.as_deref())
}

/// Whether `request` writes where no owner reference can name `primary`.
pub(super) fn is_far(request: &Request, primary: &Object) -> bool {
    primary.namespace().is_some_and(|home| request.namespace.as_deref() != Some(home))
}

/// Whether it is being deleted so as to leave its children.
pub(super) fn is_orphaning(primary: &Object) -> bool {
    primary.is_terminating() && finalizers::of(primary).iter().any(|it| it == "orphan")
}

/// The uid of its controller, or else of its only owner.
pub(super) fn main_owner(child: &Object) -> Option<String> {
    let references: Vec<Reference> = child.metadata("ownerReferences").unwrap_or_default();
    let is_alone = references.len() == 1;
    references.into_iter().find(|it| is_alone || it.controls()).map(|it| it.uid)
}

pub(super) fn uids(child: &Object) -> Vec<String> {
    let references: Vec<Reference> = child.metadata("ownerReferences").unwrap_or_default();
    references.into_iter().map(|it| it.uid).collect()
}
