//! The API server as a [`Source`].

mod reader;

use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use kube::core::params::{ListParams, WatchParams};

use self::reader::{Reader, Reading, expiry};
use super::{Page, Source, Update, Updates};
use crate::client::{Built, Client, JSON, Kind, Presence, Retries};
use crate::object::Object;
use crate::selector::{Query, Selector};
use crate::{Error, ErrorKind, Result};

/// kube's own media types have no fallback for a server that cannot send metadata alone.
const METADATA: &str =
    "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// How to list and watch.
#[derive(Clone, Copy)]
pub(crate) struct ListSettings {
    pub streaming: bool,
    pub page_size: u32,
    pub watch_timeout: Option<Duration>,
}

#[derive(Clone)]
pub(crate) struct KubernetesSource {
    pub client: Arc<Client>,
    pub kind: Arc<Kind>,
    pub query: Query,
    pub metadata_only: bool,
    pub settings: ListSettings,
}

impl Source for KubernetesSource {
    fn describe(&self) -> String {
        self.query.describe(&self.kind)
    }

    /// No version is asked for: `0` can go back in time, and `NotOlderThan` can answer 504.
    fn list(&self, page: Page) -> Updates {
        let limit = Some(self.settings.page_size).filter(|size| *size > 0 && page != Page::Whole);
        let continue_token = if let Page::Next(token) = page { Some(token) } else { None };
        let page = ListParams { limit, continue_token, ..ListParams::default() };
        let accept = if self.metadata_only { METADATA_LIST } else { JSON };
        self.request(self.kind.list(&self.query, page), accept, Reading::List, None)
    }

    fn watch(&self, version: &str) -> Updates {
        self.open_watch(version, Reading::Changes)
    }

    fn stream(&self) -> Option<Updates> {
        // An empty version asks for the present state.
        // <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/v1/types.go>
        self.settings.streaming.then(|| self.open_watch("", Reading::InitialEvents))
    }

    fn probe(&self) -> Option<Updates> {
        // Labels would make the server search for its one item. Fields stay, as RBAC may need them.
        let query = Query { labels: Selector::default(), ..self.query.clone() };
        let request = self.kind.list(&query, ListParams::default().limit(1));
        Some(self.request(request, METADATA_LIST, Reading::List, None))
    }
}

impl KubernetesSource {
    /// One consistent listing outside any watch: what `keep` makes of each object, and the version.
    ///
    /// It is `None` if the kind is not installed.
    pub(crate) async fn list_once<T>(
        &self,
        mut keep: impl FnMut(Object) -> T,
    ) -> Result<Option<(Vec<T>, String)>> {
        let mut page = Page::First;
        let mut kept = Vec::new();
        let limit = self.client.request_timeout;
        let doing = || format!("cannot list {}", self.describe());
        let mut retries = Retries::default();
        loop {
            self.client.limiter.admit().await;
            let mut updates = self.list(page.clone());
            let before = kept.len();
            page = loop {
                let update = tokio::time::timeout(limit, updates.try_next()).await;
                let has_timed_out = update.is_err();
                let error = match update.unwrap_or_else(|_| Err(Error::no_answer(limit))) {
                    Ok(Some(Update::Put(object))) => {
                        kept.push(keep(object));
                        continue;
                    }
                    Ok(Some(Update::Listed { next: Some(token), .. })) => {
                        retries = Retries::default();
                        break Page::Next(token);
                    }
                    Ok(Some(Update::Listed { version, .. })) => return Ok(Some((kept, version))),
                    Ok(Some(Update::Missing(_) | Update::Unlisted(_))) => return Ok(None),
                    Ok(Some(Update::Expired(_))) if page != Page::Whole => {
                        kept.clear();
                        break Page::Whole;
                    }
                    Ok(Some(Update::Expired(error))) | Err(error) => error,
                    Ok(_) => Error::unavailable("the reply ended half way"),
                };
                kept.truncate(before);
                retries.after(error.context(doing()), has_timed_out).await?;
                break page;
            };
        }
    }

    fn open_watch(&self, version: &str, reading: Reading) -> Updates {
        // Without HTTP/2's pings, only a watch's overdue end shows that its connection is dead.
        let usual = if self.client.speaks_http2() { 300..600 } else { 30..60 };
        let chosen = self.settings.watch_timeout.map(|timeout| timeout.as_secs().max(1));
        let seconds = chosen.unwrap_or_else(|| fastrand::u64(usual));
        let how = WatchParams {
            timeout: Some(seconds.try_into().unwrap_or(u32::MAX)),
            bookmarks: true,
            send_initial_events: reading == Reading::InitialEvents,
            ..WatchParams::default()
        };
        let request = self.kind.watch(&self.query, how, version);
        let accept = if self.metadata_only { METADATA } else { JSON };
        let opened = Update::Opened { lasts: Some(Duration::from_secs(seconds)) };
        self.request(request, accept, reading, Some(opened))
    }

    fn request(
        &self,
        request: Built,
        accept: &'static str,
        reading: Reading,
        first: Option<Update>,
    ) -> Updates {
        let source = self.clone();
        let answer = async move {
            let body = match source.client.open(request, accept).await {
                Ok(body) => body,
                Err(error) => return Ok(stream::iter([source.refusal(error).await]).boxed()),
            };
            let replies = stream::try_unfold(Reader::new(&source, body, reading), Reader::advance);
            Ok::<_, Error>(stream::iter(first.map(Ok)).chain(replies).boxed())
        };
        stream::once(answer).try_flatten().boxed()
    }

    async fn refusal(&self, error: Error) -> Result<Update> {
        match error.kind() {
            ErrorKind::Forbidden => {
                Err(error.advice(format!("grant list and watch on {}", self.kind)))
            }
            // A proxy or a starting server can say 404 too, and that must not empty a cache.
            ErrorKind::NotFound => match self.client.presence(&self.kind).await? {
                Presence::Gone => match self.client.is_defined(&self.kind).await {
                    Some(true) => Err(error.advice("its CRD serves no version")),
                    Some(false) => Ok(Update::Missing(error.advice("the kind is not installed"))),
                    None => Ok(Update::Unlisted(error.advice("the kind is not installed"))),
                },
                Presence::Listed => Err(error.with_kind(ErrorKind::Unavailable)),
                Presence::OnlyInOtherVersions => {
                    Err(error.advice(format!("{} is no longer served", self.kind.api_version())))
                }
            },
            _ => expiry(error),
        }
    }
}
