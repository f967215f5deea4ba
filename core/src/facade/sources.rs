//! Watches that list and follow something other than Kubernetes.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use serde::Serialize;

use super::options::positive;
use super::{SourceOptions, Watch};
use crate::informer::{Distinct, PollingSource, Source};
use crate::object::RowKey;
use crate::runtime::Runtime;
use crate::selector::Query;
use crate::sharing::{Runner, Sharing};
use crate::store::View;
use crate::{Result, json};

impl Watch {
    /// Watches any [`Source`], with the cache, events, health and backoff of a Kubernetes watch.
    ///
    /// A listing that repeats a key fails, and leaves the cache as it was.
    pub fn of_source(source: impl Source, options: SourceOptions) -> Result<Self> {
        let view = Arc::new(View::new(options.view(source.describe())?));
        let source: Arc<dyn Source> = Arc::new(Distinct::new(source));
        let runtime = Runtime::current()?;
        let timeout = options.checked_timeout()?;
        let runner =
            Runner::new(runtime.clone(), timeout, Sharing::Off, Box::new(move |_| source.clone()));
        let registration_guard = Arc::new(runner).join(&view, vec![Query::default()]);
        Ok(Self::new(view, runtime, None, registration_guard))
    }

    /// Watches whatever `fetch` lists, by calling it again `every` so long after it returns.
    ///
    /// `key` is the field path that names each row.
    pub fn poll<Row: Serialize, Fetch>(
        fetch: impl Fn() -> Fetch + Send + Sync + 'static,
        key: &str,
        every: Duration,
        options: SourceOptions,
    ) -> Result<Self>
    where
        Fetch: Future<Output = Result<Vec<Row>>> + Send + 'static,
    {
        Self::poll_json(move || fetch().map(|rows| json::text_of(&rows?)), key, every, options)
    }

    pub(crate) fn poll_json<Fetch>(
        fetch: impl Fn() -> Fetch + Send + Sync + 'static,
        key: &str,
        every: Duration,
        options: SourceOptions,
    ) -> Result<Self>
    where
        Fetch: Future<Output = Result<String>> + Send + 'static,
    {
        let row_key: Arc<RowKey> = Arc::new(key.parse()?);
        let fetch = Box::new(move || {
            let row_key = row_key.clone();
            fetch().map(move |rows| row_key.rows(&rows?)).boxed()
        });
        let description = format!("polled rows by {key}");
        let every = positive("every", every)?;
        Self::of_source(PollingSource { description, fetch, every }, options.keeping_key(key))
    }
}
