//! Logs when a watch falls behind, and when it recovers.

use std::time::Instant;

use crate::Error;
use crate::store::{Health, HealthState};

/// Writes one line at each end of an outage, however many attempts lie between.
pub(crate) struct Reporter {
    subject: String,
    outage: Option<(Instant, HealthState, Error)>,
}

impl Reporter {
    pub(crate) fn new(subject: String) -> Self {
        Self { subject, outage: None }
    }

    pub(crate) fn observe(&mut self, health: &Health) {
        let subject = &self.subject;
        let Some(error) = &health.error else {
            if let Some((since, _, cause)) = self.outage.take() {
                let seconds = since.elapsed().as_secs_f64();
                tracing::info!(
                    "the watch of {subject} recovered after {seconds:.1} s from: {cause}"
                );
            }
            return;
        };
        match &mut self.outage {
            Some((_, state, cause)) if *state >= health.state && !is_new_refusal(error, cause) => {
                if cause != error {
                    tracing::debug!("the watch of {subject} is still not current: {error}");
                    *cause = error.clone();
                }
                return;
            }
            _ if health.state == HealthState::Waiting => {
                tracing::info!("the watch of {subject} is waiting for its kind: {error}");
            }
            _ => tracing::warn!("the watch of {subject} is not current: {error}"),
        }
        let since = self.outage.as_ref().map_or_else(Instant::now, |(since, ..)| *since);
        self.outage = Some((since, health.state, error.clone()));
    }
}

/// An outage that turns into a refusal needs someone to act, so it gets a line of its own.
fn is_new_refusal(error: &Error, before: &Error) -> bool {
    !error.retryable() && error.kind() != before.kind()
}
