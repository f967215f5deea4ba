//! Cuts what a scenario does into steps, and keeps the operator down or behind during some.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::FindingKind;
use super::faults::Fault;
use super::journal::{Action, Step};
use super::report::Problem;
use super::trial::{Ending, Flow, Trial};
use crate::fake::{Change, Interceptor, Manifests, Performed, Write};
use crate::testing::Director;
use crate::{Error, Result};

/// The scenario's side of a run: everybody but the operator.
pub(super) struct Scenario(pub Weak<Trial>);

impl Scenario {
    fn act(&self, action: Action) -> BoxFuture<'static, Result<()>> {
        let trial = self.0.upgrade();
        async move {
            let trial = trial.ok_or_else(|| Error::closed("this run of the check"))?;
            trial.guard(trial.act(&action)).await?
        }
        .boxed()
    }
}

impl Director for Scenario {
    fn settle(&self, allows_failures: bool) -> BoxFuture<'static, Result<()>> {
        self.act(Action::Settle { allows_failures })
    }

    fn advance(&self, time: Duration) -> BoxFuture<'static, Result<()>> {
        self.act(Action::Advance(time))
    }

    fn load(&self, manifests: Manifests) -> BoxFuture<'static, Result<()>> {
        self.act(Action::Load(manifests))
    }
}

impl Interceptor for Scenario {
    fn intercept<'a>(
        &'a self,
        write: Write,
        perform: BoxFuture<'a, Performed>,
    ) -> BoxFuture<'a, Result<(), u16>> {
        async move {
            let trial = self.0.upgrade().ok_or(503_u16)?;
            let stepping =
                trial.take_step(Action::Write(write.into()), perform.map(|it| it.changes));
            trial.guard(stepping).await.map(drop).map_err(|_| 503)
        }
        .boxed()
    }
}

impl Trial {
    pub(super) async fn follow(self: &Arc<Self>, script: &[Action]) -> Flow {
        for action in script {
            self.act(action).await?.map_err(|_| Ending::Void)?;
        }
        Ok(())
    }

    /// The inner error is for the scenario.
    async fn act(self: &Arc<Self>, action: &Action) -> Flow<Result<()>> {
        let mut outcome = Ok(());
        match action {
            Action::Write(write) => {
                let perform = self.server().repeat(write).map(|it| it.changes);
                self.take_step(action.clone(), perform).await?.then_some(()).ok_or(Ending::Void)?;
            }
            Action::Load(manifests) => {
                let perform = async {
                    let before = self.server().revision();
                    outcome = self.server().load(manifests.clone());
                    self.server().changes_after(before)
                };
                self.take_step(action.clone(), perform).await?;
            }
            Action::Settle { allows_failures } => {
                self.journal.lock().script.push(action.clone());
                self.wait(*allows_failures).await?;
                outcome = self.settle_users().await;
            }
            Action::Advance(time) => {
                self.journal.lock().script.push(action.clone());
                self.reopen();
                self.advance(*time).await?;
                outcome = self.settle_users().await;
            }
        }
        Ok(outcome)
    }

    /// Whether it changed anything. Only then is it a step.
    async fn take_step(
        self: &Arc<Self>,
        action: Action,
        perform: impl Future<Output = Vec<Change>>,
    ) -> Flow<bool> {
        let _turn = self.turn.lock().await;
        self.checkpoint().await?;
        let index = self.journal.lock().steps.len();
        let window = self.conditions.fault.as_ref().and_then(Fault::steps);
        if window.is_some_and(|it| it.first == index) && !self.has_fired() {
            self.open_window().await;
        }
        let writing = self.writing.lock().await;
        let changes = perform.await;
        if changes.is_empty() {
            return Ok(false);
        }
        self.note_step(action, &changes)?;
        self.check_invariant().await?;
        drop(writing);
        if window.is_some_and(|it| it.last == index) {
            self.close_window().await?;
        }
        Ok(true)
    }

