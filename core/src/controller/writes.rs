//! Sends a handler's writes, each to the object that was meant and to no later one of that name.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::address::Address;
use super::consistency::PendingWrite;
use super::context::Scope;
use super::{Context, HandlerKind, authorship, claims, needs, owners};
use crate::client::{Kind, PatchType, Request, RequestOptions, Verb};
use crate::object::Object;
use crate::{Error, ErrorKind, Result, json};

impl Context {
    pub(super) async fn dispatch(
        &self,
        verb: Verb,
        address: &Address,
        body: &str,
        options: &RequestOptions,
    ) -> Result<Option<Object>> {
        let name = address.name.as_deref().or(address.kind.is_none().then(|| self.key()));
        let send =
            |kind| self.send_as((verb, kind), name, address.uid.clone(), body, options.clone());
        let outcome = match &address.kind {
            Some(kind) => self.0.state.client.with_kind(verb, kind, None, send).await,
            None => self.with_primary_kind(verb, send).await,
        };
        outcome.map_err(|error| needs::with_namespace(error, &self.0.primary))
    }

    pub(super) async fn with_primary_kind<T, Sent: Future<Output = Result<T>>>(
        &self,
        verb: Verb,
        send: impl Fn(Arc<Kind>) -> Sent,
    ) -> Result<T> {
        let kind = self.primary_kind()?;
        self.0.state.client.with_kind(verb, self.0.watches[0].kind_name(), Some(kind), send).await
    }

    async fn send_as(
        &self,
        (verb, kind): (Verb, Arc<Kind>),
        name: Option<&str>,
        uid: Option<String>,
        body: &str,
        mut options: RequestOptions,
    ) -> Result<Option<Object>> {
        let Scope { state, primary, .. } = &*self.0;
        let makes = matches!(verb, Verb::Create | Verb::Apply);
        let by_default = self.0.kind.is_some() && options.subresource.is_none();
        let owned = makes && options.owned.take().unwrap_or(by_default);
        let adopt = owned && verb == Verb::Apply && options.adopt.take() == Some(true);
        let is_named = options.field_manager.is_some() || state.managers.is_chosen;
        let mut request = self.request((verb, kind), name, body.to_owned(), options)?;
        let is_primary = self.is_primary(&request);
        let is_child = owned && !is_primary;
        if verb == Verb::Apply && !is_child && !is_named {
            return Err(request.needs_a_name(&state.managers.name, "the controller or `connect`"));
        }
        if !is_primary {
            request.body = claims::without_labels(request.body);
        }
        if is_child {
            self.make_child(&mut request)?;
        }
        if verb == Verb::Apply && request.options.dry_run != Some(true) {
            self.note_apply(&request);
        }
        let uid =
            uid.or_else(|| request.metadata("uid")).or(is_primary.then(|| primary.uid().into()));
        match verb {
            Verb::Apply if is_child => {
                let kind = request.kind.clone();
                let lasts = request.options.dry_run != Some(true);
                let child = self.apply_child(request, adopt, is_named).await?;
                lasts.then(|| self.note_readiness(&kind, &child));
                Ok(Some(child))
            }
            Verb::Apply => self.apply_other(request, uid.as_deref()).await.map(Some),
            Verb::Delete => self.delete_bound(request, uid).await,
            Verb::Get | Verb::Create => self.write(&request).await,
            _ => self.update(&request, uid.as_deref()).await.map(Some),
        }
    }

    fn make_child(&self, request: &mut Request) -> Result<()> {
        let Scope { state, primary, handler, .. } = &*self.0;
        // So that `prune` can tell it from a reconcile's, also after a restart.
        if request.verb == Verb::Apply
            && *handler != HandlerKind::Reconcile
            && let Some(manager) = &mut request.options.field_manager
            && state.managers.all().any(|it| it == manager)
        {
            *manager = authorship::manager_for(manager, *handler);
        }
        let kind = self.primary_kind()?;
        if owners::is_far(request, primary) {
            return self.mark_far_child(request, &kind);
        }
        owners::set_owner(request, primary, &kind);
        Ok(())
    }

    pub(super) fn request(
        &self,
        (verb, kind): (Verb, Arc<Kind>),
        name: Option<&str>,
        body: String,
        mut options: RequestOptions,
    ) -> Result<Request> {
        let Scope { state, primary, .. } = &*self.0;
        if !matches!(verb, Verb::Get | Verb::Delete) {
            options.field_manager.get_or_insert_with(|| state.managers.name.clone());
        }
        if verb == Verb::Apply {
            options.force.get_or_insert(true);
        }
        let home = primary.namespace().unwrap_or(state.client.connection.namespace());
        Request::new((verb, kind), name, body, options, home)
    }

    /// Whether it goes to the primary's kind and key.
    pub(super) fn is_primary(&self, request: &Request) -> bool {
        self.0.kind.as_ref().is_some_and(|kind| kind.is_stored_as(&request.kind))
            && request.key().as_deref() == Some(self.key())
    }

