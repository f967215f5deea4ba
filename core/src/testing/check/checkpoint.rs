//! Brings the operator to rest at the end of a step, and judges what it has made.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::FindingKind;
use super::faults::Fault;
use super::journal::{Known, Rest};
use super::operator_writes::EVENTS;
use super::report::Problem;
use super::state::State;
use super::trial::{Ending, Flow, HELD_PATIENCE, LEASES, Trial};
use crate::controller::ControllerState;
use crate::facade::Cluster;
use crate::fake::DEFINITIONS;
use crate::testing::LastFailure;
use crate::testing::settling::Focus;
use crate::{Error, Result};

/// Past the longest backoff, so that each jump runs all that waits once.
const JUMP: Duration = Duration::from_secs(3600);
const MAX_JUMPS: usize = 12;
/// What still changes in so many last jumps changes for ever.
const LAST_JUMPS: usize = 3;
/// A key that fails gets so many jumps in which nothing changes.
const JUMPS_WHILE_FAILING: usize = 4;
/// How much time a wait may skip, in place of waiting for retries.
const HASTE: Duration = Duration::from_secs(1);
/// An operator that dies of a fault is started again, as its pod would be.
const MAX_DEATHS: usize = 3;

impl Trial {
    /// Ends the current step, unless it is over.
    pub(super) async fn checkpoint(self: &Arc<Self>) -> Flow {
        if self.journal.lock().step().is_over {
            return Ok(());
        }
        let step = self.journal.lock().index();
        let mut rest = None;
        if self.is_in_window() {
            self.settle().await?;
        } else {
            let reached = self.come_to_rest().await?;
            let mut reached = self.until_right(reached, |it| self.judge(step, it)).await?;
            if let Some(Fault::AtRest(at, disturbance)) = &self.conditions.fault
                && *at == step
            {
                reached = Box::pin(self.disturb(step, disturbance, reached)).await?;
            }
            rest = Some(Arc::new(reached));
        }
        let journal = &mut *self.journal.lock();
        journal.step().is_over = true;
        journal.step().rest = rest;
        Ok(())
    }

    /// Whether the operator is down, or one of its watches is held back.
    pub(super) fn is_in_window(&self) -> bool {
        let steps = self.conditions.fault.as_ref().and_then(Fault::steps);
        self.has_fired() && steps.is_some_and(|it| self.journal.lock().index() < it.last)
    }

    pub(super) fn judge(&self, step: usize, rest: &Rest) -> Flow {
        let Some(reference) = &self.conditions.reference else { return Ok(()) };
        if step >= reference.journal().steps.len() {
            return Err(Ending::Void);
        }
        let fault = self.conditions.fault.as_ref();
        let judged = self.report(reference.judge(step, rest, fault, &self.plan.ignore));
        // Before its fault, a run is one more reference.
        judged.map_err(|it| if self.has_fired() { it } else { Ending::Void })
    }

    /// Gives an operator that is found wanting a little more time, since a timer may mend it.
    pub(super) async fn until_right(
        self: &Arc<Self>,
        mut rest: Rest,
        judge: impl Fn(&Rest) -> Flow,
    ) -> Flow<Rest> {
        for _ in 0..LAST_JUMPS {
            if judge(&rest).is_ok() || !self.jump().await? {
                break;
            }
            rest = Rest { drift: rest.drift, ..self.look().await? };
        }
        judge(&rest).map(|()| rest)
    }

    /// Settles, and lets time pass until that changes nothing.
    pub(super) async fn come_to_rest(self: &Arc<Self>) -> Flow<Rest> {
        self.settle().await?;
        let mut rest = self.look().await?;
        let mut drift = Vec::new();
        let mut unchanged = 0;
        for jump in 0..MAX_JUMPS {
            if !self.jump().await? {
                return Ok(rest);
            }
            let earlier = std::mem::replace(&mut rest, self.look().await?);
            unchanged = if earlier.state == rest.state && earlier.tally == rest.tally {
                unchanged + 1
            } else {
                0
            };
            let enough = if rest.failing().next().is_some() { JUMPS_WHILE_FAILING } else { 1 };
            if unchanged >= enough && self.self_waking().is_none() {
                return Ok(rest);
            }
            if jump >= MAX_JUMPS - LAST_JUMPS {
                drift.extend(earlier.state.drift(&rest.state));
            }
        }
        self.report(self.self_waking())?;
        Ok(Rest { drift, ..rest })
    }

    /// Whether anything was waiting for time to pass.
    async fn jump(self: &Arc<Self>) -> Flow<bool> {
        let clock = &self.fake.0.runtime.clock;
        if clock.next_alarm().is_none() {
            return Ok(false);
        }
        clock.skip(JUMP);
        self.settle().await.map(|()| true)
    }

    pub(super) async fn advance(self: &Arc<Self>, time: Duration) -> Flow {
        self.fake.0.advance_with(time, || self.settle()).await
    }

