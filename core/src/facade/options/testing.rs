//! Options of the fake cluster, and of what runs on it.

use std::time::Duration;

use serde::Deserialize;

use super::{Options, seconds};

/// What a fake cluster does by itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FakeOptions {
    /// Have stand-ins make Pods for workloads, and mark them ready.
    pub(crate) workloads: bool,
}

impl Options for FakeOptions {}

/// Who an operator is on a fake cluster.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunningOptions {
    /// A user to whom RBAC applies, such as `system:serviceaccount:ops:db`. By default it has every right.
    pub(crate) user: Option<String>,
}

impl Options for RunningOptions {}

/// Which faults a check tries, and what it reports.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckOptions {
    /// Decides the order of the faults: 0 by default.
    pub(crate) seed: u32,
    /// A finding's `replay`. Only that fault is tried, and the operator's logs show.
    pub(crate) replay: Option<String>,
    /// Kinds of finding, or field paths, that are harmless.
    pub(crate) ignore: Vec<String>,
    /// Also set, change, remove and put back each field of the primaries' `spec`.
    pub(crate) spec_changes: bool,
    /// After this long no more faults are tried, which the report says: 60 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(crate) time_budget: Duration,
    /// Have stand-ins make Pods for workloads, and mark them ready.
    pub(crate) workloads: bool,
    /// The operator's user, to whom RBAC applies. By default it has every right.
    pub(crate) user: Option<String>,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            replay: None,
            ignore: Vec::new(),
            spec_changes: false,
            time_budget: Duration::from_secs(60),
            workloads: false,
            user: None,
        }
    }
}

impl Options for CheckOptions {}
