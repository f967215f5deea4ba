//! What befalls an operator at rest, and what it must make of that.

use std::sync::Arc;
use std::time::Duration;

use http::Method;
use serde_json::{Value, json};

use super::FindingKind;
use super::differences::{Comparison, Difference, History, problem};
use super::edits::edited;
use super::faults::{Disturbance, can_be_made_again};
use super::journal::{Known, Rest};
use super::masks::Masks;
use super::reference::{Reference, repeats};
use super::report::Problem;
use super::spec_changes::SpecChange;
use super::state::{Path, identity};
use super::trial::{Ending, Flow, Trial};
use crate::fake::StoredObject;

/// What the server and the operator add to a new object's metadata is left out of a copy.
const USERS_METADATA: [&str; 6] =
    ["name", "generateName", "namespace", "labels", "annotations", "finalizers"];

/// A run that has come to rest as the reference did.
struct AtRest<'a> {
    trial: &'a Arc<Trial>,
    reference: &'a Reference,
    step: usize,
    before: Rest,
}

impl Trial {
    /// Only a restart lets the run go on, since what it made the operator forget may show later.
    pub(super) async fn disturb(
        self: &Arc<Self>,
        step: usize,
        what: &Disturbance,
        before: Rest,
    ) -> Flow<Rest> {
        let reference = self.conditions.reference.as_deref().ok_or(Ending::Void)?;
        let at_rest = AtRest { trial: self, reference, step, before };
        match what {
            Disturbance::Restart(slow) => return at_rest.restart(slow.clone()).await,
            Disturbance::Reconcile => at_rest.reconcile().await,
            Disturbance::DeleteChild(child) => at_rest.delete_child(child).await,
            Disturbance::EditChild(child, pointer) => at_rest.edit_child(child, pointer).await,
            Disturbance::Recreate { primary, is_down } => at_rest.recreate(primary, *is_down).await,
            Disturbance::ChangeSpec(primary, change) => at_rest.change_spec(primary, change).await,
        }?;
        Err(Ending::Passed)
    }
}

