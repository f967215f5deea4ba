//! A handler's `ctx`. A call with a `doc(alias)` is another form of the call so named.

use std::time::Duration;

use super::{Body, Patch, Target};
use crate::Result;
use crate::client::{RequestOptions, Verb};
use crate::controller::{self, Condition, EventLevel};
use crate::object::Object;

pub(crate) struct Context(pub(super) controller::Context);

pub(crate) struct StatusBody {
    pub text: String,
    /// A model has every field that it declares.
    pub is_model: bool,
}

pub(crate) struct CauseFields {
    pub of_type: String,
    pub kind: Option<String>,
    pub key: Option<String>,
}

impl Context {
    pub fn controller(&self) -> &str {
        self.0.controller()
    }

    pub fn id(&self) -> String {
        self.0.id()
    }

    pub fn causes(&self) -> Vec<CauseFields> {
        let causes = self.0.causes().into_iter();
        causes
            .map(|it| CauseFields {
                of_type: it.of_type.as_str().into(),
                kind: it.kind,
                key: it.key,
            })
            .collect()
    }

    pub fn latest(&self) -> Object {
        self.0.latest()
    }

    pub fn key(&self) -> &str {
        self.0.key()
    }

    pub fn attempt(&self) -> u32 {
        self.0.attempt()
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    /// What to log beside an exception that ended the handler, unless it only stopped as it should.
    /// `error_kind` is that of one of our errors, or `cancelled` for the host's own cancellation.
    pub fn failure(&self, error_kind: Option<String>) -> Option<String> {
        let is_excused = |kind: String| match &*kind {
            "cancelled" => self.0.is_cancelled(),
            kind => self.0.excuses(kind),
        };
        let message = || format!("{} failed on attempt {}", self.0, self.0.attempt());
        (self.0.logs_failures() && !error_kind.is_some_and(is_excused)).then(message)
    }

    /// A forced server-side apply under the controller's name, with the primary as owner. It is a
    /// conflict if the object exists and is not the primary's child, but see the option `adopt`.
    pub async fn apply(&self, body: Body, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Apply, None, None, body, options).await?)
    }

    /// Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
    /// neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in
    /// a timer or a daemon, and if the controller's field manager may be another's too.
    pub async fn prune(&self) -> Result<()> {
        self.0.prune().await
    }

    pub fn keep(&self, child: Target) -> Result<()> {
        self.0.keep_json(&child)
    }

    /// A body could not be made into JSON, so the core never heard of that child.
    pub fn note_bad_body(&self) {
        self.0.note_bad_body();
    }

    /// Makes an object, with the primary as owner.
    pub async fn create(&self, body: Body, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Create, None, None, body, options).await?)
    }

    /// Patches the object that the patch's own kind and metadata name, else the primary.
    pub async fn patch(&self, patch: Patch, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Patch, None, None, patch, options).await?)
    }

    /// Patches the object of this kind and name or key.
    #[doc(alias = "patch")]
    pub async fn patch_named(
        &self,
        kind: String,
        name: String,
        patch: Patch,
        options: RequestOptions,
    ) -> Result<Object> {
        Object::expected(self.0.send(Verb::Patch, Some(&kind), Some(&name), patch, options).await?)
    }

    /// Patches this very object, and never a later one of its name.
    #[doc(alias = "patch")]
    pub async fn patch_object(
        &self,
        target: Target,
        patch: Patch,
        options: RequestOptions,
    ) -> Result<Object> {
        Object::expected(
            self.0.send_json(Verb::Patch, (None, None, Some(&target)), patch, options).await?,
        )
    }

    /// Deletes the object of this kind and name or key. One that is already gone is no error.
    #[doc(alias = "delete")]
    pub async fn delete_named(
        &self,
        kind: String,
        name: String,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        self.0.delete(&kind, &name, options).await
    }

    /// Deletes this very object, and never a later one of its name. One that is already gone is no error.
    #[doc(alias = "delete")]
    pub async fn delete_object(
        &self,
        target: Target,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        self.0.send_json(Verb::Delete, (None, None, Some(&target)), String::new(), options).await
    }

    /// Writes the primary's status. A model sets every field that it declares, and only `conditions`
    /// merge, by type. Anything else is a merge patch, but see the option `replace`.
    pub async fn status(&self, status: StatusBody, options: RequestOptions) -> Result<Object> {
        self.0.status_json(status.text, status.is_model, options).await
    }

    /// Sets one of the primary's conditions, and leaves the others as they are. With no status, it
    /// is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
    /// changes. A reason is one word in camel case.
    pub async fn condition(
        &self,
        r#type: String,
        status: Option<bool>,
        reason: Option<String>,
        message: Option<String>,
    ) -> Result<Object> {
        let condition = Condition::new(r#type, status).reason(reason.unwrap_or_default());
        self.0.condition(condition.message(message.unwrap_or_default())).await
    }

    /// The server's object of this kind and name or key, if there is one.
    pub async fn get(
        &self,
        kind: String,
        name: String,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        self.0.get(&kind, &name, options).await
    }

    /// Waits on the clock that a fake cluster moves. It ends with an error, which is not logged,
    /// once the handler should stop.
    pub async fn sleep(&self, time: Duration) -> Result<()> {
        self.0.sleep(time).await
    }

    /// Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure
    /// is only logged, unless this replica no longer leads.
    pub async fn event(&self, reason: String, message: String, r#type: EventLevel) -> Result<()> {
        self.0.event(&reason, &message, r#type).await
    }
}
