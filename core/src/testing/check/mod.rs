//! Finds an operator's bugs, by running a scenario once for each fault that it could meet.
//!
//! - Runs with no fault are the reference. What differs between them is masked in every comparison.
//! - A scenario is a row of steps, each one write of the user's. The operator comes to rest after each,
//!   and there it is compared with the reference.
//! - A finding is reported only after more reference runs, and only if it shows again.

mod checkpoint;
mod differences;
mod disturbance;
mod edits;
mod explorer;
mod faults;
mod ignore;
mod journal;
mod leftovers;
mod masks;
mod operator_writes;
mod progress;
mod reference;
mod report;
mod spec_changes;
mod state;
mod steps;
mod story;
mod trial;

use std::fmt;
use std::future::ready;

use serde_json::Value;

use self::explorer::Explorer;
pub use self::report::{Finding, FindingKind, Report};
use super::{Callback, CheckOptions, FakeCluster, Manifests};
use crate::Result;
use crate::controller::HandlerError;
use crate::facade::Cluster;
use crate::runtime::Runtime;

const THREAD: &str = "deckwatch-check";

/// An operator and a scenario, to be run under every fault that they could meet.
pub struct Check {
    pub(crate) program: Program,
    pub(crate) manifests: Manifests,
}

/// The functions that a test gives to a check.
pub(crate) struct Program {
    pub operate: Callback<Cluster>,
    pub scenario: Callback<(FakeCluster, Cluster)>,
    pub invariant: Option<Callback<FakeCluster>>,
    /// What makes the system outside anew, and what describes it.
    pub outside: Option<(Callback<()>, Callback<(), Value>)>,
}

impl Check {
    /// `operate` sets up controllers and runs them. `scenario` acts as a user would, with a cluster
    /// that no fault touches. Both are called afresh for each run.
    pub fn new<Operating, Acting>(
        operate: impl Fn(Cluster) -> Operating + Send + Sync + 'static,
        scenario: impl Fn(FakeCluster, Cluster) -> Acting + Send + Sync + 'static,
    ) -> Self
    where
        Operating: Future<Output = Result<(), HandlerError>> + Send + 'static,
        Acting: Future<Output = Result<(), HandlerError>> + Send + 'static,
    {
        let program = Program {
            operate: Callback::new(operate),
            scenario: Callback::new(move |(fake, user)| scenario(fake, user)),
            invariant: None,
            outside: None,
        };
        Self { program, manifests: Manifests::default() }
    }

    /// What each run's fake holds at its start.
    #[must_use]
    pub fn load(self, manifests: Manifests) -> Self {
        Self { manifests, ..self }
    }

    /// Called after each write, while others wait. An error or a panic is a finding.
    #[must_use]
    pub fn invariant<Run>(
        mut self,
        holds: impl Fn(FakeCluster) -> Run + Send + Sync + 'static,
    ) -> Self
    where
        Run: Future<Output = Result<(), HandlerError>> + Send + 'static,
    {
        self.program.invariant = Some(Callback::new(holds));
        self
    }

    /// A stand-in for a system outside Kubernetes. It is `reset` before each run, survives the
    /// operator's restarts, and is compared by what `describe` gives.
    #[must_use]
    pub fn outside(
        mut self,
        reset: impl Fn() + Send + Sync + 'static,
        describe: impl Fn() -> Value + Send + Sync + 'static,
    ) -> Self {
        let reset = Callback::new(move |()| {
            reset();
            ready(Ok(()))
        });
        self.program.outside = Some((reset, Callback::new(move |()| ready(Ok(describe())))));
        self
    }

    /// Tries the faults. It fails only if it cannot, as with a bad manifest.
    pub async fn run(self, options: CheckOptions) -> Result<Report> {
        // One thread, so that a write and its entry in the journal cannot be told apart.
        let runtime = match options.replay {
            Some(_) => Runtime::current()?.apart(THREAD)?,
            None => Runtime::muted(THREAD)?,
        };
        let on_thread = runtime.lent();
        let report = runtime
            .run(async move { Explorer::new(self, options, on_thread)?.explore().await })
            .await?;
        if report.untried > 0 {
            tracing::warn!("check ran out of time, with {} faults untried", report.untried);
        }
        Ok(report)
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").finish_non_exhaustive()
    }
}
