//! What a handler writes through.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::consistency::{Fate, UNNAMED, Written};
use super::{Engine, EventLevel, owners};
use crate::client::{Kind, Request, RequestOptions, Verb};
use crate::object::Object;
use crate::runtime::Fence;
use crate::{Error, ErrorKind, Result, json};

/// One reconcile's way to write.
///
/// - The key's next reconcile waits until the controller's caches show these writes.
/// - No write begins once this replica has stopped leading.
/// - A body names its kind by `apiVersion` and `kind`. Its namespace defaults to the primary's.
#[derive(Clone)]
pub struct Context(pub(super) Arc<Scope>);

pub(super) struct Scope {
    pub engine: Arc<Engine>,
    pub key: Arc<str>,
    pub attempt: u32,
    pub primary: Object,
    /// `None` if the primary does not come from Kubernetes.
    pub kind: Option<Arc<Kind>>,
    pub fence: Fence,
    pub cancellation: CancellationToken,
}

impl Context {
    /// The primary's key.
    pub fn key(&self) -> &str {
        &self.0.key
    }

    /// 1, plus the failures since this key was last reconciled.
    pub fn attempt(&self) -> u32 {
        self.0.attempt
    }

    /// Whether the handler should stop: its time is up, or the replica no longer leads.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancellation.is_cancelled() || !self.0.fence.is_open()
    }

    pub(crate) fn cancellation(&self) -> &CancellationToken {
        &self.0.cancellation
    }

    /// A forced server-side apply under the controller's name, with the primary as owner.
    pub async fn apply(&self, body: &impl Serialize, options: RequestOptions) -> Result<Object> {
        Object::expected(self.send(Verb::Apply, None, None, json::text_of(body)?, options).await?)
    }

    /// Creates an object, with the primary as owner.
    pub async fn create(&self, body: &impl Serialize, options: RequestOptions) -> Result<Object> {
        Object::expected(self.send(Verb::Create, None, None, json::text_of(body)?, options).await?)
    }

    /// Patches the object of this kind and name or key.
    pub async fn patch(
        &self,
        kind: &str,
        name: &str,
        patch: &impl Serialize,
        options: RequestOptions,
    ) -> Result<Object> {
        Object::expected(
            self.send(Verb::Patch, Some(kind), Some(name), json::text_of(patch)?, options).await?,
        )
    }

    /// Deletes the object of this kind and name or key. One that is already gone is no error.
    pub async fn delete(
        &self,
        kind: &str,
        name: &str,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        self.send(Verb::Delete, Some(kind), Some(name), String::new(), options).await
    }

    /// Merge-patches the primary's status with exactly this.
    pub async fn status(&self, status: &impl Serialize) -> Result<Object> {
        self.status_json(&json::text_of(status)?).await
    }

    /// As [`Self::status`], from JSON text.
    #[doc(hidden)]
    pub async fn status_json(&self, status: &str) -> Result<Object> {
        let options =
            RequestOptions { subresource: Some("status".into()), ..RequestOptions::default() };
        let patch = json::with_member("{}", &["status"], Some(status));
        let reply = self.send(Verb::Patch, None, None, patch, options).await;
        Object::expected(reply.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                error.advice("either it is deleted, or its CRD has no status subresource")
            }
            _ => error,
        })?)
    }

    /// Records a Kubernetes Event on the primary. A repeat raises the count of the first.
    ///
    /// A failure is logged and is no error, unless this replica no longer leads.
    pub async fn event(&self, reason: &str, message: &str, level: EventLevel) -> Result<()> {
        let (this, note) = (self.clone(), (level, reason.to_owned(), message.to_owned()));
        let recorded = self.fenced(async move { this.0.engine.recorder.record(&this, note).await });
        match recorded.await {
            Err(error) if error.kind() == ErrorKind::NotLeader => return Err(error),
            Err(error) => tracing::warn!("{self} recorded no {reason} event: {error}"),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Any write, with JSON text as its body.
    ///
    /// With no `kind`, a body that is written whole names its own, and anything else is the primary's.
    /// With no `name` either, that goes to the primary itself.
    pub async fn send(
        &self,
        verb: Verb,
        kind: Option<&str>,
        name: Option<&str>,
        body: String,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        let whole = matches!(verb, Verb::Create | Verb::Apply | Verb::Replace);
        let kind = match kind {
            None if whole => {
                Some(kind_named_in(&body).map_err(|it| it.context(format!("cannot {verb}")))?)
            }
            given => given.map(String::from),
        };
        let name = name.or(kind.is_none().then(|| self.key()));
        let (this, name) = (self.clone(), name.map(String::from));
        self.fenced(async move {
            let kind = match kind {
                Some(name) => this.0.engine.client.kind(&name).await?,
                None => this.primary_kind()?,
            };
            this.write(this.request((verb, kind), name.as_deref(), body, options)?).await
        })
        .await
    }

    async fn fenced<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let fence = self.0.fence.clone();
        self.0.engine.queue.runtime.run(async move { fence.guard(work).await }).await
    }

    pub(super) fn primary_kind(&self) -> Result<Arc<Kind>> {
        self.0
            .kind
            .clone()
            .ok_or_else(|| Error::invalid(format!("{} is not a Kubernetes object", self.key())))
    }

    fn request(
        &self,
        (verb, kind): (Verb, Arc<Kind>),
        name: Option<&str>,
        body: String,
        mut options: RequestOptions,
    ) -> Result<Request> {
        let Scope { engine, primary, kind: primary_kind, .. } = &*self.0;
        let makes = matches!(verb, Verb::Create | Verb::Apply);
        let owned = makes
            && options
                .owned
                .take()
                .unwrap_or(primary_kind.is_some() && options.subresource.is_none());
        if !matches!(verb, Verb::Get | Verb::Delete) {
            options.field_manager.get_or_insert_with(|| engine.name.clone());
        }
        if verb == Verb::Apply {
            options.force.get_or_insert(true);
        }
        let home = primary.namespace().unwrap_or(engine.client.connection.namespace());
        let mut request = Request::new((verb, kind), name, body, options, home)?;
        if owned {
            owners::adopt(&mut request, primary, &*self.primary_kind()?)?;
        }
        Ok(request)
    }

    async fn write(&self, request: Request) -> Result<Option<Object>> {
        let Scope { engine, key: primary, .. } = &*self.0;
        let lasts = request.verb != Verb::Get && request.options.dry_run != Some(true);
        let sent_as = request.key().unwrap_or_else(|| UNNAMED.into());
        let written =
            |key: &str, fate| Written { kind: request.kind.clone(), key: key.into(), fate };
        // First, in case this is cancelled on its way. A refusal, too, suggests a stale cache.
        if lasts {
            engine.ledger.record(primary, written(&sent_as, Fate::Unknown), None);
        }
        let text = match request.reply(&engine.client).await {
            Err(error) if request.verb == Verb::Delete && error.kind() == ErrorKind::NotFound => {
                return Ok(None);
            }
            reply => reply?,
        };
        let reply = Request::object_in(text.clone())?;
        // A deletion may be answered with the object as it was before.
        if lasts && request.is_on_the_object() && !(request.verb == Verb::Delete && reply.is_some())
        {
            let key = reply.as_ref().map_or(&*sent_as, Object::key);
            engine.ledger.record(
                primary,
                written(key, Fate::of(reply.as_ref(), &text)),
                Some(&sent_as),
            );
        }
        Ok(reply)
    }
}

/// The kind and the key of the object that a body describes.
pub fn address(body: &str) -> Result<(String, String)> {
    let refusal =
        || Error::invalid("name the target by its kind and name, or by a body that has them");
    kind_named_in(body).ok().zip(json::key_in(body)).ok_or_else(refusal)
}

fn kind_named_in(body: &str) -> Result<String> {
    match ["apiVersion", "kind"].map(|field| json::string_at(body, &[field])) {
        [Some(version), Some(kind)] => Ok(format!("{version}/{kind}")),
        _ => Err(Error::invalid("the body needs an apiVersion and a kind")),
    }
}

/// In words: `controller "foo" on shop/web`.
impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "controller {:?} on {}", self.0.engine.name, self.key())
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Context({self})")
    }
}
