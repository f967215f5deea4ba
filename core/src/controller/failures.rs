//! How a handler fails, and what of that shows on its object.
//!
//! Only the text of a [`Retry`] or a [`Permanent`] is written to a cluster. Any other error may
//! quote a Secret, so it goes no further than the log.

use std::fmt;
use std::time::Duration;

use super::conditions::is_reason;
use super::correlator::EventRecord;
use super::{Context, EventLevel};
use crate::ErrorKind;
use crate::queue::Outcome;
use crate::runtime::LONGEST;

/// An Event is not worth holding a worker for longer.
const EVENT_WITHIN: Duration = Duration::from_secs(5);
/// How long a refusal to record Events is believed.
const REFUSAL_LASTS: Duration = Duration::from_secs(600);

/// A failure that is expected to pass. Its message is logged in one line, and shows on the object.
#[derive(Clone, Debug)]
pub struct Retry {
    message: String,
    after: Option<Duration>,
}

impl Retry {
    /// It is tried again with the controller's backoff.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), after: None }
    }

    /// It is tried again after this long, or sooner if something changes.
    #[must_use]
    pub fn after(self, after: Duration) -> Self {
        Self { after: Some(after.min(LONGEST)), ..self }
    }
}

/// A failure that is not tried again until something changes. It is logged in one line, and shows
/// on the object.
#[derive(Clone, Debug)]
pub struct Permanent {
    reason: String,
    message: String,
}

impl Permanent {
    /// `reason` is one word in camel case, such as `InvalidSpec`.
    pub fn new(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self { reason: reason.into(), message: message.into() }
    }
}

impl fmt::Display for Retry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Display for Permanent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.message.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.reason, self.message)
    }
}

impl std::error::Error for Retry {}
impl std::error::Error for Permanent {}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// Any other error, which has been logged unless the handler only stopped as it should.
    Raised(String),
    Retry(Retry),
    Permanent(Permanent),
    /// The handler was not called, since the object does not fit its model.
    Misfit,
    TimedOut,
    /// They could not be stored or removed, which has been logged.
    Finalizers,
}

impl Failure {
    pub(super) fn outcome(&self) -> Outcome {
        match self {
            Self::Retry(Retry { after: Some(after), .. }) => Outcome::FailedFor(*after),
            Self::Permanent(_) | Self::Misfit => Outcome::GaveUp,
            _ => Outcome::Failed,
        }
    }

    /// A reason and a message that anyone who can read the object may see.
    pub(super) fn public_text(&self, context: &Context) -> (String, String) {
        let handler = context.0.handler;
        match self {
            Self::Retry(it) => ("Retrying".into(), it.message.clone()),
            Self::Permanent(it) if is_reason(&it.reason) => (it.reason.clone(), it.message.clone()),
            Self::Permanent(it) => ("Failed".into(), it.to_string()),
            Self::Misfit => {
                ("InvalidObject".into(), "it does not fit the operator's model; see its log".into())
            }
            Self::Finalizers => (
                "FinalizerFailed".into(),
                "the operator cannot change its finalizers; see its log".into(),
            ),
            Self::TimedOut => {
                (format!("{handler:?}TimedOut"), format!("the {handler} ran out of time"))
            }
            Self::Raised(_) => (
                format!("{handler:?}Failed"),
                format!("the {handler} failed; see the operator's log"),
            ),
        }
    }
}

impl Context {
    /// Logs what the handler's language has not, and records a Warning Event.
    pub(super) async fn report(&self, failure: &Failure) {
        let line = |text: String| text.replace(char::is_control, " ");
        match failure {
            Failure::Retry(it) => {
                let when = it.after.map(|after| format!(" in {after:?}")).unwrap_or_default();
                tracing::warn!("{self} will be tried again{when}: {}", line(it.to_string()));
            }
            Failure::Permanent(it) => {
                tracing::error!(
                    "{self} gives up until something changes: {}",
                    line(it.to_string())
                );
            }
            _ => {}
        }
        let state = &self.0.state;
        let runtime = &state.queue.runtime;
        let namespace = self.0.primary.namespace().unwrap_or_default();
        let refused_until = state.event_refusals.lock().get(namespace).copied();
        if self.0.kind.is_none() || refused_until.is_some_and(|until| runtime.now() < until) {
            return;
        }
        let (reason, message) = failure.public_text(self);
        let record = self.record(EventRecord { level: EventLevel::Warning, reason, message });
        if let Some(Err(error)) =
            runtime.within(Some(EVENT_WITHIN), self.0.fence.guard(record)).await
        {
            tracing::debug!("{self} recorded no event of its failure: {error}");
            if error.kind() == ErrorKind::Forbidden {
                let mut refusals = state.event_refusals.lock();
                refusals.retain(|_, until| runtime.now() < *until);
                refusals.insert(namespace.to_owned(), runtime.now() + REFUSAL_LASTS);
            }
        }
    }
}
