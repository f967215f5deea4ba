//! What a turn does with its primary: store finalizers, reconcile, or clean up. It has no I/O.
//!
//! Each step is one conditional write or one call, so a crash at any point only repeats a step.

use std::time::{Duration, Instant};

use super::claims::{Claims, CleanUp, label_of};
use super::finalizers;
use crate::object::Object;
use crate::queue::Outcome;
use crate::{ErrorKind, Result};

/// A conflict is usual once or twice. From this attempt on, something refuses the write.
const SUSPECT_ATTEMPT: u32 = 3;

#[derive(Debug, PartialEq)]
pub(crate) enum Step<'a> {
    /// Store these finalizers, and the claims of those.
    Store {
        finalizers: Vec<&'a str>,
        claims: Vec<&'a str>,
    },
    Reconcile,
    /// Call this finalizer's handler, and remove it if that is done.
    CleanUp(&'a str),
    End(Outcome),
}

/// How a turn goes on after a write of our own.
#[derive(Debug, PartialEq)]
pub(crate) struct Conclusion {
    /// `None` if it goes on to reconcile.
    pub outcome: Option<Outcome>,
    pub warning: Option<String>,
}

/// `ours` are the controller's finalizers, in the order in which they run.
pub(crate) fn next_step<'a>(
    (primary, is_selected): (&Object, bool),
    ours: impl Iterator<Item = &'a str> + Clone,
    claims: &Claims,
    now: Instant,
) -> Step<'a> {
    let stored = ours.clone().next().map(|_| finalizers::of(primary)).unwrap_or_default();
    let is_stored = |name: &&str| stored.iter().any(|it| it == name);
    if primary.is_terminating() {
        // One at a time, so that each handler sees what the one before wrote.
        let step = |name| match claims.clean_up(primary, name, is_selected, now) {
            CleanUp::Now => Some(Step::CleanUp(name)),
            CleanUp::After(grace) => Some(Step::End(Outcome::Again(grace))),
            CleanUp::Never => None,
        };
        return ours.filter(is_stored).find_map(step).unwrap_or(Step::End(Outcome::Done));
    }
    let finalizers: Vec<_> = ours.clone().filter(|it| !is_stored(it)).collect();
    let claims: Vec<_> = ours.filter(|name| claims.is_due(primary, name)).collect();
    match is_selected {
        false => Step::End(Outcome::Done),
        true if finalizers.is_empty() && claims.is_empty() => Step::Reconcile,
        true => Step::Store { finalizers, claims },
    }
}

pub(crate) fn after_storing(
    (finalizers, claims): (&[&str], &[&str]),
    reply: &Result<Object>,
    attempt: u32,
) -> Conclusion {
    let stored = match reply {
        Ok(stored) => stored,
        Err(error) if error.is_absence() => return Conclusion::of(Outcome::Done),
        Err(error) if error.kind() == ErrorKind::Conflict && attempt < SUSPECT_ATTEMPT => {
            return Conclusion::of(Outcome::Failed);
        }
        Err(error) => return Conclusion::failure(format!("cannot store its finalizers: {error}")),
    };
    let kept = finalizers::of(stored);
    if let Some(name) = finalizers.iter().find(|name| !kept.iter().any(|it| it == *name)) {
        return Conclusion::failure(format!(
            "cannot store the finalizer {name}: a webhook or an admission policy removes it"
        ));
    }
    let lost = claims.iter().map(|name| label_of(name)).find(|it| stored.label(it).is_none());
    match lost.filter(|_| finalizers.is_empty()) {
        Some(label) => Conclusion {
            outcome: None,
            warning: Some(format!(
                "cannot store the label {label}, as a webhook or an admission policy removes it"
            )),
        },
        // The handler's first call is its first attempt, whatever failed before.
        None if attempt > 1 => Conclusion::of(Outcome::Again(Duration::ZERO)),
        None => Conclusion::of(Outcome::Unrun),
    }
}

/// `reply` is `None` if the object is gone.
pub(crate) fn after_removing(name: &str, reply: &Result<Option<Object>>) -> Conclusion {
    match reply {
        Err(error) => Conclusion::failure(format!("cannot remove the finalizer {name}: {error}")),
        Ok(Some(stored)) if finalizers::of(stored).iter().any(|it| it == name) => {
            Conclusion::failure(format!(
                "cannot remove the finalizer {name}: a webhook or an admission policy keeps it"
            ))
        }
        Ok(_) => Conclusion::of(Outcome::Again(Duration::ZERO)),
    }
}

impl Conclusion {
    fn of(outcome: Outcome) -> Self {
        Self { outcome: Some(outcome), warning: None }
    }

    fn failure(warning: String) -> Self {
        Self { outcome: Some(Outcome::Failed), warning: Some(warning) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Error;

    fn object(finalizers: &[&str], is_terminating: bool) -> Object {
        let time = is_terminating.then_some("2026-01-01T00:00:00Z");
        let metadata = json!({ "name": "a", "finalizers": finalizers, "deletionTimestamp": time });
        Object::from_json(json!({ "metadata": metadata }).to_string()).unwrap()
    }

    #[test]
    fn finalizers_are_stored_first_and_run_one_at_a_time() {
        let step = |stored: &[&str], is_terminating| {
            let primary = object(stored, is_terminating);
            next_step((&primary, true), ["a", "b"].into_iter(), &Claims::default(), Instant::now())
        };
        assert_eq!(step(&["x", "b"], false), Step::Store { finalizers: vec!["a"], claims: vec![] });
        assert_eq!(step(&["b", "a"], false), Step::Reconcile);
        assert_eq!(step(&["b", "a"], true), Step::CleanUp("a"));
        assert_eq!(step(&["x"], true), Step::End(Outcome::Done));
    }

    #[test]
    fn a_finalizer_that_does_not_stick_or_go_is_a_failure_with_a_warning() {
        let conflict = || Err(Error::new(ErrorKind::Conflict, "no"));
        let stored = |reply, attempt| after_storing((&["a"], &[]), &reply, attempt);
        assert_eq!(stored(Ok(object(&["a"], false)), 1), Conclusion::of(Outcome::Unrun));
        assert_eq!(stored(conflict(), 1), Conclusion::of(Outcome::Failed));
        let kept = after_removing("a", &Ok(Some(object(&["a"], true))));
        for sequel in [stored(conflict(), 3), stored(Ok(object(&[], false)), 1), kept] {
            assert!(sequel.outcome == Some(Outcome::Failed) && sequel.warning.is_some());
        }
    }

    #[test]
    fn a_claim_that_does_not_stick_holds_up_no_reconcile() {
        let sequel = after_storing((&[], &["a"]), &Ok(object(&["a"], false)), 1);
        assert!(sequel.outcome.is_none() && sequel.warning.is_some());
    }
}
