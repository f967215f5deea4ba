//! The calls of a handler's `ctx`, as every binding has them.
//!
//! Each `async fn` here is declared once, with its doc text. `make bindings` writes the dispatch and
//! each language's method from it. One with a `doc(alias)` is another form of the call so named.

use crate::client::{RequestOptions, Verb};
use crate::controller::{Context, EventLevel};
use crate::object::Object;
use crate::{Error, Result};

/// A context, as a binding calls it: by a method's name, with arguments as text.
pub struct ContextCalls(pub Context);

/// JSON text. A binding converts its models by the rules for each of these.
type Body = String;
type Patch = String;
type Target = String;

pub(super) struct StatusBody {
    text: String,
    /// A model has every field that it declares.
    is_model: bool,
}

impl ContextCalls {
    /// A forced server-side apply under the controller's name, with the primary as owner. It is a
    /// conflict if the object exists and is not the primary's child, but see the option `adopt`.
    pub(super) async fn apply(&self, body: Body, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Apply, None, None, body, options).await?)
    }

    /// Makes an object, with the primary as owner.
    pub(super) async fn create(&self, body: Body, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Create, None, None, body, options).await?)
    }

    /// Patches the object that the patch's own kind and metadata name, else the primary.
    pub(super) async fn patch(&self, patch: Patch, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Patch, None, None, patch, options).await?)
    }

    /// Patches the object of this kind and name or key.
    #[doc(alias = "patch")]
    pub(super) async fn patch_named(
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
    pub(super) async fn patch_object(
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
    pub(super) async fn delete_named(
        &self,
        kind: String,
        name: String,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        self.0.delete(&kind, &name, options).await
    }

    /// Deletes this very object, and never a later one of its name. One that is already gone is no error.
    #[doc(alias = "delete")]
    pub(super) async fn delete_object(
        &self,
        target: Target,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        self.0.send_json(Verb::Delete, (None, None, Some(&target)), String::new(), options).await
    }

    /// Writes the primary's status. A model sets every field that it declares, and only `conditions`
    /// merge, by type. Anything else is a merge patch, but see the option `replace`.
    pub(super) async fn status(
        &self,
        status: StatusBody,
        options: RequestOptions,
    ) -> Result<Object> {
        self.0.status_json(status.text, status.is_model, options).await
    }

    /// Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure
    /// is only logged, unless this replica no longer leads.
    pub(super) async fn event(
        &self,
        reason: String,
        message: String,
        r#type: EventLevel,
    ) -> Result<()> {
        self.0.event(&reason, &message, r#type).await
    }
}

/// What a call takes, from the texts that a binding passes.
pub(super) trait Argument: Sized {
    fn take(texts: &mut impl Iterator<Item = String>) -> Result<Self>;
}

impl Argument for String {
    fn take(texts: &mut impl Iterator<Item = String>) -> Result<Self> {
        texts.next().ok_or_else(|| Error::invalid("an argument is missing"))
    }
}

impl Argument for StatusBody {
    fn take(texts: &mut impl Iterator<Item = String>) -> Result<Self> {
        Ok(Self { text: String::take(texts)?, is_model: String::take(texts)? == "model" })
    }
}

impl Argument for EventLevel {
    fn take(texts: &mut impl Iterator<Item = String>) -> Result<Self> {
        String::take(texts)?.parse()
    }
}
