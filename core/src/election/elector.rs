//! One campaign for a Lease and the term that follows, as a state machine with no I/O.
//!
//! Only this replica's own clock is read: a Lease expires when it has looked the same for as long
//! as its holder promised, whatever times are written in it.

use std::time::{Duration, Instant};

use crate::{ErrorKind, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// How long the others must wait after a renewal.
    pub duration: Duration,
    /// How long we go on after the start of one. The difference allows for clocks that drift.
    pub renew_deadline: Duration,
    pub retry: Duration,
}

impl Timing {
    /// How long an answer may take. With slower ones, a term would end before it is renewed.
    pub(super) fn request_timeout(&self) -> Duration {
        self.renew_deadline / 2
    }

    /// How long a replica gets to start working on what it holds, after so many failed starts.
    pub(crate) fn start_limit(&self, failures: u32) -> Duration {
        self.stand_aside(failures) * 3
    }

    /// How long it then leaves the work to others.
    pub(crate) fn stand_aside(&self, failures: u32) -> Duration {
        (self.duration + self.retry * 2) * (1 << failures.min(4))
    }

    /// Whether a term that lasts `until` must be renewed now, as the next round may be too late.
    pub(super) fn runs_low(&self, until: Instant, now: Instant) -> bool {
        let Self { renew_deadline, retry, .. } = *self;
        let for_the_write = (renew_deadline / 4).min((renew_deadline - retry) / 2);
        until < now + (retry + for_the_write).max(renew_deadline / 2)
    }
}

/// A Lease as the server holds it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Empty once it is released.
    pub holder: String,
    pub duration: Duration,
    /// Differs after each renewal.
    pub stamp: String,
    /// All of it, with the version that a write must replace.
    pub body: String,
}

#[derive(Clone, Debug)]
pub(crate) enum LeaseRequest {
    Read,
    /// Write our name over this version, or create the Lease.
    Claim(Option<Record>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    Waiting,
    Leading {
        until: Instant,
    },
    /// The term is over for good, whatever reply comes late.
    Lost,
}

enum ElectionPhase {
    Resting { until: Instant, next: LeaseRequest },
    Asking { since: Instant, claims: bool },
}

pub(crate) struct Elector {
    identity: String,
    timing: Timing,
    phase: ElectionPhase,
    attempt: u64,
    request: Option<LeaseRequest>,
    /// The last stamp that was read, and when it may be taken for expired.
    observed: Option<(String, Instant)>,
    standing: Standing,
    /// How many claims went unanswered since it last let the Lease expire.
    unanswered_claims: u32,
    random: fastrand::Rng,
}

impl Elector {
    pub(crate) fn new(identity: String, timing: Timing, seed: u64, now: Instant) -> Self {
        Self {
            identity,
            timing,
            phase: ElectionPhase::Resting { until: now, next: LeaseRequest::Read },
            attempt: 0,
            request: None,
            observed: None,
            standing: Standing::Waiting,
            unanswered_claims: 0,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    pub(crate) fn standing(&self) -> Standing {
        self.standing
    }

    /// When [`Self::handle_timeout`] is due.
    pub(crate) fn deadline(&self) -> Instant {
        let due = match self.phase {
            ElectionPhase::Resting { until, .. } => until,
            ElectionPhase::Asking { since, .. } => since + self.timing.request_timeout(),
        };
        if let Standing::Leading { until } = self.standing { due.min(until) } else { due }
    }

    /// Each request replaces the one before.
    pub(crate) fn poll_request(&mut self) -> Option<(u64, LeaseRequest)> {
        self.request.take().map(|ask| (self.attempt, ask))
    }

    pub(crate) fn handle_timeout(&mut self, now: Instant) {
        if self.is_over(now) || now < self.deadline() {
            return;
        }
        self.unanswered_claims +=
            u32::from(matches!(self.phase, ElectionPhase::Asking { claims: true, .. }));
        let next = if let ElectionPhase::Resting { next, .. } = &self.phase {
            next.clone()
        } else {
            LeaseRequest::Read
        };
        self.ask(next, now);
    }

    /// Takes the Lease as it was read or written; `None` if there is none.
    pub(crate) fn handle(&mut self, attempt: u64, reply: Result<Option<Record>>, now: Instant) {
        let ElectionPhase::Asking { since, claims } = self.phase else { return };
        if attempt != self.attempt || self.is_over(now) {
            return;
        }
        match reply {
            Ok(written) if claims && now < since + self.timing.renew_deadline => {
                self.standing = Standing::Leading { until: since + self.timing.renew_deadline };
                self.rest(since + self.timing.retry, LeaseRequest::Claim(written));
            }
            Ok(record) if !claims => self.read(record, now),
            Err(error) if claims && error.kind() == ErrorKind::Conflict => {
                self.ask(LeaseRequest::Read, now)
            }
            _ => self.rest(now + self.timing.retry / 2, LeaseRequest::Read),
        }
    }

    fn read(&mut self, record: Option<Record>, now: Instant) {
        if let Some(Record { holder, stamp, duration, .. }) = &record {
            // Claims that land but are answered too late would hold the Lease with nobody leading.
            if *holder == self.identity
                && self.standing == Standing::Waiting
                && self.unanswered_claims >= 2
            {
                self.unanswered_claims = 0;
                return self.rest(now + self.timing.stand_aside(0), LeaseRequest::Read);
            } else if holder.is_empty() || *holder == self.identity {
                self.observed = None;
            } else if self.standing != Standing::Waiting {
                self.standing = Standing::Lost;
                return;
            } else if self.observed.as_ref().is_none_or(|(seen, _)| seen != stamp) {
                self.observed = Some((stamp.clone(), now + *duration));
            }
        }
        // A Lease that was deleted under its holder is still waited out.
        match self.observed {
            Some((_, expires)) if now < expires => {
                let pause = self.timing.retry.mul_f64(1.0 - self.random.f64() / 5.0);
                self.rest(expires.min(now + pause), LeaseRequest::Read);
            }
            _ => self.ask(LeaseRequest::Claim(record), now),
        }
    }

    fn is_over(&mut self, now: Instant) -> bool {
        if matches!(self.standing, Standing::Leading { until } if now >= until) {
            self.standing = Standing::Lost;
        }
        self.standing == Standing::Lost
    }

    fn ask(&mut self, ask: LeaseRequest, now: Instant) {
        self.attempt += 1;
        self.phase =
            ElectionPhase::Asking { since: now, claims: matches!(ask, LeaseRequest::Claim(_)) };
        self.request = Some(ask);
    }

    fn rest(&mut self, until: Instant, next: LeaseRequest) {
        self.phase = ElectionPhase::Resting { until, next };
    }
}
