//! Options of the calls that reach into a pod.

use std::time::Duration;

use kube::core::subresource::LogParams;
use serde::Deserialize;

use super::{Options, positive, seconds};
use crate::Result;

/// Where a command runs, and its limits.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExecOptions {
    /// The container: by default the one that kubectl would choose.
    pub(crate) container: Option<String>,
    /// The namespace, in place of the resource's.
    pub(crate) namespace: Option<String>,
    /// How long to wait for the command's end: by default for ever.
    #[serde(deserialize_with = "seconds")]
    pub(crate) timeout: Option<Duration>,
    /// How many bytes of stdout and stderr together are kept: 16 MiB by default. More is an error.
    pub(crate) output_bytes: usize,
}

impl Default for ExecOptions {
    fn default() -> Self {
        Self { container: None, namespace: None, timeout: None, output_bytes: 16 << 20 }
    }
}

impl Options for ExecOptions {}

impl ExecOptions {
    pub(crate) fn time_limit(&self) -> Result<Option<Duration>> {
        self.timeout.map(|it| positive("timeout", it)).transpose()
    }
}

/// Which log to read, and how much of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogOptions {
    /// The container: by default the one that kubectl would choose.
    pub(super) container: Option<String>,
    /// The namespace, in place of the resource's.
    pub(crate) namespace: Option<String>,
    /// Wait for new lines until the container ends.
    pub(super) follow: bool,
    /// Read the log of the container's run before its last restart.
    pub(super) previous: bool,
    /// Start this many lines before the end.
    pub(super) tail_lines: Option<u32>,
    /// Start this long ago, rounded up to a second.
    #[serde(deserialize_with = "seconds")]
    pub(super) since: Option<Duration>,
    /// Start each line with its time and a space.
    pub(super) timestamps: bool,
}

impl Options for LogOptions {}

impl LogOptions {
    pub(crate) fn parameters(&self) -> Result<LogParams> {
        let since = self.since.map(|it| positive("since", it)).transpose()?;
        Ok(LogParams {
            container: self.container.clone(),
            follow: self.follow,
            previous: self.previous,
            tail_lines: self.tail_lines.map(i64::from),
            since_seconds: since.map(|it| it.as_secs_f64().ceil() as i64),
            timestamps: self.timestamps,
            ..LogParams::default()
        })
    }
}

/// Where the pod of a forwarded port is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForwardOptions {
    /// The namespace, in place of the resource's.
    pub(crate) namespace: Option<String>,
}

impl Options for ForwardOptions {}
