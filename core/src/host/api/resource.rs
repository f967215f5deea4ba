//! Requests that go to the server.

use super::{Body, Patch};
use crate::Result;
use crate::client::{RequestOptions, Verb};
use crate::facade::{self, ListOptions};
use crate::object::Object;

pub(crate) struct Resource(pub(super) facade::Resource);

impl Resource {
    /// The object. It is an error of the kind `not_found` if there is none.
    pub async fn get(&self, name: String, options: RequestOptions) -> Result<Object> {
        self.0.get(&name, options).await
    }

    /// The objects in the resource's namespace, or in all if it has none.
    pub async fn list(&self, options: ListOptions) -> Result<Vec<Object>> {
        self.0.list(options).await
    }

    /// Makes an object. It is a conflict if that exists.
    pub async fn create(&self, body: Body, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Create, None, body, options).await?)
    }

    /// Changes a part of an object. A model's nulls are left out, and a field of it that holds any
    /// other default is refused, since it may never have been set.
    pub async fn patch(
        &self,
        name: String,
        patch: Patch,
        options: RequestOptions,
    ) -> Result<Object> {
        Object::expected(self.0.send(Verb::Patch, Some(&name), patch, options).await?)
    }

    /// Server-side apply. It needs a field manager, or a connection with a name.
    pub async fn apply(&self, body: Body, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Apply, None, body, options).await?)
    }

    /// Deletes an object, and gives its last state if the server sends one.
    pub async fn delete(&self, name: String, options: RequestOptions) -> Result<Option<Object>> {
        self.0.delete(&name, options).await
    }

    /// Writes a body that is whole, so that nothing need be read first.
    #[doc(hidden)]
    pub async fn replace_whole(&self, body: Body, options: RequestOptions) -> Result<Object> {
        Object::expected(self.0.send(Verb::Replace, None, body, options).await?)
    }

    pub fn modify(&self, name: String, options: RequestOptions) -> Modification {
        Modification(facade::Modification::new(self.0.clone(), &name, options))
    }

    /// As `modify`, for a replacement by a body that may lack fields.
    pub fn modify_named_in(&self, body: Body, options: RequestOptions) -> Result<Modification> {
        facade::Modification::of_body(self.0.clone(), &body, options).map(Modification)
    }

    /// Whether another name is for the same kind, as far as is known with no request.
    pub fn is_kind(&self, name: String) -> bool {
        self.0.is_kind(&name)
    }
}

/// Reads and writes one object. A write gives nothing if the object must be read again.
pub(crate) struct Modification(facade::Modification);

impl Modification {
    pub async fn read(&self) -> Result<Object> {
        self.0.read().await
    }

    /// `known` is the model of the object last read, and `changed` what it should become.
    pub async fn write_model(&self, known: String, changed: String) -> Result<Option<Object>> {
        self.0.write_model(&known, &changed).await
    }

    /// `edited` is the body after the change, and `returned` any object that the change gave back.
    /// `knowns` are what this kind's `decode` functions make of the object last read.
    pub async fn write_body(
        &self,
        edited: String,
        returned: Option<String>,
        knowns: Vec<String>,
    ) -> Result<Option<Object>> {
        self.0.write_body(&edited, returned.as_deref(), &knowns).await
    }
}
