//! The handles that programs hold, and that every binding wraps.

mod cluster;
mod feed;
mod logs;
mod options;
mod sources;
mod subscription;
mod watch;

pub use cluster::Cluster;
pub use feed::Feed;
pub use logs::{LogQueue, LogRecord};
pub use options::{
    ConnectOptions, IfMissing, Options, Selection, SourceOptions, SubscribeOptions, WatchOptions,
    duration,
};
pub use sources::{Fetches, poll};
pub use subscription::Subscription;
pub use watch::Watch;

/// A user's value as JSON text.
fn to_json(value: &impl serde::Serialize) -> crate::Result<String> {
    let refuse = |error| crate::Error::invalid(format!("cannot write a value as JSON: {error}"));
    serde_json::to_string(value).map_err(refuse)
}
