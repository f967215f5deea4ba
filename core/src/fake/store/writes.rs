//! The object that a create, replace, patch or apply asks for.

use serde_json::{Value, json};

use super::admission::{check_shape, normalize};
use super::{ObjectRef, Proposal, Store, finalizers, uid};
use crate::fake::fields::{Manager, Ownership, strategic_merge};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::{set, text};

/// The kinds that a replace creates if the object is absent.
pub(in crate::fake) const MADE_BY_REPLACE: [&str; 9] = [
    "Lease",
    "Endpoints",
    "Event",
    "LimitRange",
    "Service",
    "Role",
    "RoleBinding",
    "ClusterRole",
    "ClusterRoleBinding",
];

pub(in crate::fake) enum WriteVerb {
    Create,
    Replace,
    MergePatch,
    JsonPatch,
    StrategicPatch,
    Apply { force: bool },
}

pub(in crate::fake) struct WriteOptions {
    pub manager: Manager,
    pub dry_run: bool,
    /// Refuses an unknown field, instead of dropping it.
    pub strict: bool,
    /// For a manifest, which may bring its own uid and status.
    pub as_saved: bool,
}

impl Store {
    /// `found` is what a read of `target` gave.
    pub(in crate::fake) fn propose(
        &self,
        found: ApiResult<Value>,
        target: ObjectRef,
        write: WriteVerb,
        mut body: Value,
        options: &WriteOptions,
    ) -> ApiResult<Proposal> {
        let kind = &target.kind;
        let old = match (&write, found) {
            (WriteVerb::Create, _) => None,
            (WriteVerb::Apply { .. }, old) if !options.manager.on_status => old.ok(),
            (WriteVerb::Replace, old)
                if kind.is_one_of(&MADE_BY_REPLACE) && !options.manager.on_status =>
            {
                old.ok()
            }
            (_, old) => Some(old?),
        };
        if old.is_none() && !matches!(write, WriteVerb::Create) && !uid(&body).is_empty() {
            let cause = format!("uid mismatch: no object with the uid {} exists", uid(&body));
            return Err(Refusal::conflict(kind, &target.name, cause));
        }
        let mut new = old.clone().unwrap_or(json!({}));
        match write {
            WriteVerb::Create | WriteVerb::Replace => new = body,
            WriteVerb::MergePatch => json_patch::merge(&mut new, &body),
            WriteVerb::StrategicPatch => strategic_merge(&mut new, &body)?,
            WriteVerb::JsonPatch => {
                let steps: json_patch::Patch = serde_json::from_value(body)
                    .map_err(|_| Refusal::new(400, "the body is not a JSON patch"))?;
                let rejected = |_| {
                    Refusal::new(
                        422,
                        "the server rejected our request due to an error in our request",
                    )
                };
                json_patch::patch(&mut new, &steps).map_err(rejected)?;
            }
            WriteVerb::Apply { force } => {
                check_shape(&body, kind)?;
                if body["apiVersion"] != kind.api_version() || body["kind"] != kind.name {
                    return Err(Refusal::new(
                        400,
                        format!(
                            "an applied body must be a {} of {}",
                            kind.name,
                            kind.api_version()
                        ),
                    ));
                } else if !body["metadata"]["managedFields"].is_null() {
                    return Err(Refusal::new(400, "metadata.managedFields must be nil"));
                }
                body["metadata"]["name"] =
                    body["metadata"].get("name").cloned().unwrap_or(target.name.as_str().into());
                new = Ownership::of(&new, kind, &options.manager).apply(&new, &body, force)?;
            }
        }
        let is_patch =
            !matches!(write, WriteVerb::Create | WriteVerb::Replace | WriteVerb::Apply { .. });
        let target = identify(target, &mut new, &write).and_then(|target| {
            match normalize(&mut new, &target, options.manager.applies)?.first() {
                Some(field) if options.manager.applies => Err(Refusal::new(
                    500,
                    format!("failed to create typed patch object: .{field}: field not declared in schema"),
                )),
                Some(field) if options.strict => Err(Refusal::new(
                    if is_patch { 422 } else { 400 },
                    format!("strict decoding error: unknown field {field:?}"),
                )),
                _ => Ok(target),
            }
        });
        // What would be a bad request as a body is an invalid one as the result of a patch.
        let target = target.map_err(|it| {
            if is_patch && it.message.starts_with("cannot be handled") {
                Refusal::new(422, it.message)
            } else {
                it
            }
        })?;
        let replaces = matches!(write, WriteVerb::Replace);
        if replaces && old.is_none() {
            new["metadata"]["resourceVersion"].take();
        }
        Ok(Proposal { target, old, new, replaces })
    }