    /// Waits for the operator alone, so that the scenario may write from a callback of its own.
    pub(super) async fn settle(self: &Arc<Self>) -> Flow {
        for deaths in 0.. {
            let held = self.operator().and_then(|it| it.caller.held());
            let is_held = held.is_some();
            let haste = if self.conditions.keeps_time { Duration::ZERO } else { HASTE };
            let focus =
                Focus { clusters: &|| self.clusters(), activity: &self.restarts, held, haste };
            match self
                .fake
                .0
                .settle_on(focus, if is_held { HELD_PATIENCE } else { self.patience() })
                .await
            {
                Err(error) if !is_held => {
                    return Err(Ending::Found(Problem::new(
                        FindingKind::Restless,
                        error.to_string(),
                    )));
                }
                _ => {}
            }
            let Some(death) = self.operator().and_then(|it| it.death()) else { break };
            if !self.has_fired() || deaths == MAX_DEATHS {
                return Err(Ending::Found(Problem::of_failure(&death)));
            }
            self.fire("The operator dies, and starts again");
            self.stop_operator().await;
            self.start_operator(None).await?;
        }
        Ok(())
    }

    /// Waits for the scenario's own watches, if it has any.
    pub(super) async fn settle_users(&self) -> Result<()> {
        let fake = &self.fake.0;
        let is_users = |it: &Cluster| Arc::ptr_eq(&it.runtime().activity, &fake.runtime.activity);
        let clusters = || fake.clusters().into_iter().filter(is_users).collect::<Vec<_>>();
        if !clusters().iter().any(Cluster::has_watches) {
            return Ok(());
        }
        let focus = Focus {
            clusters: &clusters,
            activity: &fake.runtime.activity,
            held: None,
            haste: Duration::ZERO,
        };
        fake.settle_on(focus, self.patience()).await
    }

    fn clusters(&self) -> Vec<Cluster> {
        self.operator().iter().map(|it| it.cluster.clone()).collect()
    }

    pub(super) fn controllers(&self) -> Vec<Arc<ControllerState>> {
        self.clusters().iter().flat_map(Cluster::controllers).collect()
    }

    pub(super) fn failures(&self) -> Vec<LastFailure> {
        self.clusters().iter().flat_map(Cluster::last_failures).collect()
    }

    pub(super) fn is_failing(&self) -> bool {
        self.failures().iter().any(|it| !it.is_permanent)
    }

    fn self_waking(&self) -> Option<Problem> {
        self.controllers().iter().find_map(|state| {
            let key = state.consult(|it, _, _| it.slowed().map(String::from))?;
            let message = format!(
                "it never comes to rest: each reconcile of {key} wakes the next by its own write"
            );
            Some(Problem::new(FindingKind::Restless, message))
        })
    }

    pub(super) async fn look(&self) -> Flow<Rest> {
        let mut outside = None;
        if let Some((_, describe)) = &self.plan.program.outside {
            let unreadable =
                |what| Error::invalid(format!("cannot compare `outside` as JSON: {what}"));
            outside = Some(describe.call((), &self.ended).await.map_err(unreadable)?);
        }
        self.note_watches();
        let primaries =
            self.controllers().into_iter().flat_map(|it| it.primaries().unwrap_or_default());
        let primaries: BTreeSet<_> = primaries.map(|it| it.uid().to_owned()).collect();
        let all = self.server().objects();
        let live = all.iter().map(|it| it.uid()).collect();
        let failures = self.failures();
        let journal = self.journal.lock();
        let known =
            all.iter().filter_map(|object| {
                let origin = journal.origins.get(object.uid()).cloned();
                let is_primary = primaries.contains(object.uid())
                    && origin.as_ref().is_some_and(|it| !it.is_operator);
                // Old ReplicaSets and claims tell of states that a right operator may have missed.
                let counts = origin.is_some() && !EVENTS.contains(&&*object.resource)
                    || object.resource == "pods";
                (counts && (object.resource != LEASES || !object.owners().is_empty()))
                    .then(|| Known { object: object.clone(), origin, is_primary })
            });
        let objects: Vec<_> = known.collect();
        // Schemas are large, and comparing them at every step would take most of the time.
        let compared =
            objects.iter().filter(|it| it.object.resource != DEFINITIONS || it.is_operators());
        let (state, stamps) =
            State::of(compared.map(|it| &it.object), outside.as_ref(), &journal.uids, &live);
        Ok(Rest {
            state,
            stamps,
            tally: journal.tally.clone(),
            objects,
            failures,
            drift: Vec::new(),
        })
    }

    fn note_watches(&self) {
        let Some(operator) = self.operator() else { return };
        let inputs = self.controllers().into_iter().flat_map(|it| it.setup.lock().watches());
        let awaited: Vec<_> = inputs.filter_map(|it| Some(it.kind()?.to_string())).collect();
        let journal = &mut *self.journal.lock();
        journal.has_run |= operator.has_run();
        for kind in operator.cluster.watched_kinds() {
            journal.watched.insert(kind.clone(), awaited.contains(&kind));
        }
    }
}