    async fn delete_bound(
        &self,
        mut request: Request,
        uid: Option<String>,
    ) -> Result<Option<Object>> {
        // A precondition that the handler spelled out fails as it does on a resource.
        let is_implied = request.options.uid.is_none();
        request.options.uid = request.options.uid.or(uid);
        match self.write(&request).await {
            Err(error) if error.is_absence() || is_implied && is_uid_mismatch(&error) => Ok(None),
            outcome => outcome,
        }
    }

    /// A patch, an apply or a replace, which with a `uid` reaches no other object and makes none.
    pub(super) async fn update(&self, request: &Request, uid: Option<&str>) -> Result<Object> {
        let Some(uid) = uid else { return Object::expected(self.write(request).await?) };
        if request.options.subresource.as_deref() == Some("status") {
            return self.update_status(request, uid).await;
        }
        let bound = if request.options.patch_type == Some(PatchType::Json) {
            let step =
                format!(r#"{{"op":"add","path":"/metadata/uid","value":{}}}"#, json::quote(uid));
            Request { body: with_first_step(&step, &request.body), ..request.clone() }
        } else {
            request.with_metadata("uid", uid)
        };
        match self.write(&bound).await {
            // A custom kind answers for a subresource that it lacks as if the object were gone.
            Err(error) if error.is_absence() && !request.is_on_the_object() => {
                if self.is_primary(request) && self.fetch_primary().await?.is_none() {
                    return Err(self.gone(request, uid));
                }
                Err(error.advice("if the object exists, its kind lacks that subresource"))
            }
            Err(error) if error.is_absence() || is_uid_mismatch(&error) => {
                Err(self.gone(request, uid))
            }
            outcome => Object::expected(outcome?),
        }
    }

    /// The error for a write whose object is no more.
    pub(super) fn gone(&self, request: &Request, uid: &str) -> Error {
        self.0.has_lost_primary.fetch_or(uid == self.0.primary.uid(), Ordering::SeqCst);
        let error = Error::new(ErrorKind::NotFound, format!("the object with uid {uid} is gone"));
        request.explain(
            error.with_status(404, Some("NotFound".into())).with_subject(request.name.clone()),
        )
    }

    /// The object that `request` goes to, as it is stored now. It needs no right but to patch it.
    pub(super) async fn inspect(&self, request: &Request) -> Result<Option<Object>> {
        let mut nothing = request.to_patch(PatchType::Merge, "{}".into());
        nothing.options.dry_run = Some(true);
        match self.write(&nothing).await {
            Err(error) if error.is_absence() => Ok(None),
            outcome => outcome,
        }
    }

    /// The primary as the server has it now, unless it is gone. It needs only the watch's rights.
    pub(super) async fn fetch_primary(&self) -> Result<Option<Object>> {
        let found = self.0.watches[0].fetch(self.key(), true).await?;
        Ok(found.filter(|it| it.uid() == self.0.primary.uid()))
    }

    /// Sends it as it is, and notes what the caches must show before the next reconcile.
    pub(super) async fn write(&self, request: &Request) -> Result<Option<Object>> {
        let pending = PendingWrite::begin(self, request);
        let is_sent = pending.as_ref().map(|it| &it.is_sent);
        let reply = request.reply_noting(&self.0.state.client, is_sent).await;
        let reply = reply.and_then(|text| Ok((text.clone(), request.object_in(text)?)));
        pending.into_iter().for_each(|it| it.end(&reply));
        let (_, object) = reply?;
        let is_stored = !matches!(request.verb, Verb::Get | Verb::Delete)
            && request.options.dry_run != Some(true)
            && request.is_on_the_object();
        if let Some(primary) =
            object.as_ref().filter(|it| is_stored && it.uid() == self.0.primary.uid())
        {
            *self.0.latest.lock() = primary.clone();
        }
        Ok(object)
    }
}

/// A JSON patch with one more step before its own. Anything else is left for the server to refuse.
pub(super) fn with_first_step(step: &str, patch: &str) -> String {
    if !patch.trim_ascii_start().starts_with('[') {
        return patch.to_owned();
    }
    format!("[{}]", [step].into_iter().chain(json::elements(patch)).collect::<Vec<_>>().join(","))
}

/// Whether the server refused a write since the object of that uid is absent or was replaced.
pub(super) fn is_uid_mismatch(error: &Error) -> bool {
    // The wordings of an apply that would create, and of a failed precondition.
    let says_so = |message: String| {
        ["uid mismatch", "UID in precondition", "UID in the precondition"]
            .iter()
            .any(|it| message.contains(it))
    };
    error.fields().iter().any(|field| field == "metadata.uid")
        || error.kind() == ErrorKind::Conflict && says_so(error.to_string())
}
