//! Anything that can only be listed, as a [`Source`].

use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryFutureExt, stream};

use super::{Page, Source, Update, Updates};
use crate::Result;
use crate::object::Object;

pub(crate) struct PollingSource {
    pub description: String,
    pub fetch: Box<dyn Fn() -> BoxFuture<'static, Result<Vec<Object>>> + Send + Sync>,
    /// The time from the end of one listing to the start of the next.
    pub every: Duration,
}

impl Source for PollingSource {
    fn describe(&self) -> String {
        self.description.clone()
    }

    fn list(&self, _: Page) -> Updates {
        let updates = (self.fetch)().map_ok(|rows| {
            let end = Update::Listed { version: String::new(), next: None };
            stream::iter(rows.into_iter().map(Update::Put).chain([end]).map(Ok))
        });
        updates.try_flatten_stream().boxed()
    }

    fn watch(&self, _: &str) -> Updates {
        let due = tokio::time::sleep(self.every).map(|()| Ok(Update::Relist));
        stream::iter([Ok(Update::Opened { lasts: None })]).chain(due.into_stream()).boxed()
    }
}
