//! Options of a program's own readiness checks and metrics.

use std::time::Duration;

use serde::Deserialize;

use super::{Options, seconds};

/// How long a program's own readiness checks and metrics may take.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MonitoringOptions {
    /// How long a readiness check may take: 0.9 s by default, as a kubelet waits for 1 s.
    #[serde(deserialize_with = "seconds")]
    pub(crate) readiness_timeout: Duration,
    /// How long a metrics function may take: 3 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(crate) metrics_timeout: Duration,
}

impl Default for MonitoringOptions {
    fn default() -> Self {
        Self {
            readiness_timeout: Duration::from_millis(900),
            metrics_timeout: Duration::from_secs(3),
        }
    }
}

impl Options for MonitoringOptions {}
