//! A watch, as a controller or a queue reads it.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Notify;

use crate::Result;
use crate::client::Kind;
use crate::object::Object;
use crate::runtime::{Busy, Runtime, until};
use crate::selector::Query;
use crate::sharing::KindResolver;
use crate::store::{Event, Mailbox, MailboxOptions, View};

const BATCH: usize = 256;

#[derive(Clone)]
pub(crate) struct Watched {
    pub view: Arc<View>,
    /// `None` for a source other than Kubernetes.
    pub resolver: Option<Arc<KindResolver>>,
    /// Keeps the watch open.
    pub _handle: Arc<dyn Any + Send + Sync>,
}

impl Watched {
    pub(crate) fn kind(&self) -> Option<Arc<Kind>> {
        self.resolver.as_ref()?.kind()
    }

    /// The kind, as it was given.
    pub(crate) fn kind_name(&self) -> &str {
        self.resolver.as_ref().map_or("rows", |it| &it.wanted.kind_name)
    }

    pub(super) fn holds_kind(&self, kind: &Kind) -> bool {
        self.kind().is_some_and(|it| it.is_stored_as(kind))
    }

    /// The server's object of this key, whether or not the watch selects it, by the right to list.
    pub(super) async fn fetch(&self, key: &str, metadata_only: bool) -> Result<Option<Object>> {
        let (Some(resolver), Some(kind)) = (&self.resolver, self.kind()) else { return Ok(None) };
        let mut source = resolver.registry.source(&kind, Query::of_key(key));
        source.metadata_only = metadata_only;
        Ok(source.list_once(|object| object).await?.and_then(|(mut objects, _)| objects.pop()))
    }

    /// Waits for the first sync. It fails if waiting alone cannot help, as after a refusal.
    pub(crate) async fn synced(&self) -> Result<()> {
        let outcome = || self.view.sync_outcome().map(|it| it.then_some(())).transpose();
        until(&self.view.status_changed, outcome).await
    }
}

/// A subscription that can tell whether all its events have been dealt with.
pub(crate) struct EventReader {
    view: Arc<View>,
    pub mailbox: Arc<Mailbox>,
    busy: AtomicBool,
    went_idle: Notify,
}

impl EventReader {
    pub(crate) fn open(view: &Arc<View>, options: MailboxOptions, runtime: &Runtime) -> Arc<Self> {
        let mailbox = Arc::new(Mailbox::new(options));
        view.attach(mailbox.clone());
        runtime.activity.track(Self {
            view: view.clone(),
            mailbox,
            busy: false.into(),
            went_idle: Notify::new(),
        })
    }

    /// Some events. Asking again says that the last ones have been dealt with.
    pub(crate) async fn next(&self) -> Result<Vec<Event>> {
        if !self.mailbox.is_ready() {
            self.busy.store(false, Ordering::SeqCst);
            self.went_idle.notify_waiters();
            until(&self.mailbox.changed, || self.mailbox.is_ready().then_some(())).await;
        }
        tokio::task::consume_budget().await;
        self.busy.store(true, Ordering::SeqCst);
        let first = self.mailbox.take()?;
        let rest = (1..BATCH).map_while(|_| self.mailbox.take().ok().flatten());
        Ok(first.into_iter().chain(rest).collect())
    }

    pub(crate) fn is_idle(&self) -> bool {
        !self.mailbox.is_ready() && !self.busy.load(Ordering::SeqCst)
    }

    pub(crate) async fn idle(&self) {
        until(&self.went_idle, || self.is_idle().then_some(())).await;
    }
}

impl Busy for EventReader {
    fn pending(&self) -> Vec<String> {
        let is_busy = !self.is_idle() && !self.view.is_closed();
        is_busy
            .then(|| format!("events of {} are being queued", self.view.description()))
            .into_iter()
            .collect()
    }
}

impl Drop for EventReader {
    fn drop(&mut self) {
        self.view.detach(&*self.mailbox);
    }
}
