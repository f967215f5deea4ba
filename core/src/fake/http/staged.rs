//! Requests that are answered in steps, with the store unlocked while a webhook is asked.

use std::sync::Arc;

use serde_json::{Value, json};

use super::reading::ReadScope;
use super::request::ApiRequest;
use super::routes::{delete_options, ignores_unknown, is_dry_run, kind_warnings, write_of};
use super::scale;
use crate::fake::FakeServer;
use crate::fake::rbac::{self, User};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{
    DeleteOptions, ObjectRef, Proposal, Store, WriteVerb, as_version, conform,
};
use crate::fake::values::{items, set, text};
use crate::fake::webhooks::{Attempt, Stage, is_reviewed};

/// How often a write starts again because the object changed while webhooks were asked.
const MAX_ATTEMPTS: usize = 32;

pub(super) struct Staged<'a> {
    pub server: &'a FakeServer,
    pub user: &'a User,
    pub request: &'a ApiRequest<'a>,
    pub warnings: &'a mut Vec<String>,
}

pub(super) fn is_staged(store: &Store, user: &User, request: &ApiRequest<'_>) -> bool {
    let kind = &request.target.kind;
    let subresource = request.subresource.as_deref();
    let grants = kind.group == rbac::GROUP && !user.has_every_right();
    matches!(subresource, Some("scale" | "eviction"))
        || kind.converts && request.verb != "watch"
        || !request.is_read() && (grants || is_reviewed(store, kind, subresource))
}