    fn note_step(&self, action: Action, changes: &[Change]) -> Flow {
        let journal = &mut *self.journal.lock();
        match &action {
            Action::Write(write) => journal.note_step(&write.in_words(), &changes[..1], changes),
            _ => {
                let is_loaded = |it: &&Change| {
                    it.object.body["metadata"]["managedFields"]
                        .to_string()
                        .contains(r#""manager":"load""#)
                };
                let loaded: Vec<_> = changes.iter().filter(is_loaded).cloned().collect();
                journal.note_step(
                    "load",
                    if loaded.is_empty() { changes } else { &loaded },
                    changes,
                );
            }
        }
        journal.script.push(match action {
            Action::Write(write) => Action::Write(write.without_context(&changes[0]).into()),
            other => other,
        });
        let Some(reference) = &self.conditions.reference else { return Ok(()) };
        let expected = reference.journal().steps.get(journal.index()).map(|it| &it.effect);
        if expected == Some(&journal.step().effect) { Ok(()) } else { Err(Ending::Void) }
    }

    async fn open_window(self: &Arc<Self>) {
        match &self.conditions.fault {
            Some(Fault::Hold(_, kind)) => {
                self.fire(format!("The watch of {kind} falls behind"));
                self.hold(Some(kind.clone()));
            }
            _ => {
                self.fire("The operator goes down");
                self.stop_operator().await;
            }
        }
    }

    async fn close_window(self: &Arc<Self>) -> Flow {
        if let Some(Fault::Hold(..)) = self.conditions.fault {
            self.settle().await?;
            self.release();
            return Ok(());
        }
        self.fire("The operator starts again");
        self.start_operator(None).await
    }

    /// Lets a watch that is held back go on.
    pub(super) fn release(&self) {
        if let Some(kind) = self.operator().and_then(|it| it.caller.held()) {
            self.fire(format!("The watch of {kind} catches up"));
            self.hold(None);
        }
    }

    /// A wait after the last step is over is a step of its own, since the outside may have changed.
    fn reopen(&self) {
        let journal = &mut *self.journal.lock();
        if journal.step().is_over {
            journal.steps.push(Step::default());
        }
    }

    async fn wait(self: &Arc<Self>, allows_failures: bool) -> Flow {
        let _turn = self.turn.lock().await;
        self.reopen();
        {
            let journal = &mut *self.journal.lock();
            journal.step().is_settled = true;
            journal.step().allows_failures = allows_failures;
        }
        if !self.conditions.keeps_time {
            self.checkpoint().await?;
        } else {
            self.settle().await?;
            if !allows_failures && !self.is_in_window() && self.is_failing() {
                self.come_to_rest().await?;
            }
        }
        if allows_failures { Ok(()) } else { self.refuse_failures() }
    }

    /// With a reference, a checkpoint judges failures by that.
    fn refuse_failures(&self) -> Flow {
        let failures = self.failures().into_iter().filter(|it| !it.is_permanent);
        self.report(
            failures
                .filter(|_| self.conditions.reference.is_none())
                .map(|it| Problem::of_failure(&it)),
        )
    }

    /// Ends the run, now that the scenario has.
    pub(super) async fn finish(self: &Arc<Self>, scenario: Result<(), String>) -> Flow {
        let _turn = self.turn.lock().await;
        let is_cut_short = self.is_in_window();
        let Err(raised) = scenario else {
            self.checkpoint().await?;
            let steps = self.journal.lock().steps.len();
            if is_cut_short
                || self.conditions.reference.iter().any(|it| it.journal().steps.len() != steps)
            {
                return Err(Ending::Void);
            }
            if !self.journal.lock().step().allows_failures {
                self.refuse_failures()?;
            }
            return Err(Ending::Passed);
        };
        let problem = Problem::new(FindingKind::Scenario, format!("the scenario raised {raised}"));
        if self.conditions.reference.is_none() {
            return Err(Ending::Found(problem));
        }
        // A fault shifts timers, and a scenario may count on the operator to be there.
        if is_cut_short || self.conditions.keeps_time || !self.has_fired() {
            return Err(Ending::Void);
        }
        let had_waited = self.journal.lock().step().is_over;
        self.checkpoint().await?;
        self.report(had_waited.then_some(problem))?;
        Err(Ending::Void)
    }
}
