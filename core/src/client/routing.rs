//! Sends a request to the version of its kind that the server serves now.
//!
//! A 404 that names no object says only that the path leads nowhere, so it never passes for "gone".

use std::sync::Arc;
use std::time::Instant;

use super::{Client, Kind, Retries, Verb};
use crate::{Error, ErrorKind, Result};

impl Client {
    /// Calls `send` with `known`, or else the kind of this name; and again if that has moved.
    pub(crate) async fn with_kind<T, Sent: Future<Output = Result<T>>>(
        &self,
        verb: Verb,
        name: &str,
        known: Option<Arc<Kind>>,
        send: impl Fn(Arc<Kind>) -> Sent,
    ) -> Result<T> {
        let kind = match known.or_else(|| self.known_kind(name)) {
            Some(kind) => kind,
            None => self.discover_for(verb, name, true).await?,
        };
        match send(kind.clone()).await {
            Err(error) if error.status() == Some(404) && !error.is_absence() => {
                let current = self.discover_for(verb, name, false).await?;
                if current == kind { Err(error) } else { send(current).await }
            }
            outcome => outcome,
        }
    }

    async fn discover_for(&self, verb: Verb, name: &str, may_share: bool) -> Result<Arc<Kind>> {
        let mut retries = Retries::default();
        loop {
            let began = Instant::now();
            match self.discover_once(verb, name, may_share).await {
                Err(error) => retries.after(error, began.elapsed() >= self.request_timeout).await?,
                found => return found,
            }
        }
    }

    async fn discover_once(&self, verb: Verb, name: &str, may_share: bool) -> Result<Arc<Kind>> {
        let mapper = self.mapper_where(|it| may_share && it.find(name).is_ok()).await?;
        mapper.find(name).or_else(|error| match mapper.in_another_version(name) {
            _ if error.kind() != ErrorKind::NotFound => Err(error),
            // Only a deletion means the same in every version.
            Some(kind) if verb == Verb::Delete => Ok(kind),
            Some(kind) => Err(Error::invalid(format!("the server does not serve {name:?}"))
                .advice(format!("it has {kind} in version {}", kind.version))),
            None => Err(error),
        })
    }
}
