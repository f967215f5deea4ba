//! The handles that programs hold, and that every binding wraps.

mod cluster;
mod logs;
mod options;
mod subscription;
mod watch;

pub use cluster::Cluster;
pub use logs::{LogQueue, LogRecord};
pub use options::{
    ConnectOptions, IfMissing, Options, Selection, SubscribeOptions, WatchOptions, duration,
};
pub use subscription::Subscription;
pub use watch::Watch;
