//! Creating, replacing, patching and applying.

use serde_json::{Value, json};

use super::admission::{check_shape, first_status, normalize, tidy};
use super::validation::validate;
use super::{Store, Target, as_version, finalizers, is_terminating, timestamp, uid};
use crate::fake::fields::{Manager, Ownership, strategic_merge};
use crate::fake::kinds::{DEFINITIONS, Kind, items, text};
use crate::fake::status::{Answer, Refusal};

const STALE: &str =
    "the object has been modified; please apply your changes to the latest version and try again";

/// The kinds that a replace creates if the object is absent.
const MADE_BY_REPLACE: [&str; 9] = [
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

pub(in crate::fake) enum Write {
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
    /// The object as stored, and whether it is new.
    pub(in crate::fake) fn write(
        &mut self,
        target: Target,
        write: Write,
        mut body: Value,
        options: &WriteOptions,
    ) -> Answer<(Value, bool)> {
        let kind = &target.kind;
        let old = match (&write, self.get(&target)) {
            (Write::Create, _) => None,
            (Write::Apply { .. }, old) if !options.manager.on_status => old.ok(),
            (Write::Replace, old)
                if kind.is_one_of(&MADE_BY_REPLACE) && !options.manager.on_status =>
            {
                old.ok()
            }
            (_, old) => Some(old?),
        };
        if old.is_none() && !matches!(write, Write::Create) && !uid(&body).is_empty() {
            let cause = format!("uid mismatch: no object with the uid {} exists", uid(&body));
            return Err(Refusal::conflict(kind, &target.name, cause));
        }
        let mut new = old.clone().unwrap_or(json!({}));
        match write {
            Write::Create | Write::Replace => new = body,
            Write::MergePatch => json_patch::merge(&mut new, &body),
            Write::StrategicPatch => strategic_merge(&mut new, &body)?,
            Write::JsonPatch => {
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
            Write::Apply { force } => {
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
        let is_patch = !matches!(write, Write::Create | Write::Replace | Write::Apply { .. });
        let target = identify(target, &mut new, &write).and_then(|target| {
            match normalize(&mut new, &target)?.first() {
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
        let stored = match &old {
            Some(old) => {
                self.update(&target, old, new, matches!(write, Write::Replace), options)?
            }
            None => {
                if matches!(write, Write::Replace) {
                    new["metadata"]["resourceVersion"].take();
                }
                self.create(&target, new, options)?
            }
        };
        Ok((stored, old.is_none()))
    }

    /// Stores a manifest as it was saved, over any object of that name.
    pub(in crate::fake) fn load(&mut self, mut body: Value) -> Answer<()> {
        let named = format!("{} of {}", text(&body["kind"]), text(&body["apiVersion"]));
        let kind = self.kinds.of(&body).ok_or_else(|| {
            Refusal::new(404, format!("the fake has no {named}; load its CRD too"))
        })?;
        check_shape(&body, &kind)?;
        let namespace =
            body["metadata"]["namespace"].as_str().filter(|it| !it.is_empty()).unwrap_or("default");
        let namespace = if kind.namespaced { namespace.into() } else { String::new() };
        let target = Target { kind, namespace, name: text(&body["metadata"]["name"]).into() };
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
            if old.is_null() { Write::Create } else { Write::Replace },
            body,
            &options,
        )
        .map(drop)
    }

    fn create(&mut self, target: &Target, mut new: Value, options: &WriteOptions) -> Answer<Value> {
        let Target { kind, name, .. } = target;
        self.check_room(target)?;
        if !options.manager.applies {
            Ownership::of(&new, kind, &options.manager).update(&json!({}), &mut new);
        }
        if kind.has_status && !(options.as_saved && new["status"].is_object()) {
            let status = first_status(&new, kind);
            set(&mut new, "status", status);
        }
        if !(options.as_saved && new["metadata"]["uid"].is_string()) {
            let digits = format!("{:032x}", fastrand::u128(..));
            new["metadata"]["uid"] =
                [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-").into();
        }
        let metadata = &mut new["metadata"];
        metadata["creationTimestamp"] = timestamp().into();
        metadata["generation"] = kind.has_generation.then_some(1).into();
        ["deletionTimestamp", "deletionGracePeriodSeconds"]
            .into_iter()
            .for_each(|it| set(metadata, it, None));
        tidy(metadata);
        validate(&new, None, target)?;
        if !text(&new["metadata"]["resourceVersion"]).is_empty() && !options.manager.applies {
            return Err(Refusal::new(
                500,
                "resourceVersion should not be set on objects to be created",
            ));
        } else if self.objects.contains_key(&target.key()) {
            return Err(Refusal::already_exists(kind, name));
        }
        Ok(self.store(target, new, options))
    }

    /// Nothing can be made in a namespace, or of a kind, that is absent or on its way out.
    fn check_room(&self, Target { kind, namespace, .. }: &Target) -> Answer<()> {
        if self
            .objects
            .get(&(DEFINITIONS.into(), kind.resource()))
            .is_some_and(|it| is_terminating(it))
        {
            return Err(Refusal::new(
                403,
                "create not allowed while custom resource definition is terminating",
            ));
        }
        let Some(kind) = self.kinds.named("namespaces").filter(|_| kind.namespaced) else {
            return Ok(());
        };
        if is_terminating(&self.get(&Target {
            kind,
            namespace: String::new(),
            name: namespace.clone(),
        })?) {
            let message = format!(
                "unable to create new content in namespace {namespace} because it is being terminated"
            );
            let cause = json!({ "reason": "NamespaceTerminating", "field": "metadata.namespace", "message": message });
            return Err(Refusal::new(403, message).because(json!([cause])));
        }
        Ok(())
    }

    fn update(
        &mut self,
        target: &Target,
        old: &Value,
        mut new: Value,
        replaces: bool,
        options: &WriteOptions,
    ) -> Answer<Value> {
        let Target { kind, name, .. } = target;
        match text(&new["metadata"]["resourceVersion"]) {
            _ if replaces && !["", uid(old)].contains(&uid(&new)) => {
                return Err(Refusal::conflict(
                    kind,
                    name,
                    format!(
                        "Precondition failed: UID in precondition: {}, UID in object meta: {}",
                        uid(&new),
                        uid(old)
                    ),
                ));
            }
            "" if kind.schema.is_some()
                || kind.is_one_of(&[
                    "Lease",
                    "CustomResourceDefinition",
                    "PodDisruptionBudget",
                ]) =>
            {
                let problem = (
                    "metadata.resourceVersion".into(),
                    "Invalid value: must be specified for an update".into(),
                );
                return Err(Refusal::invalid(kind, name, problem));
            }
            version if !version.is_empty() && old["metadata"]["resourceVersion"] != version => {
                return Err(Refusal::conflict(kind, name, STALE));
            }
            _ => {}
        }
        for field in [
            "uid",
            "resourceVersion",
            "creationTimestamp",
            "generation",
            "deletionTimestamp",
            "deletionGracePeriodSeconds",
        ] {
            let is_checked = field == "uid" && !uid(&new).is_empty()
                || field == "deletionTimestamp" && !is_terminating(old);
            if !is_checked {
                new["metadata"][field] = old["metadata"][field].clone();
            }
        }
        tidy(&mut new["metadata"]);
        if !options.manager.applies {
            let keeps_claims =
                options.manager.on_status || items(&new["metadata"]["managedFields"]).is_empty();
            Ownership::of(if keeps_claims { old } else { &new }, kind, &options.manager)
                .update(old, &mut new);
        }
        // Like the real server, only after the owners are settled.
        if options.manager.on_status {
            new = with_status_of(new, old, kind);
        } else if kind.has_status && !(options.as_saved && new["status"].is_object()) {
            set(&mut new, "status", old.get("status").cloned());
        }
        if kind.resource() == DEFINITIONS {
            new["status"]["acceptedNames"] = new["spec"]["names"].clone();
        }
        if kind.has_generation
            && !options.manager.on_status
            && desired(&new, target) != desired(old, target)
        {
            new["metadata"]["generation"] =
                (old["metadata"]["generation"].as_i64().unwrap_or_default() + 1).into();
        }
        tidy(&mut new["metadata"]);
        validate(&new, Some(old), target)?;
        if new == *old || options.dry_run {
            return Ok(new);
        }
        if is_terminating(&new) && self.can_go(&target.key(), &new) {
            self.commit(target.key(), None);
            return Ok(new);
        }
        Ok(self.store(target, new, options))
    }

    fn store(&mut self, target: &Target, new: Value, options: &WriteOptions) -> Value {
        if options.dry_run {
            return new;
        }
        self.commit(target.key(), Some(new))
            .map(|it| as_version(&it, &target.kind))
            .unwrap_or_default()
    }
}

/// Makes the body and the URL agree on what is written, or refuses.
fn identify(mut target: Target, body: &mut Value, write: &Write) -> Answer<Target> {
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
    if matches!(write, Write::Create) {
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

/// What a write to the status subresource makes of `old`. A built-in kind takes most metadata too.
fn with_status_of(mut written: Value, old: &Value, kind: &Kind) -> Value {
    let mut new = old.clone();
    let status = written.get("status").cloned();
    set(&mut new, "status", status.or(kind.schema.is_none().then(|| json!({}))));
    if kind.schema.is_some() {
        new["metadata"]["managedFields"] = written["metadata"]["managedFields"].take();
        return new;
    }
    new["metadata"] = written["metadata"].take();
    for (name, field) in [("Deployment", "labels"), ("Pod", "ownerReferences")] {
        if kind.name == name {
            set(&mut new["metadata"], field, old["metadata"].get(field).cloned());
        }
    }
    new
}

/// The part of an object whose change raises its generation.
fn desired(object: &Value, Target { kind, .. }: &Target) -> Value {
    let mut rest = object.clone();
    let annotations =
        (kind.resource() == "deployments.apps").then(|| object["metadata"]["annotations"].clone());
    set(&mut rest, "metadata", annotations);
    if kind.has_status {
        set(&mut rest, "status", None);
    }
    rest
}

fn set(object: &mut Value, field: &str, value: Option<Value>) {
    match value {
        Some(value) => object[field] = value,
        None => _ = object.as_object_mut().map(|members| members.remove(field)),
    }
}
