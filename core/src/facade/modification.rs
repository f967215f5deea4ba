//! Reading, changing and replacing one object, for as long as that conflicts.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Resource;
use crate::client::{RequestOptions, Verb};
use crate::object::Object;
use crate::{Error, ErrorKind, Result, json};

/// The steps of [`Resource::modify`], for a host that runs the change itself.
pub struct Modification {
    resource: Resource,
    name: String,
    options: RequestOptions,
    began: Instant,
    /// The object last read, and the longest pause after the next conflict.
    state: Mutex<(Option<Object>, Duration)>,
}

impl Modification {
    const FIRST_PAUSE: Duration = Duration::from_millis(10);
    const LONGEST_PAUSE: Duration = Duration::from_millis(500);

    /// Nothing is sent yet.
    pub fn new(resource: Resource, name: &str, options: RequestOptions) -> Self {
        let state = Mutex::new((None, Self::FIRST_PAUSE));
        Self { resource, name: name.to_owned(), options, began: Instant::now(), state }
    }

    /// For the object that `body` names.
    pub fn of_body(resource: Resource, body: &str, options: RequestOptions) -> Result<Self> {
        let unnamed = || {
            Error::invalid(format!(
                "cannot replace {}: the body has no metadata.name",
                resource.kind
            ))
        };
        let key = json::key_in(body).ok_or_else(unnamed)?;
        Ok(Self::new(resource, &key, options))
    }

    /// The object to change.
    pub async fn read(&self) -> Result<Object> {
        let RequestOptions { namespace, subresource, .. } = self.options.clone();
        let options = RequestOptions { namespace, subresource, ..RequestOptions::default() };
        let object = self.resource.get(&self.name, options).await?;
        self.state.lock().0 = Some(object.clone());
        Ok(object)
    }

    /// The object as stored, or `None` if it must be read again. Conflicts that go on for a
    /// request's time-out become an error.
    pub async fn write(&self, body: String) -> Result<Option<Object>> {
        json::validate(&body)?;
        let (version, pause) =
            (json::quote(self.last_read()?.resource_version()), self.state.lock().1);
        let body = json::with_member(&body, &["metadata", "resourceVersion"], Some(&version));
        let Resource { cluster, .. } = &self.resource;
        let patient = self.began.elapsed() < cluster.registry()?.client.request_timeout;
        match self.resource.send(Verb::Replace, Some(&self.name), body, self.options.clone()).await
        {
            Err(error) if error.kind() == ErrorKind::Conflict && patient => {
                self.state.lock().1 = Self::LONGEST_PAUSE.min(pause * 2);
                cluster
                    .runtime()
                    .within(Some(pause.mul_f64(fastrand::f64())), std::future::pending::<()>())
                    .await;
                Ok(None)
            }
            reply => Object::expected(reply?).map(Some),
        }
    }

    /// As [`Self::write`], for a model that may know only some fields. The others survive.
    ///
    /// `known` is the model of the object last read, and `changed` what it should become. If that
    /// was made from another version, it is a conflict.
    pub async fn write_model(&self, known: &str, changed: &str) -> Result<Option<Object>> {
        json::validate(known).and(json::validate(changed))?;
        let stored = self.last_read()?;
        let body = json::overlay(&stored.json(), known.trim(), changed.trim()).into_owned();
        let version = json::string_at(changed, &["metadata", "resourceVersion"]);
        let Some(version) = version.filter(|it| !it.is_empty() && it != stored.resource_version())
        else {
            return self.write(body).await;
        };
        // The server has the last word, so that the error is its own.
        let body = json::with_member(
            &body,
            &["metadata", "resourceVersion"],
            Some(&json::quote(&version)),
        );
        self.resource.send(Verb::Replace, Some(&self.name), body, self.options.clone()).await
    }

    fn last_read(&self) -> Result<Object> {
        self.state.lock().0.clone().ok_or_else(|| Error::invalid("nothing was read yet"))
    }
}
