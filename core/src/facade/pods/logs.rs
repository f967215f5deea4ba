//! Hands a log's lines to their reader. Nothing more is read while any are waiting.

use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::Result;
use crate::facade::{LogOptions, Resource};
use crate::runtime::{Task, until};

/// Dropping it closes the connection.
pub(crate) struct LogReader {
    shared: Arc<Shared>,
    reading: Mutex<Option<Task>>,
}

#[derive(Default)]
struct Shared {
    unread: Mutex<Unread>,
    changed: Notify,
}

#[derive(Default)]
struct Unread {
    lines: Vec<String>,
    end: Option<Result<()>>,
}

impl Resource {
    /// The lines of a container's log, without their line feeds. One of over 1 MiB comes in pieces.
    ///
    /// An error is the last item. Dropping the stream closes the connection.
    pub fn logs(
        &self,
        name: &str,
        options: LogOptions,
    ) -> impl Stream<Item = Result<String>> + Send + Unpin + use<> {
        let batches = stream::try_unfold(self.log_reader(name, options), |reader| async move {
            reader.ready().await;
            Result::<_>::Ok(reader.take()?.map(|lines| (stream::iter(lines).map(Ok), reader)))
        });
        batches.try_flatten().boxed()
    }

    pub(crate) fn log_reader(&self, name: &str, options: LogOptions) -> LogReader {
        let shared = Arc::new(Shared::default());
        let pod = self.pod(name, options.namespace.clone());
        let read = self.while_open({
            let shared = shared.clone();
            async move {
                let parameters = options.parameters()?;
                pod.await?.logs(parameters, |lines| shared.deliver(lines)).await
            }
        });
        let reading = self.cluster.runtime().spawn({
            let shared = shared.clone();
            async move {
                let end = read.await;
                shared.change(|unread| _ = unread.end.get_or_insert(end));
            }
        });
        LogReader { shared, reading: Mutex::new(Some(reading)) }
    }
}

impl Shared {
    fn change<T>(&self, change: impl FnOnce(&mut Unread) -> T) -> T {
        let outcome = change(&mut self.unread.lock());
        self.changed.notify_waiters();
        outcome
    }

    async fn wait_for(&self, holds: impl Fn(&Unread) -> bool) {
        until(&self.changed, || holds(&self.unread.lock()).then_some(())).await;
    }

    async fn deliver(&self, lines: Vec<String>) {
        self.wait_for(|unread| unread.lines.is_empty()).await;
        self.change(|unread| {
            if unread.end.is_none() {
                unread.lines = lines;
            }
        });
    }
}

impl LogReader {
    /// Waits until there are lines or the end to take. It consumes nothing.
    pub(crate) async fn ready(&self) {
        self.shared.wait_for(|unread| !unread.lines.is_empty() || unread.end.is_some()).await;
    }

    /// The lines that are waiting, or `None` after the last.
    pub(crate) fn take(&self) -> Result<Option<Vec<String>>> {
        self.shared.change(|unread| match &unread.end {
            Some(end) if unread.lines.is_empty() => end.clone().map(|()| None),
            _ => Ok(Some(std::mem::take(&mut unread.lines))),
        })
    }

    pub(crate) fn close(&self) {
        self.reading.lock().take();
        self.shared.change(|unread| *unread = Unread { lines: Vec::new(), end: Some(Ok(())) });
    }
}
