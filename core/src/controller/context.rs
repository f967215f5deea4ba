//! What a handler writes through.

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::address::Address;
use super::children::Children;
use super::conditions::{Condition, Readiness};
use super::correlator::EventRecord;
use super::daemons::Wakefulness;
use super::far_owners::FarOwners;
use super::owned_watches::OwnedWatches;
use super::pruning::Wanted;
use super::rewrites::Rewrites;
use super::spans::Trace;
use super::{ControllerState, EventLevel, Watched, claims};
use crate::client::{Kind, RequestLog, RequestOptions, Verb};
use crate::object::{Object, is_older};
use crate::queue::{CauseType, QueuedCause};
use crate::runtime::Fence;
use crate::{Error, ErrorKind, Result, json};

/// One reconcile's way to write.
///
/// - The key's next reconcile waits until the controller's caches show these writes.
/// - No write begins once this replica has stopped leading.
/// - A write to the primary, or to an object that was given, reaches no other object of that name.
/// - An apply, a status or a condition is not sent if a cache proves that it would change nothing.
/// - A body names its kind by `apiVersion` and `kind`. Its namespace defaults to the primary's.
#[derive(Clone)]
pub struct Context(pub(super) Arc<Scope>);

/// One reason for a call of a handler.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// What happened.
    pub of_type: CauseType,
    /// The kind of the object that it happened to, as RBAC names it: `deployments.apps`.
    pub kind: Option<String>,
    /// That object's key.
    pub key: Option<String>,
}

/// A finalizer's handler counts as a reconcile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HandlerKind {
    Reconcile,
    Timer,
    Daemon,
}

impl fmt::Display for HandlerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub(super) struct Scope {
    pub handler: HandlerKind,
    pub id: u64,
    pub causes: Vec<QueuedCause>,
    /// That of the primary as the handler last saw it.
    pub observed_generation: Mutex<Option<i64>>,
    pub readiness: Mutex<Readiness>,
    pub wakefulness: Wakefulness,
    pub trace: Trace,
    pub state: Arc<ControllerState>,
    pub key: Arc<str>,
    pub attempt: u32,
    pub primary: Object,
    /// `None` if the primary does not come from Kubernetes.
    pub kind: Option<Arc<Kind>>,
    /// The first is the primary watch.
    pub watches: Arc<[Watched]>,
    /// The primary as the last write to it left it.
    pub latest: Mutex<Object>,
    /// Whether the server has said that the primary is gone.
    pub has_lost_primary: AtomicBool,
    pub children: Mutex<Children>,
    pub rewrites: Arc<Rewrites>,
    pub owned: Arc<OwnedWatches>,
    pub far_owners: Arc<FarOwners>,
    /// Whether the handler was not called, as the primary does not fit its model.
    pub is_misfit: AtomicBool,
    pub wanted: Mutex<Wanted>,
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

    /// The controller's name.
    pub fn controller(&self) -> &str {
        &self.0.state.name
    }

    /// Tells this call from every other, in logs and traces.
    pub fn id(&self) -> String {
        format!("{:016x}", self.0.id)
    }

    /// Why it runs, oldest first. Each cause comes once, and at most 16 are kept.
    ///
    /// They are for logs and metrics. A handler must do the right thing whatever they are.
    pub fn causes(&self) -> Vec<Cause> {
        let cause = |QueuedCause { of_type, object }: &QueuedCause| Cause {
            of_type: *of_type,
            kind: object.as_ref().and_then(|(at, _)| Some(self.0.watches[*at].kind()?.to_string())),
            key: object.as_ref().map(|(_, key)| key.to_string()),
        };
        self.0.causes.iter().map(cause).collect()
    }

    /// The primary as the cache has it now, or else as the handler was given it.
    pub fn latest(&self) -> Object {
        let latest = self.cached_primary().unwrap_or_else(|| self.0.primary.clone());
        *self.0.observed_generation.lock() = latest.generation();
        self.0.state.client.hidden_labels.hide(&latest, claims::PREFIX).object.clone()
    }

