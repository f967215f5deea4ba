//! What befalls an operator at rest, and what it must make of that.

use std::sync::Arc;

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
        trial.fire("Every key is reconciled once more");
        let controllers = trial.controllers();
        controllers.iter().for_each(|it| _ = it.add_everything());
        trial.settle().await?;
        // A timer or a daemon may run at any moment.
        let has_timers = controllers
            .iter()
            .map(|it| it.setup.lock())
            .any(|it| it.timers.len() + it.daemons.len() > 0);
        self.require_no_change(&trial.look().await?, has_timers)
    }

    async fn restart(&self, slow: Option<String>) -> Flow<Rest> {
        let trial = self.trial;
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
        if changes.is_empty() {
            changes = repeats(std::slice::from_ref(&self.before.tally), &after.tally);
            changes.retain(|it| how.counts(&it.path));
        }
        self.trial.report(problem(FindingKind::NotIdempotent, &changes))
    }

    async fn delete_child(&self, child: &Path) -> Flow {
        let child = &self.find(child)?.object;
        self.send(Method::DELETE, child, Value::Null, "deletes").await?;
        self.require_recovery(FindingKind::Diverged, History::Longer).await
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
        if is_down {
            trial.fire("The operator goes down");
            trial.stop_operator().await;
        }
        self.make_again(primary, None).await?;
        if is_down {
            trial.fire("The operator starts again");
            trial.start_operator(None).await?;
        }
        self.require_recovery(FindingKind::Diverged, History::Longer).await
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
        let how = Comparison { masks: &masks, ..self.comparison(History::Shorter) };
        Ok(how.differences(&expected, &masks.rename(&updated.state)))
    }

    /// The operator must get back to where it was.
    async fn require_recovery(&self, kind: FindingKind, history: History) -> Flow {
        let masks = &self.reference.masks;
        let expected = masks.rename(&self.before.state);
        let judge = |rest: &Rest| {
            let differences =
                self.comparison(history).differences(&expected, &masks.rename(&rest.state));
            let problems =
                [self.reference.new_failure(self.step, rest), problem(kind, &differences)];
            self.trial.report(problems.into_iter().flatten())
        };
        let after = self.trial.come_to_rest().await?;
        self.trial.until_right(after, judge).await.map(drop)
    }

    fn comparison(&self, history: History) -> Comparison<'_> {
        self.reference.comparison(self.step, &self.trial.plan.ignore, history)
    }

    fn find(&self, path: &Path) -> Flow<&Known> {
        let is_it = |it: &&Known| self.reference.masks.path(&identity(&it.object)) == *path;
        self.before.objects.iter().find(is_it).ok_or(Ending::Void)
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
