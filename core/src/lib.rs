//! Kubernetes informers: shared caches that stay correct through faults.
//!
//! ```no_run
//! use deckwatch::{Cluster, ConnectOptions, SubscribeOptions, WatchOptions};
//! use futures::TryStreamExt;
//!
//! # async fn example() -> deckwatch::Result<()> {
//! let cluster = Cluster::connect(ConnectOptions::default())?;
//! let pods = cluster.watch("pods", WatchOptions::default().labels("app=web"))?;
//! let mut events = pods.subscribe(SubscribeOptions::default())?;
//! while let Some(event) = events.try_next().await? {
//!     println!("{:?} {:?}", event.kind(), event.key());
//! }
//! # Ok(())
//! # }
//! ```
//!
//! Logs go to [`tracing`]. No subscriber or signal handler is installed.

mod calls;
mod client;
mod error;
mod facade;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod informer;
mod json;
mod object;
mod runtime;
mod selector;
mod sharing;
#[cfg(test)]
mod simulation;
mod store;

pub use error::{Error, ErrorKind, Result};
pub use facade::{
    Cluster, ConnectOptions, Feed, IfMissing, SourceOptions, SubscribeOptions, Subscription, Watch,
    WatchOptions,
};
pub use informer::{Page, Source, Update, Updates};
pub use object::Object;
pub use selector::{FieldSelector, Query, Selector};
pub use sharing::{ServedHandle, Sharing, UpstreamWatch};
pub use store::{Event, EventKind, Health, HealthState, OnLag};

/// What a binding for another language needs beside the handles.
pub mod host {
    pub use crate::calls::{Calls, Order};
    pub use crate::facade::{Fetches, LogQueue, LogRecord, Options, Selection, duration, poll};
    pub use crate::object::Verdicts;
}
