//! One run of the scenario, on a fake of its own, with at most one fault.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::FusedFuture;
use http::Method;
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::faults::Fault;
use super::ignore::Ignore;
use super::journal::Journal;
use super::operator_writes::OperatorWrites;
use super::reference::Reference;
use super::report::Problem;
use super::steps::Scenario;
use super::{FindingKind, Program};
use crate::facade::{CheckOptions, ConnectOptions};
use crate::fake::{Caller, FakeServer};
use crate::runtime::{Activity, Audience, Runtime};
use crate::testing::FakeCluster;
use crate::testing::running::Operator;
use crate::testing::settling::PATIENCE;
use crate::{Error, Result};

pub(super) const LEASES: &str = "leases.coordination.k8s.io";
/// How long a crash waits for cancelled handlers, before it cuts their connections.
const CANCELLED_WITHIN: Duration = Duration::from_millis(20);
/// How long an operator is waited for while one of its watches is held back, which it may be waiting on.
pub(super) const HELD_PATIENCE: Duration = Duration::from_millis(300);
/// The versions of each run start at another number, so that a copy of one is masked.
const VERSION_GAPS: std::ops::Range<u64> = 1..100_000;

/// What all runs of one check share.
pub(super) struct Plan {
    pub program: Program,
    pub options: CheckOptions,
    pub ignore: Ignore,
    pub loaded: Arc<FakeServer>,
    pub runtime: Runtime,
}

/// What differs from run to run.
#[derive(Clone)]
pub(super) struct Conditions {
    pub reference: Option<Arc<Reference>>,
    pub fault: Option<Fault>,
    /// Whether the scenario moves the clock itself, so that `settle` must not.
    pub keeps_time: bool,
    /// Whether the reference's actions are repeated, in place of calling the scenario.
    pub is_scripted: bool,
    /// How long an operator that has watches is given to call `run`.
    pub run_within: Duration,
    pub audience: Audience,
}

/// Why a run ends.
#[derive(Clone)]
pub(super) enum Ending {
    Passed,
    /// It cannot be compared with the reference.
    Void,
    Found(Problem),
    /// The check itself cannot go on.
    Broken(Error),
}

/// A part of a run, which may end it.
pub(super) type Flow<T = ()> = Result<T, Ending>;

pub(super) struct Outcome {
    pub ending: Ending,
    pub journal: Journal,
    pub has_fired: bool,
    pub took: Duration,
}

pub(super) struct Trial {
    pub plan: Arc<Plan>,
    pub conditions: Conditions,
    pub fake: FakeCluster,
    pub journal: Mutex<Journal>,
    /// `None` while it is down.
    operator: Mutex<Option<Arc<Operator>>>,
    /// Rises with each stop. An earlier operator's writes get no answer.
    pub incarnation: AtomicUsize,
    /// Busy from a crash to the next start.
    pub restarts: Activity,
    /// Held for each thing that the scenario does.
    pub turn: tokio::sync::Mutex<()>,
    /// Held for each write and its invariant.
    pub writing: tokio::sync::Mutex<()>,
    has_fired: AtomicBool,
    ending: Mutex<Option<Ending>>,
    pub ended: CancellationToken,
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

impl Trial {
    pub(super) async fn run(plan: &Arc<Plan>, conditions: Conditions) -> Result<Outcome> {
        let began = Instant::now();
        let server = plan.loaded.copy(fastrand::u64(VERSION_GAPS));
        let journal = Mutex::new(Journal::new(&server.objects()));
        let trial = Arc::new(Self {
            plan: plan.clone(),
            fake: FakeCluster::serving(server, plan.runtime.afresh(conditions.audience))?,
            conditions,
            journal,
            operator: Mutex::default(),
            incarnation: 0.into(),
            restarts: Activity::default(),
            turn: Default::default(),
            writing: Default::default(),
            has_fired: false.into(),
            ending: Mutex::default(),
            ended: CancellationToken::new(),
        });
        _ = trial.fake.0.director.set(Box::new(Scenario(Arc::downgrade(&trial))));
        _ = trial.fake.0.caller.interceptor.set(Box::new(Scenario(Arc::downgrade(&trial))));
        // Also if the check is cancelled.
        let _ending = trial.ended.clone().drop_guard();
        if trial.guard(trial.begin()).await.is_ok() {
            trial.play().await;
        }
        trial.stop_operator().await;
        trial.fake.close();
        let ending = trial.ending.lock().take().unwrap_or(Ending::Passed);
        let journal = std::mem::take(&mut *trial.journal.lock());
        Ok(Outcome { ending, journal, has_fired: trial.has_fired(), took: began.elapsed() })
    }

    async fn begin(self: &Arc<Self>) -> Flow {
        if let Some((reset, _)) = &self.plan.program.outside {
            let raised = |what| Error::invalid(format!("`outside` raised {what}"));
            reset.call((), &self.ended).await.map_err(raised)?;
        }
        self.journal.lock().story.add_step(0, "The operator starts".into());
        self.start_operator(None).await?;
        if self.conditions.keeps_time { self.settle().await } else { self.checkpoint().await }
    }