    fn cached_primary(&self) -> Option<Object> {
        let cached = self.0.watches[0].view.get(self.key()).ok().flatten();
        cached.filter(|it| it.uid() == self.0.primary.uid())
    }

    /// The primary as the cache or the last write to it has it, whichever is newer.
    pub(super) fn newest_primary(&self) -> Object {
        let written = self.0.latest.lock().clone();
        let cached = self.cached_primary();
        cached
            .filter(|it| is_older(written.resource_version(), it.resource_version()))
            .unwrap_or(written)
    }

    /// Waits on the clock that a fake cluster moves. It fails once the handler should stop.
    pub async fn sleep(&self, time: Duration) -> Result<()> {
        let runtime = &self.0.state.queue.runtime;
        // Pinned here, as each wrapper would hold another copy of it, in every idle daemon.
        let sleep = pin!(runtime.sleep_until(runtime.now() + time.min(crate::runtime::LONGEST)));
        let slept = self.0.cancellation.run_until_cancelled(self.0.wakefulness.asleep(sleep)).await;
        slept.ok_or_else(|| Error::new(ErrorKind::NotLeader, "the handler was told to stop"))
    }

    /// The server's object of this kind and name or key, if there is one.
    pub async fn get(
        &self,
        kind: &str,
        name: &str,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        match self.send(Verb::Get, Some(kind), Some(name), String::new(), options).await {
            Err(error) if error.is_absence() => Ok(None),
            outcome => outcome,
        }
    }

    /// Sets one of the primary's conditions, and leaves the others as they are.
    ///
    /// It sets `observedGeneration`, and moves `lastTransitionTime` only if the status changes.
    pub async fn condition(&self, condition: Condition) -> Result<Object> {
        let this = self.clone();
        self.fenced(async move { this.set_condition(condition).await }).await
    }

    pub(crate) fn handler(&self) -> HandlerKind {
        self.0.handler
    }

    /// Warns, once for each controller, that a handler returned something in vain.
    pub(crate) fn warn_of_unused(&self, what: &str) {
        if !self.0.state.has_warned_of_result.swap(true, Ordering::Relaxed) {
            tracing::warn!(
                "{self} returned {what}, which is not used and counts as success; \
                 write a status with ctx.status, and ask for another call with Requeue"
            );
        }
    }

