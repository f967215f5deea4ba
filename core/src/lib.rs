//! Kubernetes informers and controllers, on shared caches that stay correct through faults.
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

#![cfg_attr(not(feature = "host"), allow(dead_code, unused_imports))]

mod client;
mod controller;
mod crd;
mod election;
mod endpoints;
mod error;
mod facade;
#[cfg(feature = "fake")]
mod fake;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "host")]
#[doc(hidden)]
pub mod host;
mod informer;
mod json;
mod metrics;
mod object;
mod queue;
mod runtime;
mod selector;
mod sharing;
#[cfg(test)]
mod simulation;
mod slips;
mod store;
#[cfg(feature = "fake")]
pub mod testing;
mod webhook;

pub use client::{ExecResult, FieldValidation, PatchType, Propagation, RequestOptions, Verb};
pub use controller::{
    Cause, Condition, Context, EventLevel, Filter, Handler, HandlerError, Mapper, Next, Permanent,
    Relation, Retry, Trigger,
};
pub use crd::crd;
pub use error::{Error, ErrorKind, Result};
pub use facade::{
    Cluster, ConnectOptions, Controller, ControllerOptions, ElectionOptions, Feed, FeedOptions,
    IfMissing, Leadership, ListOptions, Monitoring, MonitoringOptions, Queue, QueueOptions,
    Resource, RunOptions, SourceOptions, SubscribeOptions, Subscription, Watch, WatchOptions,
    WebhookOptions, Webhooks, Work,
};
pub use facade::{ExecOptions, Forward, ForwardOptions, LogOptions};
pub use informer::{Page, Source, Update, Updates};
pub use object::Object;
pub use queue::CauseType;
pub use selector::{FieldSelector, Query, Selector, ShardBy};
pub use sharing::{ServedHandle, Sharing, UpstreamWatch};
pub use store::{Event, EventKind, Health, HealthState, OnLag};
pub use webhook::{
    Admission, Converter, GroupVersionKind, GroupVersionResource, Reviewer, Verdict,
};