    /// Stores a manifest as it was saved, over any object of that name.
    pub(in crate::fake) fn load(&mut self, mut body: Value) -> ApiResult<()> {
        let named = format!("{} of {}", text(&body["kind"]), text(&body["apiVersion"]));
        let kind = self.kinds.of(&body).ok_or_else(|| {
            Refusal::new(404, format!("the fake has no {named}; load its CRD too"))
        })?;
        check_shape(&body, &kind)?;
        let namespace =
            body["metadata"]["namespace"].as_str().filter(|it| !it.is_empty()).unwrap_or("default");
        let namespace = if kind.namespaced { namespace.into() } else { String::new() };
        let target = ObjectRef { kind, namespace, name: text(&body["metadata"]["name"]).into() };
        let old = self.get(&target).unwrap_or_default();
        body["metadata"]["resourceVersion"] = old["metadata"]["resourceVersion"].clone();
        if !old.is_null() || self.uids.contains(uid(&body)) {
            body["metadata"]["uid"].take();
        }
        if !old.is_null() && body["metadata"]["finalizers"].is_null() {
            body["metadata"]["finalizers"] = finalizers(&old).into();
        }
        let manager = Manager { name: "load".into(), applies: false, on_status: false };
        let options = WriteOptions { manager, dry_run: false, strict: true, as_saved: true };
        self.write(
            target,
            if old.is_null() { WriteVerb::Create } else { WriteVerb::Replace },
            body,
            &options,
        )
        .map(drop)
    }
}

/// Makes the body and the URL agree on what is written, or refuses.
fn identify(mut target: ObjectRef, body: &mut Value, write: &WriteVerb) -> ApiResult<ObjectRef> {
    let kind = target.kind.clone();
    check_shape(body, &kind)?;
    for (field, expected) in [("apiVersion", kind.api_version()), ("kind", kind.name.clone())] {
        if body[field] != expected && (kind.schema.is_some() || !text(&body[field]).is_empty()) {
            return Err(Refusal::new(
                400,
                format!("the {field} in the data does not match the expected {expected}"),
            ));
        }
        body[field] = expected.into();
    }
    let metadata = &mut body["metadata"];
    if matches!(write, WriteVerb::Create) {
        target.name = match (text(&metadata["name"]), text(&metadata["generateName"])) {
            ("", stem) if !stem.is_empty() => {
                let letters =
                    (0..5).filter_map(|_| fastrand::choice(b"bcdfghjklmnpqrstvwxz2456789"));
                stem.chars().take(58).chain(letters.map(|it| char::from(*it))).collect()
            }
            (name, _) => name.into(),
        };
        metadata["name"] = target.name.as_str().into();
    }
    if metadata["name"] != target.name {
        return Err(Refusal::new(
            400,
            format!("the name of the object does not match the name on the URL ({})", target.name),
        ));
    } else if kind.namespaced && !["", &target.namespace].contains(&text(&metadata["namespace"])) {
        return Err(Refusal::new(
            400,
            "the namespace of the provided object does not match the namespace sent on the request",
        ));
    }
    set(metadata, "namespace", kind.namespaced.then(|| target.namespace.as_str().into()));
    Ok(target)
}
