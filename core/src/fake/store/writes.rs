//! The object that a create, replace, patch or apply asks for.

use serde_json::{Value, json};

use super::admission::{check_shape, decode, normalize};
use super::{ObjectRef, Proposal, Store, finalizers, uid};
use crate::fake::fields::{Manager, Ownership, strategic_merge};
use crate::fake::go_types::{Decoder, make_whole};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::{set, text};
use crate::fake::versions;

/// The kinds that a replace creates if the object is absent.
pub(in crate::fake) const MADE_BY_REPLACE: [&str; 10] = [
    "RuntimeClass",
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
    /// `found` is what a read of `target` gave. Each unknown field that is dropped adds a warning.
    pub(in crate::fake) fn propose(
        &self,
        found: ApiResult<Value>,
        target: ObjectRef,
        write: WriteVerb,
        mut body: Value,
        options: &WriteOptions,
        warnings: &mut Vec<String>,
    ) -> ApiResult<Proposal> {
        let kind = &target.kind.clone();
        if !kind.serves("update") {
            return Err(Refusal::unimplemented(format!("the creation of a {}", kind.name)));
        }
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
        if let Some(stored) = old.as_ref().and(self.objects.get(&target.key())) {
            versions::check_lossless(stored, kind)?;
        }
        let is_converted = matches!(write, WriteVerb::Apply { .. } | WriteVerb::StrategicPatch);
        if is_converted {
            make_whole(&mut body);
        }
        let mut new = old.clone().unwrap_or_else(|| kind.empty_object());
        match write {
            WriteVerb::Create | WriteVerb::Replace => new = body,
            WriteVerb::MergePatch => json_patch::merge(&mut new, &body),
            WriteVerb::StrategicPatch => strategic_merge(kind.go_type, &mut new, &body)?,
            WriteVerb::JsonPatch => apply_json_patch(&mut new, body)?,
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
                new = Ownership::of(&new, kind, &options.manager).apply(&new, &body, force)?;
            }
        }
        // The server tidies a custom object's metadata only after it has looked for changes.
        let is_untidy = kind.schema.is_some() && has_empty_member(&new["metadata"]);
        let mut decoder = Decoder { wraps_integers: is_converted, ..Decoder::default() };
        let is_whole = matches!(write, WriteVerb::Create | WriteVerb::Replace);
        let code = match write {
            WriteVerb::Apply { .. } => 500,
            _ if is_whole => 400,
            _ => 422,
        };
        decode(&mut new, kind, &mut decoder).map_err(|it| Refusal::new(code, it.message))?;
        let target = identify(target, &mut new, &write)?;
        decoder.unknown.extend(normalize(&mut new, &target, options.manager.applies)?);
        let unknown: Vec<_> =
            decoder.unknown.iter().map(|it| format!("unknown field {it:?}")).collect();
        match decoder.unknown.first() {
            Some(field) if options.manager.applies => {
                let problem = format!(".{field}: field not declared in schema");
                return Err(Refusal::new(
                    code,
                    format!("failed to create typed patch object: {problem}"),
                ));
            }
            Some(_) if options.strict => {
                return Err(Refusal::new(
                    code,
                    format!("strict decoding error: {}", unknown.join(", ")),
                ));
            }
            _ => warnings.extend(unknown),
        }
        let replaces = matches!(write, WriteVerb::Replace);
        if replaces && old.is_none() {
            new["metadata"]["resourceVersion"].take();
        }
        Ok(Proposal { target, old, new, replaces, is_untidy })
    }

    /// Stores a manifest as it was saved, over any object of that name.
    pub(in crate::fake) fn load(&mut self, mut body: Value) -> ApiResult<()> {
        let named = format!("{} of {}", text(&body["kind"]), text(&body["apiVersion"]));
        let kind = self.kinds.of(&body).ok_or_else(|| {
            Refusal::new(404, format!("the fake has no {named}; load its CRD too"))
        })?;
        check_shape(&body, &kind)?;
        make_whole(&mut body);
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

fn has_empty_member(metadata: &Value) -> bool {
    let members = ["labels", "annotations", "finalizers", "ownerReferences"];
    members.iter().any(|it| metadata[it] == json!({}) || metadata[it] == json!([]))
}

/// Makes the body and the URL agree on what is written, or refuses.
fn identify(mut target: ObjectRef, body: &mut Value, write: &WriteVerb) -> ApiResult<ObjectRef> {
    let kind = target.kind.clone();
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

/// The server does not say which step failed.
pub(in crate::fake) fn apply_json_patch(object: &mut Value, body: Value) -> ApiResult<()> {
    let steps: json_patch::Patch = serde_json::from_value(body)
        .map_err(|_| Refusal::new(400, "the body is not a JSON patch"))?;
    json_patch::patch(object, &steps).map_err(|_| {
        Refusal::new(422, "the server rejected our request due to an error in our request")
    })
}
