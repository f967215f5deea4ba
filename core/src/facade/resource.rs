//! The handle on one kind, for requests that go to the server.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::{Cluster, ListOptions, Modification};
use crate::client::{DEFAULT_MANAGER, Kind, Request, RequestOptions, Verb};
use crate::object::Object;
use crate::{Error, ErrorKind, Result, json};

/// Reads and writes the objects of one kind on the server, past any cache and any fencing.
///
/// - A name may be a `namespace/name` key. The namespace is the body's or the key's, else the
///   options', else the resource's, else the context's.
/// - Fields that the caller does not know survive, and a pruned body is refused.
/// - A write that may have been applied is never sent again. Its error says so.
#[derive(Clone)]
pub struct Resource {
    pub(super) cluster: Cluster,
    pub(super) kind: Arc<str>,
    pub(super) namespace: Option<String>,
}

impl Resource {
    /// The object. It is an error if there is none.
    pub async fn get(&self, name: &str, options: RequestOptions) -> Result<Object> {
        Object::expected(self.send(Verb::Get, Some(name), String::new(), options).await?)
    }

    /// The objects in the resource's namespace, or in all if it has none.
    pub async fn list(&self, options: ListOptions) -> Result<Vec<Object>> {
        let registry = self.cluster.registry()?.clone();
        let kind = self.kind.clone();
        let query = options.query(self.namespace.as_deref())?;
        let list = async move {
            let list_as = async |kind: Arc<Kind>| {
                let listing =
                    registry.source(&kind, query.clone()).list_once(|object| object).await?;
                let missing =
                    || Error::new(ErrorKind::NotFound, format!("the server no longer has {kind}"));
                listing.map(|(objects, _)| objects).ok_or_else(missing)
            };
            registry.client.with_kind(Verb::Get, &kind, None, &list_as).await
        };
        self.cluster.runtime().run(list).await
    }

    /// Makes an object. One that already exists is a conflict.
    pub async fn create(&self, body: &impl Serialize, options: RequestOptions) -> Result<Object> {
        Object::expected(self.send(Verb::Create, None, json::text_of(body)?, options).await?)
    }

    /// Writes an object whole. With a `resourceVersion`, any change since then is a conflict.
    pub async fn replace(&self, body: &impl Serialize, options: RequestOptions) -> Result<Object> {
        Object::expected(self.send(Verb::Replace, None, json::text_of(body)?, options).await?)
    }

    /// Changes a part of an object.
    pub async fn patch(
        &self,
        name: &str,
        patch: &impl Serialize,
        options: RequestOptions,
    ) -> Result<Object> {
        Object::expected(self.send(Verb::Patch, Some(name), json::text_of(patch)?, options).await?)
    }

    /// Server-side apply. It needs a field manager, or a connection with a name.
    pub async fn apply(&self, body: &impl Serialize, options: RequestOptions) -> Result<Object> {
        Object::expected(self.send(Verb::Apply, None, json::text_of(body)?, options).await?)
    }

    /// Deletes an object. Returns its last state, if the server sends one.
    pub async fn delete(&self, name: &str, options: RequestOptions) -> Result<Option<Object>> {
        self.send(Verb::Delete, Some(name), String::new(), options).await
    }

    /// Reads, calls `change` and replaces; again from the start after a conflict.
    pub async fn modify(
        &self,
        name: &str,
        mut change: impl FnMut(&mut Value),
        options: RequestOptions,
    ) -> Result<Object> {
        let modification = Modification::new(self.clone(), name, options);
        loop {
            let mut body = modification.read().await?.decode()?;
            change(&mut body);
            if let Some(stored) = modification.write_body(&body.to_string(), None, &[]).await? {
                return Ok(stored);
            }
        }
    }

    /// Any request, with JSON text as its body. `None` is a mere `Status` in reply to a deletion.
    pub async fn send(
        &self,
        verb: Verb,
        name: Option<&str>,
        body: String,
        options: RequestOptions,
    ) -> Result<Option<Object>> {
        let client = self.cluster.registry()?.client.clone();
        let this = self.clone();
        let name = name.map(String::from);
        let send = async move {
            let home = this.namespace.as_deref().unwrap_or(client.connection.namespace());
            let send_as = async |kind| {
                let mut request = Request::new(
                    (verb, kind),
                    name.as_deref(),
                    body.clone(),
                    options.clone(),
                    home,
                )?;
                request.options.field_manager =
                    request.options.field_manager.or(client.name.clone());
                if verb == Verb::Apply && request.options.field_manager.is_none() {
                    return Err(request.needs_a_name(DEFAULT_MANAGER, "`connect`"));
                }
                if verb == Verb::Replace {
                    request.body = client.hidden_labels.restore(request.body);
                }
                request.object_in(request.reply(&client).await?)
            };
            client.with_kind(verb, &this.kind, None, &send_as).await
        };
        self.cluster.runtime().run(send).await
    }

    /// Whether another name is for the same kind, as far as is known with no request.
    pub(crate) fn is_kind(&self, name: &str) -> bool {
        let kind = |name| self.cluster.registry().ok()?.client.known_kind(name);
        *self.kind == *name
            || kind(&self.kind).zip(kind(name)).is_some_and(|(a, b)| a.is_stored_as(&b))
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Resource({})", self.kind)
    }
}
