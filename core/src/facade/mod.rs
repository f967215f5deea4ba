//! The handles that programs hold, and that every binding wraps.

mod cluster;
mod controller;
mod definitions;
mod feed;
mod kube_client;
mod launch;
mod leadership;
mod modification;
mod monitoring;
mod options;
mod pods;
mod probe;
#[cfg(feature = "fake")]
mod progress;
mod queue;
mod resource;
mod run;
mod service;
mod sharding;
mod sources;
mod subscription;
mod terms;
mod watch;
mod webhooks;
pub(crate) mod webhooks_description;

pub use cluster::Cluster;
pub use controller::Controller;
pub use feed::Feed;
pub(crate) use launch::{ControllerUse, Launch, Usage, WatchUse};
pub use leadership::Leadership;
pub(crate) use modification::Modification;
pub use monitoring::Monitoring;
pub use options::{
    CheckOptions, ExecOptions, FakeOptions, ForwardOptions, LogOptions, RunningOptions,
};
pub use options::{
    ConnectOptions, ControllerOptions, ElectionOptions, FeedOptions, IfMissing, ListOptions,
    MonitoringOptions, Options, QueueOptions, RunOptions, Selection, SourceOptions,
    SubscribeOptions, WatchOptions, WebhookOptions, duration, in_camel_case,
};
pub use pods::Forward;
pub(crate) use pods::LogReader;
#[cfg(feature = "fake")]
pub(crate) use progress::WeakCluster;
pub use queue::{Queue, Work};
pub use resource::Resource;
pub(crate) use run::Run;
pub(crate) use service::Service;
pub use subscription::Subscription;
pub use watch::Watch;
#[cfg(feature = "fake")]
pub(crate) use webhooks::ServiceNetwork;
pub use webhooks::Webhooks;