    /// Whether the handler should stop: its time is up, or the replica no longer leads.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancellation.is_cancelled() || !self.0.fence.is_open()
    }

    /// Whether an error of this kind that ends the handler is no failure, and so is not logged.
    pub(crate) fn excuses(&self, kind: &str) -> bool {
        kind == ErrorKind::NotLeader.as_str() && self.is_cancelled()
            || kind == ErrorKind::NotFound.as_str() && self.has_lost_primary()
    }

    pub(crate) fn logs_failures(&self) -> bool {
        self.0.state.queue.runtime.activity.audience != crate::runtime::Audience::Test
    }

    pub(super) fn has_lost_primary(&self) -> bool {
        self.0.has_lost_primary.load(Ordering::SeqCst)
    }

    pub(crate) fn cancellation(&self) -> &CancellationToken {
        &self.0.cancellation
    }

    /// A forced server-side apply under the controller's name, with the primary as owner.
    ///
    /// It is a conflict if the object exists and is not the primary's child, unless it has no
    /// controller and the options say to adopt it.
    pub async fn apply(&self, body: &impl Serialize, options: RequestOptions) -> Result<Object> {
        Object::expected(self.send(Verb::Apply, None, None, self.text_of(body)?, options).await?)
    }

    /// Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
    /// neither applied nor passed to [`Self::keep`].
    ///
    /// It refuses after an apply that failed or still runs, in a timer or a daemon, and if the
    /// controller's field manager may be another's too.
    pub async fn prune(&self) -> Result<()> {
        let this = self.clone();
        self.fenced(async move { this.prune_children().await }).await
    }

    /// Spares the child of this kind, namespace and name from this reconcile's [`Self::prune`].
    pub fn keep(&self, child: &impl Serialize) -> Result<()> {
        self.keep_json(&self.text_of(child)?)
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

    /// Patches this very object.
    pub async fn patch_object(
        &self,
        object: &Object,
        patch: &impl Serialize,
        options: RequestOptions,
    ) -> Result<Object> {
        let address = Address::of_object(&object.json())?;
        Object::expected(self.send_to(Verb::Patch, address, json::text_of(patch)?, options).await?)
    }

    /// Deletes this very object. One that is already gone is no error.
    pub async fn delete_object(
        &self,
        object: &Object,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        self.send_to(Verb::Delete, Address::of_object(&object.json())?, String::new(), options)
            .await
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
        self.status_with(status, RequestOptions::default()).await
    }

    /// As [`Self::status`], with options such as `replace`.
    pub async fn status_with(
        &self,
        status: &impl Serialize,
        options: RequestOptions,
    ) -> Result<Object> {
        self.status_json(json::text_of(status)?, false, options).await
    }

    /// As [`Self::status_with`], from JSON text. That of a model has every field that it declares.
    pub(crate) async fn status_json(
        &self,
        status: String,
        is_model: bool,
        options: RequestOptions,
    ) -> Result<Object> {
        let this = self.clone();
        self.fenced(async move { this.set_status(&status, is_model, options).await }).await
    }

    /// Records a Kubernetes Event on the primary. A repeat raises the count of the first.
    ///
    /// A failure is logged and is no error, unless this replica no longer leads.
    pub async fn event(&self, reason: &str, message: &str, level: EventLevel) -> Result<()> {
        let this = self.clone();
        let note = EventRecord { level, reason: reason.into(), message: message.into() };
        let recorded = self.fenced(async move { this.record(note).await });
        match recorded.await {
            Err(error) if error.kind() == ErrorKind::NotLeader => return Err(error),
            Err(error) => tracing::warn!("{self} recorded no {reason} event: {error}"),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Any write, with JSON text as its body.
    ///
    /// With no `kind`, the body names its own. A patch that names none goes to the primary.
    pub async fn send(
        &self,
        verb: Verb,
        kind: Option<&str>,
        name: Option<&str>,
        body: String,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        self.send_json(verb, (kind, name, None), body, options).await
    }

    /// As [`Self::send`], to a kind and a name, or else to the object in a JSON text.
    pub(crate) async fn send_json(
        &self,
        verb: Verb,
        (kind, name, object): (Option<&str>, Option<&str>, Option<&str>),
        body: String,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        let address = match (kind, object) {
            (Some(kind), _) => Ok(Address::named(kind, name)),
            (None, Some(object)) => Address::of_object(object),
            (None, None) => Address::in_body(verb, &body, name, self.0.kind.as_deref()),
        };
        let is_apply = verb == Verb::Apply && options.dry_run != Some(true);
        let apply = is_apply.then(|| self.begin_apply());
        let outcome = match address {
            Ok(address) => self.send_to(verb, address, body, options).await,
            Err(error) => Err(error.context(format!("cannot {verb}"))),
        };
        apply.into_iter().for_each(|it| it.end(outcome.as_ref().err()));
        outcome
    }

    async fn send_to(
        &self,
        verb: Verb,
        address: Address,
        body: String,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        let this = self.clone();
        self.fenced(async move { this.dispatch(verb, &address, &body, &options).await }).await
    }

    // Boxed, so that the deep types of the writes stay out of every handler's own future.
    fn fenced<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> BoxFuture<'_, Result<T>> {
        let fence = self.0.fence.clone();
        let work = RequestLog::during(self.0.trace.requests.get().cloned(), work).boxed();
        let run = self.0.state.queue.runtime.run(async move { fence.guard(work).await });
        self.0.wakefulness.requesting(run).boxed()
    }

    pub(super) fn primary_kind(&self) -> Result<Arc<Kind>> {
        self.0
            .kind
            .clone()
            .ok_or_else(|| Error::invalid(format!("{} is not a Kubernetes object", self.key())))
    }
}

/// In words: `controller "foo" on shop/web`.
impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.handler != HandlerKind::Reconcile {
            write!(f, "a {} of ", self.0.handler)?;
        }
        write!(f, "controller {:?} on {}", self.0.state.name, self.key())
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Context({self})")
    }
}