impl Staged<'_> {
    pub(super) async fn answer(mut self) -> ApiResult<(u16, Value)> {
        let ApiRequest { verb, target, subresource, .. } = self.request;
        let reading = ReadScope::of(self.request)?;
        let (code, mut value) = match *verb {
            "create" if subresource.is_some() => return self.evict().await,
            "list" | "deletecollection" => {
                let mut list = self.with_store(|store| reading.list(store, self.request))?;
                self.as_asked(list["items"].as_array_mut().into_iter().flatten().collect()).await?;
                for item in items(&list["items"]).iter().filter(|_| *verb != "list") {
                    let name = text(&item["metadata"]["name"]).into();
                    // An earlier one may have taken it along.
                    match self.delete(&ObjectRef { name, ..target.clone() }).await {
                        Err(refusal) if refusal.code != 404 => return Err(refusal),
                        _ => {}
                    }
                }
                return Ok((200, list));
            }
            "get" => (200, self.with_store(|store| store.get(target))?),
            "delete" => (200, self.delete(target).await?),
            _ => self.write().await?,
        };
        self.as_asked(vec![&mut value]).await?;
        let shown = match value {
            _ if self.is_scale() => scale::scale_of(&target.kind, &value),
            _ if value["kind"] == "Status" => value,
            _ => reading.present(&value),
        };
        Ok((code, shown))
    }

    fn is_scale(&self) -> bool {
        self.request.subresource.as_deref() == Some("scale")
    }

    fn with_store<T>(&self, act: impl FnOnce(&mut Store) -> ApiResult<T>) -> ApiResult<T> {
        let kind = &self.request.target.kind;
        self.server.update(|state| {
            // Its CRD may have gone since the last step.
            let served =
                state.store.kinds.find(|it| it.plural == kind.plural && it.group == kind.group);
            served.ok_or_else(Refusal::no_route)?;
            let outcome = act(&mut state.store);
            state.store.run_controllers();
            outcome
        })
    }

    async fn as_asked(&mut self, objects: Vec<&mut Value>) -> ApiResult<()> {
        let kind = &self.request.target.kind;
        self.server.convert(kind, &kind.api_version(), objects, self.warnings).await
    }

    /// `old` and `new` are null where there is none.
    async fn admit(
        &mut self,
        stages: &[Stage],
        target: &ObjectRef,
        old: &Value,
        new: &mut Value,
    ) -> ApiResult<()> {
        let request = self.request;
        let (operation, kind) = match (old, &*new) {
            (_, Value::Null) => ("DELETE", "DeleteOptions"),
            (Value::Null, _) => ("CREATE", "CreateOptions"),
            _ => ("UPDATE", "UpdateOptions"),
        };
        let mut options = json!({ "apiVersion": "meta.k8s.io/v1", "kind": kind });
        let dry_run = if new.is_null() {
            let given = delete_options(request)?;
            set(
                &mut options,
                "propagationPolicy",
                given.propagation_policy.clone().map(Value::from),
            );
            given.is_dry_run()
        } else {
            for field in ["fieldManager", "fieldValidation"] {
                set(&mut options, field, request.parameter(field).map(Value::from));
            }
            is_dry_run(request)?
        };
        set(&mut options, "dryRun", dry_run.then(|| json!(["All"])));
        let attempt = Attempt {
            server: self.server,
            user: self.user,
            subresource: request.subresource.as_deref(),
            target,
            operation,
            dry_run,
            options,
            old,
        };
        for stage in stages {
            attempt.admit(*stage, new, self.warnings).await?;
        }
        Ok(())
    }

    async fn admit_wholly(
        &mut self,
        target: &ObjectRef,
        old: &Value,
        new: &mut Value,
    ) -> ApiResult<()> {
        self.admit(&[Stage::Mutating, Stage::Validating], target, old, new).await
    }

    async fn delete(&mut self, target: &ObjectRef) -> ApiResult<Value> {
        let options = delete_options(self.request)?;
        let mut old = self.with_store(|store| store.get(target))?;
        self.as_asked(vec![&mut old]).await?;
        self.admit_wholly(target, &old, &mut Value::Null).await?;
        self.with_store(|store| store.delete(target, &options))
    }

    async fn evict(&mut self) -> ApiResult<(u16, Value)> {
        let target = &self.request.target;
        let mut eviction = self.request.body()?;
        if eviction["metadata"]["name"] != target.name {
            return Err(Refusal::new(400, "name in URL does not match name in Eviction object"));
        }
        eviction["metadata"]["namespace"] = target.namespace.as_str().into();
        self.admit_wholly(target, &Value::Null, &mut eviction).await?;
        let options: Option<DeleteOptions> =
            serde_json::from_value(eviction["deleteOptions"].take())
                .map_err(|_| Refusal::new(400, "deleteOptions is not DeleteOptions"))?;
        let mut options = options.unwrap_or_default();
        if is_dry_run(self.request)? {
            options.dry_run = Some(vec!["All".into()]);
        }
        self.with_store(|store| store.evict(target, &options))?;
        let status = json!({ "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", "code": 201 });
        Ok((201, status))
    }

    async fn write(&mut self) -> ApiResult<(u16, Value)> {
        let ObjectRef { kind, name, .. } = &self.request.target;
        let earlier = self.warnings.len();
        for _ in 0..MAX_ATTEMPTS {
            self.warnings.truncate(earlier);
            if let Some((code, stored)) = self.try_write().await? {
                self.warnings.extend(kind_warnings(kind, &stored));
                return Ok((code, stored));
            }
        }
        Err(Refusal::conflict(kind, name, "the object keeps changing while webhooks are asked"))
    }

    /// `None` if another write came between its read and its end.
    async fn try_write(&mut self) -> ApiResult<Option<(u16, Value)>> {
        let target = &self.request.target;
        let ObjectRef { kind, namespace, name } = target;
        let (mut verb, mut body, mut options) = write_of(self.request)?;
        let read: Option<Arc<Value>> =
            self.with_store(|store| Ok(store.find(&kind.stored_as(), namespace, name).cloned()))?;
        let mut old = read.as_ref().map(|it| as_version(it, kind)).unwrap_or_default();
        self.as_asked(vec![&mut old]).await?;
        let absent = || Refusal::not_found(kind, name);
        let found = read.as_ref().map(|_| old.clone()).ok_or_else(absent);

        if self.is_scale() {
            let old = scale::scale_of(kind, found.as_ref().map_err(|_| absent())?);
            let mut new = scale::written(&old, &verb, body)?;
            self.admit_wholly(target, &old, &mut new).await?;
            body = scale::as_patch(target, &new)?;
            verb = WriteVerb::MergePatch;
            options.manager.applies = false;
        }
        let mut unknown = Vec::new();
        let proposal = self.with_store(|store| {
            store.propose(found, target.clone(), verb, body, &options, &mut unknown)
        });
        if !ignores_unknown(self.request) {
            self.warnings.append(&mut unknown);
        }
        let mut proposal = proposal?;
        if !self.is_scale() {
            self.mutate(&mut proposal, &old).await?;
        }
        let target = proposal.target.clone();
        let dry_run = std::mem::replace(&mut options.dry_run, true);
        let (mut new, is_new) = self.with_store(|store| {
            self.user.check_grant(store, &target, &proposal.new, &old)?;
            store.save(proposal, &options)
        })?;
        if !self.is_scale() {
            self.admit(&[Stage::Validating], &target, &old, &mut new).await?;
        }

        let code = if is_new { 201 } else { 200 };
        if dry_run || !kind.converts && new == old {
            return Ok(Some((code, new)));
        }
        let storage = self.server.storage_version(kind);
        self.server.convert(kind, &storage, vec![&mut new], self.warnings).await?;
        let version =
            self.with_store(|store| store.save_over(read.as_ref(), &target, new.clone()))?;
        Ok(version.map(|version| {
            new["metadata"]["resourceVersion"] = version;
            (code, new)
        }))
    }

    /// A name is generated only after the mutating webhooks, which may choose one for a creation.
    async fn mutate(
        &mut self,
        Proposal { target, new, .. }: &mut Proposal,
        old: &Value,
    ) -> ApiResult<()> {
        let proposed = new.clone();
        let mut shown = target.clone();
        if self.request.name().is_none_or(|it| it.is_empty()) {
            shown.name.clear();
            set(&mut new["metadata"], "name", None);
        }
        self.admit(&[Stage::Mutating], &shown, old, new).await?;
        match text(&new["metadata"]["name"]) {
            "" => new["metadata"]["name"] = target.name.as_str().into(),
            name if self.request.verb == "create" => target.name = name.into(),
            name if name == target.name => {}
            _ => return Err(Refusal::new(400, "a webhook changed the name of the object")),
        }
        if *new == proposed { Ok(()) } else { conform(new, target) }
    }
}
