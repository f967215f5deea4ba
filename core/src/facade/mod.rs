//! The handles that programs hold, and that every binding wraps.

mod cluster;
mod controller;
mod feed;
mod function;
mod leadership;
mod logs;
mod options;
mod probe;
#[cfg(feature = "fake")]
mod progress;
mod queue;
mod resource;
mod run;
mod sources;
mod subscription;
mod watch;

pub use cluster::Cluster;
pub use controller::Controller;
pub use feed::Feed;
pub use function::{Calls, Function, Question};
pub use leadership::Leadership;
pub use logs::{LogQueue, LogRecord};
pub use options::{
    ConnectOptions, ControllerOptions, ElectionOptions, FeedOptions, IfMissing, ListOptions,
    Options, QueueOptions, RunOptions, Selection, SourceOptions, SubscribeOptions, WatchOptions,
    duration,
};
#[cfg(feature = "fake")]
pub(crate) use progress::WeakCluster;
pub use queue::{Queue, Work};
pub use resource::{Modification, Resource};
pub use run::Run;
pub use sources::poll;
pub use subscription::Subscription;
pub use watch::Watch;
