//! Reading, changing and replacing one object, for as long as that conflicts.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{ListOptions, Resource};
use crate::client::{RequestOptions, Verb};
use crate::object::{Object, PRUNED_MARK};
use crate::selector::Query;
use crate::{Error, ErrorKind, Result, json};

/// The steps of [`Resource::modify`], for a host that runs the change itself.
pub struct Modification {
    resource: Resource,
    name: String,
    options: RequestOptions,
    /// Whether the body was made before the read, and so perhaps from a watch.
    replaces: bool,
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
        Self {
            resource,
            name: name.to_owned(),
            options,
            replaces: false,
            began: Instant::now(),
            state,
        }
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
        Ok(Self { replaces: true, ..Self::new(resource, &key, options) })
    }

    /// The object to change.
    pub async fn read(&self) -> Result<Object> {
        let RequestOptions { namespace, subresource, .. } = self.options.clone();
        let options = RequestOptions { namespace, subresource, ..RequestOptions::default() };
        let object = match self.resource.get(&self.name, options).await {
            // Whoever replaces what a watch gave may have no right to get it.
            Err(error) if self.replaces && error.kind() == ErrorKind::Forbidden => {
                self.listed().await.ok_or(error)?
            }
            outcome => outcome?,
        };
        self.state.lock().0 = Some(object.clone());
        Ok(object)
    }

    async fn listed(&self) -> Option<Object> {
        let Query { namespace, fields, .. } = Query::of_key(&self.name);
        let home = self.resource.namespace.as_deref().unwrap_or(self.resource.cluster.namespace());
        let namespace =
            namespace.or(self.options.namespace.clone()).unwrap_or_else(|| home.to_owned());
        self.resource
            .list(ListOptions::default().namespace(namespace).fields(fields))
            .await
            .ok()?
            .pop()
    }

    /// Writes a model that may know only some fields. The others survive. The result is the object
    /// as stored, or `None` if it must be read again.
    ///
    /// `known` is the model of the object last read, and `changed` what it should become.
    pub async fn write_model(&self, known: &str, changed: &str) -> Result<Option<Object>> {
        let stored = self.last_read()?;
        let merge = || {
            json::validate(known).and(json::validate(changed))?;
            let body = json::overlay(&stored.json(), known, changed)?;
            self.check_pruning(&stored.json(), &body).map(|()| body)
        };
        // Changes since the model was read would pass for the caller's own.
        if let Some(version) = stale_version(&stored, changed) {
            return self.write_stale(&stored, &version).await;
        }
        self.write(merge().map_err(|error| self.explain(error))?).await
    }

    /// As [`Self::write_model`], for a body with no type.
    ///
    /// `edited` is the body after the change, and `returned` any object that the change gave back.
    /// `knowns` are what the `decode` functions of this kind make of the object last read.
    pub async fn write_body(
        &self,
        edited: &str,
        returned: Option<&str>,
        knowns: &[String],
    ) -> Result<Option<Object>> {
        let stored = self.last_read()?;
        if let Some(version) = stale_version(&stored, edited).filter(|_| self.replaces) {
            return self.write_stale(&stored, &version).await;
        }
        let merge = || {
            [edited]
                .into_iter()
                .chain(returned)
                .chain(knowns.iter().map(String::as_str))
                .try_for_each(json::validate)?;
            let stored = stored.json();
            let other = returned
                .map(|it| other_body(&stored, edited.trim(), it.trim()))
                .transpose()?
                .flatten();
            if other.is_none() && !self.replaces {
                return Ok(edited.to_owned());
            }
            let body = other.unwrap_or(edited.trim());
            if json::member(body, PRUNED_MARK).is_some() {
                return Ok(body.to_owned());
            }
            match json::overlay_any(&stored, knowns, body)? {
                Some(merged) => self.check_pruning(&stored, &merged).map(|()| merged),
                None if self.replaces => Ok(body.to_owned()),
                None => json::check_whole(&stored, body).map(|()| body.to_owned()),
            }
        };
        let body = merge().map_err(|error| self.explain(error))?;
        self.write(body).await
    }

    /// A model from a pruned watch lacks fields that it knows, which would pass for their removal.
    fn check_pruning(&self, stored: &str, body: &str) -> Result<()> {
        let Resource { cluster, .. } = &self.resource;
        for projection in cluster.prunings(|kind| self.replaces && self.resource.is_kind(kind)) {
            let left_out = json::missing_from(stored, &projection.kept_of(stored));
            let is_kept = |(place, value): &(_, &str)| {
                json::at_place(body, place).is_some_and(|it| json::same(it, value))
            };
            if let Some((place, _)) = left_out.iter().find(|it| !is_kept(it)) {
                return Err(Error::invalid(format!("the model may come from a pruned watch that lacks {place}, which this would change"))
                    .advice("use modify, or patch the fields that you mean"));
            }
        }
        Ok(())
    }

    /// The server has the last word on a conflict, so that the error is its own.
    async fn write_stale(&self, stored: &Object, version: &str) -> Result<Option<Object>> {
        let body = stored.at_version(version).json().into_owned();
        self.resource.send(Verb::Replace, Some(&self.name), body, self.options.clone()).await
    }

    /// Conflicts that go on for a request's time-out become an error.
    async fn write(&self, body: String) -> Result<Option<Object>> {
        let version = json::quote(self.last_read()?.resource_version());
        let pause = self.state.lock().1;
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

    fn explain(&self, error: Error) -> Error {
        error.context(format!("cannot write {} {:?} back", self.resource.kind, self.name))
    }

    fn last_read(&self) -> Result<Object> {
        self.state.lock().0.clone().ok_or_else(|| Error::invalid("nothing was read yet"))
    }
}

/// The body that a change returned, unless that is only what an edit in place happens to give.
fn other_body<'a>(stored: &str, edited: &str, returned: &'a str) -> Result<Option<&'a str>> {
    let name = |body| json::string_at(body, &["metadata", "name"]);
    let is_in_edited = |it: json::Member<'_>| {
        json::member(edited, &it.key()).is_some_and(|ours| json::same(ours, it.value))
    };
    let is_part = || {
        json::members(returned).all(is_in_edited)
            || [edited, stored].iter().any(|it| json::contains(it, returned))
    };
    if json::same(edited, returned) {
        Ok(None)
    } else if json::member(returned, "metadata").is_some() && name(returned) == name(stored) {
        Ok(Some(returned))
    } else if is_part() {
        Ok(None)
    } else {
        Err(Error::invalid("the change returned an object that lacks this one's metadata.name")
            .advice("edit the body in place, or return all of it"))
    }
}

/// The version that `body` was made from, if the object has changed since.
fn stale_version(stored: &Object, body: &str) -> Option<String> {
    let version = json::string_at(body, &["metadata", "resourceVersion"]).map(String::from);
    version.filter(|it| !it.is_empty() && it != stored.resource_version())
}
