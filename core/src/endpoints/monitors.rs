//! The user's own readiness checks and metrics.
//!
//! - A function that fails or hangs costs only its own part of an answer.
//! - Requests that come together share one call.
//! - What a function raised goes to the log, and never to whoever asked.

use std::mem::discriminant;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, WeakShared, join_all};
use parking_lot::Mutex;

use super::exposition::{Exposition, single};

/// A function that gives a `T`, or else what it raised, in words.
pub(crate) type MonitorFunction<T> =
    Arc<dyn Fn() -> BoxFuture<'static, Result<T, String>> + Send + Sync>;

type MonitorCall<T> = BoxFuture<'static, Result<T, Problem>>;

#[derive(Clone)]
enum Problem {
    Raised(String),
    TimedOut(Duration),
    SaidNo,
    BadLine(usize),
    NamesTaken(String),
}

impl Problem {
    /// What anyone who reaches the port may read.
    fn public_text(&self) -> String {
        match self {
            Self::Raised(_) => "failed; see the operator's log".into(),
            Self::TimedOut(limit) => format!("took longer than {limit:?}"),
            Self::SaidNo => "does not pass".into(),
            Self::BadLine(line) => {
                format!("returned text whose line {line} is not in Prometheus' format 0.0.4")
            }
            Self::NamesTaken(names) => format!("has names that are taken, and left out: {names}"),
        }
    }
}

pub(crate) struct Monitor<T> {
    /// In words, such as `the readiness check "database"`.
    pub description: String,
    function: MonitorFunction<T>,
    timeout: Duration,
    running: Mutex<Option<WeakShared<MonitorCall<T>>>>,
    last_problem: Mutex<Option<Problem>>,
}

impl<T: Clone + Send + Sync + 'static> Monitor<T> {
    pub(crate) fn new(
        description: String,
        function: MonitorFunction<T>,
        timeout: Duration,
    ) -> Self {
        Self { description, function, timeout, running: None.into(), last_problem: None.into() }
    }

    fn call(&self) -> impl Future<Output = Result<T, Problem>> + use<T> {
        let mut running = self.running.lock();
        if let Some(call) = running.as_ref().and_then(WeakShared::upgrade) {
            return call;
        }
        let limit = self.timeout;
        let call = tokio::time::timeout(limit, (self.function)()).map(move |outcome| {
            outcome.map_err(|_| Problem::TimedOut(limit))?.map_err(Problem::Raised)
        });
        let call = call.boxed().shared();
        *running = call.downgrade();
        call
    }

    /// Logs only a change, since probes come every few seconds.
    fn note(&self, problem: Option<&Problem>) {
        let before = std::mem::replace(&mut *self.last_problem.lock(), problem.cloned());
        let Self { description, .. } = self;
        match problem {
            _ if before.as_ref().map(discriminant) == problem.map(discriminant) => {}
            Some(Problem::Raised(what)) => tracing::warn!("{description} failed: {what}"),
            Some(problem) => tracing::warn!("{description} {}", problem.public_text()),
            None => tracing::info!("{description} has recovered"),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Monitors {
    pub checks: Vec<Arc<Monitor<bool>>>,
    pub metrics: Vec<Arc<Monitor<String>>>,
}

impl Monitors {
    pub(crate) fn extend(&mut self, other: &Self) {
        self.checks.extend_from_slice(&other.checks);
        self.metrics.extend_from_slice(&other.metrics);
    }

    /// One line for each check that fails.
    pub(super) async fn not_ready_reasons(&self) -> Vec<String> {
        let outcomes = join_all(self.checks.iter().map(|it| it.call())).await;
        let reason = |(check, outcome): (&Arc<Monitor<bool>>, Result<bool, Problem>)| {
            let problem = outcome.map_or_else(Some, |passes| (!passes).then_some(Problem::SaidNo));
            check.note(problem.as_ref());
            Some(format!("{} {}", check.description, problem?.public_text()))
        };
        self.checks.iter().zip(outcomes).filter_map(reason).collect()
    }

    /// `ours`, and then the user's. Of two families with one name, the first is served.
    pub(super) async fn render_metrics(&self, ours: String) -> String {
        if self.metrics.is_empty() {
            return ours;
        }
        let texts = join_all(self.metrics.iter().map(|it| it.call())).await;
        let up = |is_up: bool| {
            let help = "1 if each of the program's metrics functions gave valid text.";
            single("deckwatch_metrics_functions_up", "gauge", help, is_up.into())
        };
        // It comes first, so that its name is taken like any of ours.
        let mut all = Exposition::new(up(true) + &ours);
        let mut is_up = true;
        for (function, text) in self.metrics.iter().zip(texts) {
            let problem = text.and_then(|text| add(&mut all, &text)).err();
            is_up &= matches!(problem, None | Some(Problem::NamesTaken(_)));
            function.note(problem.as_ref());
        }
        if is_up { all.text } else { all.text.replacen(&up(true), &up(false), 1) }
    }
}

fn add(all: &mut Exposition, text: &str) -> Result<(), Problem> {
    let mut taken = all.add(text).map_err(Problem::BadLine)?;
    // Every client library has these, and they say the same as ours.
    taken.retain(|name| !name.starts_with("process_"));
    if taken.is_empty() { Ok(()) } else { Err(Problem::NamesTaken(taken.join(", "))) }
}