impl AtRest<'_> {
    async fn reconcile(&self) -> Flow {
        let trial = self.trial;
        self.let_stamps_age().await;
        trial.fire("Every key is reconciled once more");
        trial.controllers().iter().for_each(|it| _ = it.add_everything());
        trial.settle().await?;
        // A timer or a daemon may run at any moment, and a handler may count its failures.
        self.require_no_change(&trial.look().await?, self.has_timers() || trial.is_failing())
    }

    async fn restart(&self, slow: Option<String>) -> Flow<Rest> {
        let trial = self.trial;
        self.let_stamps_age().await;
        trial.fire("The operator restarts");
        trial.stop_operator().await;
        trial.start_operator(slow).await?;
        trial.settle().await?;
        trial.release();
        let after = trial.come_to_rest().await?;
        trial
            .until_right(after, |it| {
                trial.judge(self.step, it).and_then(|()| self.require_no_change(it, true))
            })
            .await
    }

    fn has_timers(&self) -> bool {
        let controllers = self.trial.controllers();
        controllers
            .iter()
            .map(|it| it.setup.lock())
            .any(|it| it.timers.len() + it.daemons.len() > 0)
    }

    /// A time in whole seconds that is written anew shows only after the next second.
    async fn let_stamps_age(&self) {
        let is_operators = |path: &Path| {
            self.before
                .objects
                .iter()
                .any(|it| it.is_operators() && path.starts_with(&identity(&it.object)))
        };
        if self.before.stamps.0.keys().any(is_operators) {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// Within one run, not even what is made up anew in each run may change.
    fn require_no_change(&self, after: &Rest, may_drift: bool) -> Flow {
        let mut masks = Masks::default();
        masks.exclude(self.before.drift.iter().chain(&after.drift).filter(|_| may_drift));
        let how = Comparison {
            masks: &masks,
            ignore: &self.trial.plan.ignore,
            exempt: &[],
            history: History::Same,
        };
        let mut changes = how.differences(&self.before.state, &after.state);
        // A timer may rightly stamp each of its calls.
        if changes.is_empty() && !self.has_timers() {
            changes = how.differences(&self.before.stamps, &after.stamps);
        }
        if changes.is_empty() {
            changes = repeats(std::slice::from_ref(&self.before.tally), &after.tally);
            changes.retain(|it| how.counts(&it.path));
        }
        self.trial.report(problem(FindingKind::NotIdempotent, &changes))
    }

    async fn delete_child(&self, child: &Path) -> Flow {
        self.require_renewal(|| async {
            let now = self.trial.look().await?;
            self.send(Method::DELETE, &self.find_in(&now, child)?.object, Value::Null, "deletes")
                .await
        })
        .await
    }

    async fn edit_child(&self, child: &Path, pointer: &str) -> Flow {
        let child = &self.find(child)?.object;
        let value = child.body.pointer(pointer).and_then(edited).ok_or(Ending::Void)?;
        let patch = json!([{ "op": "replace", "path": pointer, "value": value }]);
        self.send(Method::PATCH, child, patch, &format!("edits {pointer} of")).await?;
        self.require_recovery(FindingKind::Diverged, History::Longer).await
    }

    async fn recreate(&self, primary: &Path, is_down: bool) -> Flow {
        let trial = self.trial;
        let primary = self.find(primary)?;
        self.require_renewal(|| async {
            if is_down {
                trial.fire("The operator goes down");
                trial.stop_operator().await;
            }
            self.make_again(primary, None).await?;
            if is_down {
                trial.fire("The operator starts again");
                trial.start_operator(None).await?;
            }
            Ok(())
        })
        .await
    }

    async fn make_again(&self, primary: &Known, spec: Option<&Value>) -> Flow {
        let mut body = Value::clone(&primary.origin.as_ref().ok_or(Ending::Void)?.first);
        body["metadata"]
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.retain(|name, _| USERS_METADATA.contains(&&**name)));
        spec.into_iter().for_each(|it| body["spec"] = it.clone());
        self.send(Method::DELETE, &primary.object, Value::Null, "deletes").await?;
        self.trial.come_to_rest().await?;
        // It is refused if the clean-up waits for something that the scenario does later.
        self.send(Method::POST, &primary.object, body, "creates").await
    }

    async fn change_spec(&self, primary: &Path, change: &SpecChange) -> Flow {
        let primary = self.find(primary)?;
        let patch = |spec: &Value| json!([{ "op": "replace", "path": "/spec", "value": spec }]);
        self.send(
            Method::PATCH,
            &primary.object,
            patch(&change.spec),
            &format!("makes {} in", change.name),
        )
        .await?;
        let changed = self.trial.come_to_rest().await?;
        let crashes = changed.failures.iter().filter(|it| !it.is_deliberate);
        self.trial.report(crashes.map(Problem::of_failure))?;
        let story = self.trial.journal.lock().story.clone();
        // A rule may forbid the way back.
        let back = self.send(
            Method::PATCH,
            &primary.object,
            patch(&primary.object.body["spec"]),
            "puts back the spec of",
        );
        if back.await.is_ok() {
            self.require_recovery(FindingKind::PathDependent, History::Same).await?;
        }
        if changed.failures.is_empty() && can_be_made_again(&self.before, primary) {
            let differences = self.unlike_new(primary, change, &changed).await?;
            self.trial.journal.lock().story = story;
            let explained = |it: Problem| Problem {
                message: format!("unlike a new object with that spec, {}", it.message),
                ..it
            };
            self.trial.report(problem(FindingKind::PathDependent, &differences).map(explained))?;
        }
        Ok(())
    }

    /// An update must lead to what a creation with that spec does.
    async fn unlike_new(
        &self,
        primary: &Known,
        change: &SpecChange,
        updated: &Rest,
    ) -> Flow<Vec<Difference>> {
        // Twice, as the new spec may lead to made-up values that the reference never had.
        let mut fresh = Vec::new();
        for _ in 0..2 {
            self.make_again(primary, Some(&change.spec)).await.map_err(|it| match it {
                Ending::Void => Ending::Passed,
                other => other,
            })?;
            fresh.push(self.trial.come_to_rest().await?);
        }
        let sample: Vec<_> = fresh.iter().map(|it| &it.state).collect();
        let mut masks = self.reference.masks.clone();
        masks.learn_keys(std::slice::from_ref(&sample));
        masks.exclude(fresh.iter().flat_map(|it| &it.drift));
        let (expected, _) = masks.learn_values(&sample);
        let how = Comparison { masks: &masks, ..self.comparison(History::Absent) };
        Ok(how.differences(&expected, &masks.rename(&updated.state)))
    }

    /// As [`Self::require_recovery`], after something was made anew. That may rightly get a new number,
    /// which shows when it is made a second time.
    async fn require_renewal<Renewed>(&self, renew: impl Fn() -> Renewed) -> Flow
    where
        Renewed: Future<Output = Flow>,
    {
        renew().await?;
        let found = match self.require_recovery(FindingKind::Diverged, History::Longer).await {
            Err(Ending::Found(it)) if it.kind == FindingKind::Diverged => Ending::Found(it),
            other => return other,
        };
        let first = self.trial.look().await?;
        let story = self.trial.journal.lock().story.clone();
        let is_renewed = renew().await.is_ok();
        let second = self.trial.come_to_rest().await;
        self.trial.journal.lock().story = story;
        let (true, Ok(second)) = (is_renewed, second) else { return Err(found) };
        let masks = self.reference.masks.with_differences_of(&vec![&first.state, &second.state]);
        self.judge_recovery(&first, &masks, FindingKind::Diverged, History::Longer)
    }

    /// The operator must get back to where it was.
    async fn require_recovery(&self, kind: FindingKind, history: History) -> Flow {
        let after = self.trial.come_to_rest().await?;
        let judge = |rest: &Rest| self.judge_recovery(rest, &self.reference.masks, kind, history);
        self.trial.until_right(after, judge).await.map(drop)
    }

    fn judge_recovery(
        &self,
        rest: &Rest,
        masks: &Masks,
        kind: FindingKind,
        history: History,
    ) -> Flow {
        let how = Comparison { masks, ..self.comparison(history) };
        let mut differences =
            how.differences(&masks.rename(&self.before.state), &masks.rename(&rest.state));
        if differences.is_empty() {
            let state = self.reference.masks.rename(&rest.state);
            differences = how.broken_copies(self.reference.copies(self.step), &state);
        }
        let problems = [self.reference.new_failure(self.step, rest), problem(kind, &differences)];
        self.trial.report(problems.into_iter().flatten())
    }

    fn comparison(&self, history: History) -> Comparison<'_> {
        self.reference.comparison(self.step, &self.trial.plan.ignore, history)
    }

    fn find(&self, path: &Path) -> Flow<&Known> {
        self.find_in(&self.before, path)
    }

    fn find_in<'a>(&self, rest: &'a Rest, path: &Path) -> Flow<&'a Known> {
        let is_it = |it: &&Known| self.reference.masks.path(&identity(&it.object)) == *path;
        rest.objects.iter().find(is_it).ok_or(Ending::Void)
    }

    /// The run is void if the server refuses, or nothing changes.
    async fn send(&self, method: Method, object: &StoredObject, body: Value, verb: &str) -> Flow {
        let changes = self.trial.server().send(method, object, &body).await.changes;
        let own = changes.get(..1).ok_or(Ending::Void)?;
        self.trial.journal.lock().note_users(own, &changes);
        self.trial.fire(format!("Somebody {verb} {} {}", object.resource, object.key));
        Ok(())
    }
}
