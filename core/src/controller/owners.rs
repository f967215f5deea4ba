//! Owner references.

use serde::Deserialize;
use serde_json::json;

use crate::client::{Kind, Request};
use crate::object::Object;
use crate::{Error, Result, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    api_version: String,
    kind: String,
    name: String,
}

/// The keys of the owners of `child` that are of this kind, in any of its versions.
pub(super) fn keys(child: &Object, kind: &Kind) -> impl Iterator<Item = String> {
    let references: Vec<Reference> = child.metadata("ownerReferences").unwrap_or_default();
    let is_ours = |it: &Reference| {
        it.kind == kind.name && it.api_version.split_once('/').map_or("", |it| it.0) == kind.group
    };
    references.into_iter().filter(is_ours).map(|it| match child.namespace() {
        Some(namespace) if kind.namespaced => format!("{namespace}/{}", it.name),
        _ => it.name,
    })
}

/// Makes `owner` the controller of what `request` writes, unless that is the owner itself.
pub(super) fn adopt(request: &mut Request, owner: &Object, kind: &Kind) -> Result<()> {
    let path = ["metadata", "ownerReferences"];
    let listed = json::member_at(&request.body, &path);
    let known: Vec<_> = json::elements(listed.unwrap_or_default()).collect();
    let is_itself =
        request.kind.is_stored_as(kind) && request.key().as_deref() == Some(owner.key());
    if is_itself
        || known.iter().any(|it| json::string_at(it, &["uid"]).as_deref() == Some(owner.uid()))
    {
        return Ok(());
    }
    if kind.namespaced && request.namespace.as_deref() != owner.namespace() {
        let place = request
            .namespace
            .as_ref()
            .map_or("outside any namespace".into(), |it| format!("in namespace {it:?}"));
        let message = format!("{} {} cannot own {} {place}", kind.name, owner.key(), request.kind);
        return Err(Error::invalid(message)
            .advice("write it with owned off, and clean it up in a finalizer"));
    }
    let ours = json!({
        "apiVersion": kind.api_version(), "kind": kind.name, "name": owner.name(), "uid": owner.uid(),
        "controller": true, "blockOwnerDeletion": true,
    });
    let all = format!("[{}]", [known, vec![&ours.to_string()]].concat().join(","));
    request.body = json::with_member(&request.body, &path, Some(&all));
    Ok(())
}