    async fn play(self: &Arc<Self>) {
        if let Some(reference) = &self.conditions.reference
            && self.conditions.is_scripted
        {
            let following = async {
                self.follow(&reference.journal().script).await?;
                self.finish(Ok(())).await
            };
            _ = self.guard(following).await;
            return;
        }
        let user = match self.fake.connect(ConnectOptions::default().qps(0.0)) {
            Ok(user) => user,
            Err(error) => return self.end(error.into()),
        };
        let mut scenario =
            self.plan.program.scenario.call((self.fake.clone(), user), &self.ended).fuse();
        // It may wait for something that never comes.
        let limit = match self.conditions.reference {
            Some(_) => 3 * self.patience(),
            None => self.plan.options.time_budget.max(PATIENCE),
        };
        let playing = async {
            let ended = self.plan.runtime.within(Some(limit), &mut scenario).await;
            self.finish(ended.unwrap_or_else(|| Err("nothing, but never returned".into()))).await
        };
        _ = self.guard(playing).await;
        // A host's scenario stops when its fake does, and must be over before the next one begins.
        self.stop_operator().await;
        self.fake.close();
        if !scenario.is_terminated() {
            self.plan.runtime.within(Some(PATIENCE), scenario).await;
        }
    }

    /// Does `work`, unless the run ends first or by it.
    pub(super) fn guard<T>(
        &self,
        work: impl Future<Output = Flow<T>>,
    ) -> impl Future<Output = Result<T>> {
        // It is large, and each wrapper would copy it on the stack.
        let work = Box::pin(work);
        async move {
            let done = self.ended.run_until_cancelled(work).await;
            let done = done.and_then(|flow| flow.map_err(|ending| self.end(ending)).ok());
            done.ok_or_else(|| Error::closed("this run of the check"))
        }
    }

    fn end(&self, ending: Ending) {
        self.ending.lock().get_or_insert(ending);
        self.operator().inspect(|it| it.begin_stop());
        self.ended.cancel();
    }

    /// Ends the run with the first of these that is not ignored.
    pub(super) fn report(&self, problems: impl IntoIterator<Item = Problem>) -> Flow {
        let problem = problems.into_iter().find(|it| !self.plan.ignore.has_kind(it.kind));
        problem.map_or(Ok(()), |it| Err(Ending::Found(it)))
    }

    /// How long the operator may take to come to rest.
    pub(super) fn patience(&self) -> Duration {
        let usual = self.conditions.reference.as_ref().map(|it| it.longest);
        usual.map_or(PATIENCE, |it| Duration::from_secs(3) + 3 * it)
    }

    pub(super) fn server(&self) -> &Arc<FakeServer> {
        &self.fake.0.server
    }

    pub(super) fn has_fired(&self) -> bool {
        self.has_fired.load(Ordering::SeqCst)
    }

    pub(super) fn fire(&self, what: impl Into<String>) {
        self.has_fired.store(true, Ordering::SeqCst);
        self.journal.lock().story.add_fault(what);
    }

    pub(super) fn operator(&self) -> Option<Arc<Operator>> {
        self.operator.lock().clone()
    }

    pub(super) fn hold(&self, kind: Option<String>) {
        self.operator().inspect(|it| self.server().hold(&it.caller, kind));
    }

    /// `held` is a kind whose watches deliver nothing for now.
    pub(super) async fn start_operator(self: &Arc<Self>, held: Option<String>) -> Flow {
        let caller = Caller::named(self.plan.options.user.clone());
        let incarnation = self.incarnation.load(Ordering::SeqCst);
        _ = caller
            .interceptor
            .set(Box::new(OperatorWrites { trial: Arc::downgrade(self), incarnation }));
        self.server().hold(&caller, held.clone());
        let operator = Operator::new(&self.fake, caller, true)?;
        *self.operator.lock() = Some(operator.clone());
        operator.call(&self.plan.program.operate);
        let timeout = if held.is_some() { HELD_PATIENCE } else { self.patience() };
        match operator.started(self.conditions.run_within, timeout).await {
            Err(error) if held.is_none() => {
                Err(Ending::Found(Problem::new(FindingKind::Failing, error.to_string())))
            }
            _ => Ok(()),
        }
    }

    /// From this call on, no write of the operator's takes effect.
    pub(super) fn stop_operator(self: &Arc<Self>) -> impl Future<Output = ()> + use<> {
        self.incarnation.fetch_add(1, Ordering::SeqCst);
        let operator = self.operator.lock().take();
        let server = self.server().clone();
        async move {
            let Some(operator) = operator else { return };
            operator.stop(Some(CANCELLED_WITHIN)).await;
            // As if they had expired.
            for lease in
                server.objects().iter().filter(|it| it.resource == LEASES && it.owners().is_empty())
            {
                server.send(Method::DELETE, lease, &Value::Null).await;
            }
        }
    }

    pub(super) async fn check_invariant(&self) -> Flow {
        let Some(invariant) = &self.plan.program.invariant else { return Ok(()) };
        // Whoever deletes or edits a child may break any rule, until the operator has mended it.
        let is_excused =
            self.has_fired() && self.conditions.fault.as_ref().is_some_and(Fault::tampers);
        if is_excused {
            return Ok(());
        }
        let raised = invariant.call(self.fake.clone(), &self.ended).await.err();
        self.report(raised.map(|what| {
            Problem::new(FindingKind::Invariant, format!("the invariant raised {what}"))
        }))
    }
}
