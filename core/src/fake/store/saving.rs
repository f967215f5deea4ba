//! Storing the object that a write has produced, with the fields that the server sets.
//!
//! <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/registry/rest/update.go>

use serde_json::{Value, json};

use super::admission::{first_status, tidy};
use super::validation::validate;
use super::{ObjectRef, Store, WriteOptions, as_version, is_terminating, timestamp, uid};
use crate::fake::fields::Ownership;
use crate::fake::kinds::{DEFINITIONS, ServedKind};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::{items, set, text};
use crate::fake::versions;

const STALE: &str =
    "the object has been modified; please apply your changes to the latest version and try again";
/// The built-in kinds that cannot be replaced without a `resourceVersion`.
const NEED_A_VERSION: &str = "Lease CustomResourceDefinition PodDisruptionBudget APIService \
    CSIDriver CSINode CSIStorageCapacity VolumeAttachment RuntimeClass \
    MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy \
    ValidatingAdmissionPolicyBinding";

impl Store {
    pub(super) fn create(
        &mut self,
        target: &ObjectRef,
        mut new: Value,
        options: &WriteOptions,
    ) -> ApiResult<Value> {
        let ObjectRef { kind, name, .. } = target;
        self.check_room(target)?;
        if !options.manager.applies {
            Ownership::of(&new, kind, &options.manager).update(&kind.empty_object(), &mut new);
        }
        if kind.has_status && !(options.as_saved && has_own_status(&new, kind)) {
            let status = first_status(&new, kind);
            let status = status.map(|it| kind.go_type.member("status").complete(it));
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
        self.generate_fields(&mut new, None, target)?;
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
    pub(super) fn check_room(
        &self,
        ObjectRef { kind, namespace, .. }: &ObjectRef,
    ) -> ApiResult<()> {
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
        if is_terminating(&self.get(&ObjectRef {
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

    pub(super) fn update(
        &mut self,
        target: &ObjectRef,
        old: &Value,
        mut new: Value,
        replaces: bool,
        is_untidy: bool,
        options: &WriteOptions,
    ) -> ApiResult<Value> {
        let ObjectRef { kind, name, .. } = target;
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
            "" if kind.schema.is_some() || kind.is_among(NEED_A_VERSION) => {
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
        } else if kind.has_status && !(options.as_saved && has_own_status(&new, kind)) {
            set(&mut new, "status", old.get("status").cloned());
        }
        if kind.resource() == DEFINITIONS {
            new["status"]["acceptedNames"] = new["spec"]["names"].clone();
        }
        self.generate_fields(&mut new, Some(old), target)?;
        if kind.has_generation
            && !options.manager.on_status
            && desired(&new, target) != desired(old, target)
        {
            new["metadata"]["generation"] =
                (old["metadata"]["generation"].as_i64().unwrap_or_default() + 1).into();
        }
        tidy(&mut new["metadata"]);
        validate(&new, Some(old), target)?;
        if options.manager.applies && !is_untidy && is_only_retimed(&new, old) {
            return Ok(old.clone());
        } else if new == *old || options.dry_run {
            return Ok(new);
        }
        if is_terminating(&new) && self.can_go(&target.key(), &new) {
            self.commit(target.key(), None);
            return Ok(new);
        }
        Ok(self.store(target, new, options))
    }

    fn store(&mut self, target: &ObjectRef, new: Value, options: &WriteOptions) -> Value {
        if options.dry_run {
            return new;
        }
        self.commit(target.key(), Some(versions::stored(new, &target.kind)))
            .map(|it| as_version(&it, &target.kind))
            .unwrap_or_default()
    }
}

/// Whether only the times in `managedFields` differ, which the server does not store.
/// <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/endpoints/handlers/fieldmanager/equality.go>
fn is_only_retimed(new: &Value, old: &Value) -> bool {
    let mut new = new.clone();
    let entries = new.pointer_mut("/metadata/managedFields").and_then(Value::as_array_mut);
    for (entry, before) in
        entries.into_iter().flatten().zip(items(&old["metadata"]["managedFields"]))
    {
        set(entry, "time", before.get("time").cloned());
    }
    new == *old
}

/// What a write to the status subresource makes of `old`. A built-in kind takes most metadata too.
fn with_status_of(mut written: Value, old: &Value, kind: &ServedKind) -> Value {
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
fn desired(object: &Value, ObjectRef { kind, .. }: &ObjectRef) -> Value {
    let mut rest = object.clone();
    let counted = match kind.resource().as_str() {
        "deployments.apps" => Some("annotations"),
        "endpointslices.discovery.k8s.io" => Some("labels"),
        _ => None,
    };
    set(&mut rest, "metadata", counted.map(|it| object["metadata"][it].clone()));
    if kind.has_status {
        set(&mut rest, "status", None);
    }
    rest
}

/// Decoding gives a built-in kind an empty status, whether or not its manifest had one.
fn has_own_status(body: &Value, kind: &ServedKind) -> bool {
    body["status"].is_object() && body["status"] != kind.empty_object()["status"]
}
