//! Conditions, by the API's conventions, and the one that a controller keeps by itself.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/api/meta/conditions.go>

use std::time::Duration;

use serde_json::json;

use super::failures::Failure;
use super::status::StatusInput;
use super::{Context, kstatus};
use crate::client::{Kind, RequestOptions};
use crate::object::Object;
use crate::queue::Outcome;
use crate::{Error, Result};

/// The limits of `metav1.Condition`.
const MAX_REASON: usize = 1024;
const MAX_MESSAGE: usize = 32768;
/// How often a child that no watch shows is looked at, until it is ready.
const UNWATCHED_POLL: Duration = Duration::from_secs(10);

/// One of an object's conditions.
#[derive(Clone, Debug)]
pub struct Condition {
    name: String,
    status: Option<bool>,
    reason: Option<String>,
    message: String,
}

impl Condition {
    /// Of this type. With no status, it is `Unknown`.
    pub fn new(name: impl Into<String>, status: impl Into<Option<bool>>) -> Self {
        Self { name: name.into(), status: status.into(), reason: None, message: String::new() }
    }

    /// One word in camel case. By default, the type, `Not` and the type, or `Unknown`.
    #[must_use]
    pub fn reason(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    /// Words for a person.
    #[must_use]
    pub fn message(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }
}

pub(super) fn is_reason(text: &str) -> bool {
    text.len() <= MAX_REASON
        && text.starts_with(|it: char| it.is_ascii_alphabetic())
        && !text.ends_with([',', ':'])
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_,:".contains(&it))
}

/// A type has the form of a label's key.
pub(crate) fn check_type(name: &str) -> Result<()> {
    let refusal =
        |_| Error::invalid(format!("{name:?} is not a type of condition, like \"Ready\""));
    crate::selector::Selector::from_labels([(name, "")]).map(drop).map_err(refusal)
}

/// What a reconcile has seen that bears on the `ready` condition.
#[derive(Default)]
pub(super) struct Readiness {
    /// Each applied child that is not ready, with why, and whether its changes wake the key.
    waiting: Vec<(String, String, bool)>,
    /// Whether the handler has set that condition itself.
    is_set: bool,
}

impl Context {
    pub(super) async fn set_condition(&self, condition: Condition) -> Result<Object> {
        let Condition { name, status, reason, mut message } = condition;
        check_type(&name)?;
        let word = name.rsplit('/').next().unwrap_or_default().replace(['-', '.'], "_");
        let (status, default) = match status {
            Some(true) => ("True", word),
            Some(false) => ("False", format!("Not{word}")),
            None => ("Unknown", "Unknown".into()),
        };
        let reason = reason.filter(|it| !it.is_empty()).unwrap_or(default);
        if !is_reason(&reason) {
            return Err(Error::invalid(format!(
                "cannot set the condition {name}: {reason:?} is not a reason like \"CannotConnect\""
            ))
            .advice("put the words in its message"));
        }
        message.truncate(message.floor_char_boundary(MAX_MESSAGE));
        self.0.readiness.lock().is_set |= self.0.state.ready.as_ref() == Some(&name);
        let mut entry =
            json!({ "type": name, "status": status, "reason": reason, "message": message });
        if let Some(generation) = *self.0.observed_generation.lock() {
            entry["observedGeneration"] = generation.into();
        }
        let status = json!({ "conditions": [entry] }).to_string();
        self.write_status(&status, StatusInput::Condition, RequestOptions::default()).await
    }

    /// Takes a child as it is after an apply.
    pub(super) fn note_readiness(&self, kind: &Kind, child: &Object) {
        if self.0.state.ready.is_none() {
            return;
        }
        let name = format!("{} {}", kind.name, child.key());
        let waiting = &mut self.0.readiness.lock().waiting;
        waiting.retain(|(known, ..)| *known != name);
        if let Err(why) = kstatus::check(kind, child) {
            let is_watched = self.0.watches.iter().enumerate().skip(1).any(|(at, it)| {
                it.holds_kind(kind)
                    && it.selects(child) == Some(true)
                    && self.is_woken_by(at, child)
            });
            waiting.push((name, why, is_watched));
        }
    }

    /// Sets the `ready` condition after a reconcile, and says how that changes its outcome.
    pub(super) async fn keep_ready(&self, failure: Option<&Failure>, outcome: Outcome) -> Outcome {
        let Some(name) = &self.0.state.ready else { return outcome };
        let Readiness { mut waiting, is_set } = std::mem::take(&mut *self.0.readiness.lock());
        // Applies end in any order, and a new message would wake the key.
        waiting.sort();
        let must_poll = waiting.iter().any(|(.., is_watched)| !is_watched);
        let polling = match outcome {
            Outcome::Done if must_poll => Outcome::Again(UNWATCHED_POLL),
            Outcome::Again(after) if must_poll => Outcome::Again(after.min(UNWATCHED_POLL)),
            _ => outcome,
        };
        let condition = match failure {
            Some(failure) => {
                let (reason, message) = failure.public_text(self);
                Condition::new(name, false).reason(reason).message(message)
            }
            None if self.0.primary.is_terminating() => return outcome,
            None if is_set => return polling,
            None if waiting.is_empty() => Condition::new(name, true).reason("Reconciled"),
            None => {
                let lines = waiting.iter().map(|(child, why, _)| format!("{child}: {why}"));
                let message = lines.collect::<Vec<_>>().join("; ");
                Condition::new(name, false).reason("ChildNotReady").message(message)
            }
        };
        match self.condition(condition).await {
            Err(_) if self.has_lost_primary() || !self.0.fence.is_open() => outcome,
            Err(error) => {
                let warning = format!("cannot set its condition {name}: {error}");
                tracing::warn!("{self} {warning}");
                self.0.state.last_failures.note_turn(self, &warning);
                if matches!(outcome, Outcome::FailedFor(_)) { outcome } else { Outcome::Failed }
            }
            Ok(_) => polling,
        }
    }
}
