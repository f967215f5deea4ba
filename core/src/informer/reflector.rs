//! The list-and-watch loop, as a state machine with no I/O.
//!
//! `handle_*` takes what happened, `poll_*` gives what to do, and time is an argument. Every reply
//! names the attempt that asked for it, so one that comes late is ignored.

use std::time::{Duration, Instant};

use super::{Backoff, Page, Update};
use crate::object::{Object, is_older};
use crate::store::{Health, HealthState};
use crate::{Error, ErrorKind, Result};

/// A server that ignores the request for a streaming list goes quiet instead of refusing.
const STREAM_SILENCE: Duration = Duration::from_secs(5);
/// How long a quiet watch must stay open to count as working.
const SETTLING: Duration = Duration::from_secs(1);
/// After a watch that lived this long, the first retry is quick.
const STEADY: Duration = Duration::from_secs(5);
/// After this long without a failure, earlier ones are forgotten.
const HEALTHY: Duration = Duration::from_secs(120);
/// How long past its promised end a watch may stay open.
const GRACE: Duration = Duration::from_secs(10);
/// The least time between the starts of two watches.
const SPACING: Duration = Duration::from_millis(100);

/// Tells one request from those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attempt(u64);

/// What to ask of the source. Each request replaces the one before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SourceRequest {
    Stream,
    List(Page),
    Probe,
    Watch(String),
}

/// What to do to the cache.
#[derive(Debug)]
pub(crate) enum CacheChange {
    /// One object of a listing, which readers do not see yet.
    Stage(Object),
    /// The staged objects are the whole contents at this version.
    Commit(String),
    /// The listing failed, so the staged objects are dropped.
    Abandon,
    Put(Object),
    Delete(Object),
    /// Nothing changed up to this version.
    Advance(String),
    /// The collection does not exist.
    Missing,
}

enum ReflectorPhase {
    Resting {
        next: SourceRequest,
    },
    Listing {
        page: Page,
    },
    /// In the listing at the start of a stream.
    Streaming {
        open: Option<OpenWatch>,
    },
    Probing,
    Opening,
    Watching(OpenWatch),
}

#[derive(Clone, Copy)]
struct OpenWatch {
    since: Instant,
    ends: Option<Instant>,
    /// Whether it has delivered something new, or stayed open for a while.
    works: bool,
    /// Whether it has delivered anything. One from a future version never does.
    heard: bool,
}

pub(crate) struct Reflector {
    subject: String,
    phase: ReflectorPhase,
    attempt: Attempt,
    deadline: Option<Instant>,
    /// The cache holds the source's state at this version, unless it must be listed afresh.
    version: Option<String>,
    streams: bool,
    /// Whether a version has expired since a watch last worked.
    expired_before: bool,
    /// Whether the last watch ended in a server error, with no change heard since.
    has_broken_before: bool,
    /// Whether nothing but a 404 has failed since it was last live.
    has_missed_nothing: bool,
    timeout: Duration,
    /// Listings that time out are given up to four times as long, in case the source is just slow.
    timeout_factor: u32,
    backoff: Backoff,
    live_since: Option<Instant>,
    health: Health,
    request: Option<SourceRequest>,
    changes: Vec<CacheChange>,
}

impl Reflector {
    /// `timeout` is how long the source may stay silent when it owes an answer.
    pub(crate) fn new(subject: String, timeout: Duration, seed: u64, now: Instant) -> Self {
        Self {
            subject,
            phase: ReflectorPhase::Resting { next: SourceRequest::Stream },
            attempt: Attempt::default(),
            deadline: Some(now),
            version: None,
            streams: true,
            expired_before: false,
            has_broken_before: false,
            has_missed_nothing: false,
            timeout,
            timeout_factor: 1,
            backoff: Backoff::new(seed),
            live_since: None,
            health: Health::default(),
            request: None,
            changes: Vec::new(),
        }
    }

    pub(crate) fn health(&self) -> &Health {
        &self.health
    }

    /// The attempt whose replies are wanted. Any other can be cancelled.
    pub(crate) fn attempt(&self) -> Attempt {
        self.attempt
    }

    /// When [`Self::handle_timeout`] is due.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub(crate) fn poll_request(&mut self) -> Option<(Attempt, SourceRequest)> {
        self.request.take().map(|request| (self.attempt, request))
    }

    pub(crate) fn poll_changes(&mut self) -> Vec<CacheChange> {
        std::mem::take(&mut self.changes)
    }

    /// The source has no streams, or no probe.
    pub(crate) fn handle_unsupported(&mut self, attempt: Attempt, now: Instant) {
        match self.phase {
            _ if attempt != self.attempt => {}
            ReflectorPhase::Streaming { .. } => self.fall_back(now),
            _ => self.start(self.watch_request(), now),
        }
    }

    /// Takes one step of an answer, or `None` for its end.
    pub(crate) fn handle(&mut self, attempt: Attempt, reply: Option<Result<Update>>, now: Instant) {
        match reply {
            _ if attempt != self.attempt => {}
            None => self.ended(now),
            Some(Err(error)) => self.failed(error, now),
            Some(Ok(Update::Expired(error))) => self.expired(error, now),
            Some(Ok(Update::Missing(error))) => self.missing(error, true, now),
            Some(Ok(Update::Unlisted(error))) => self.missing(error, !self.has_missed_nothing, now),
            Some(Ok(Update::Relist))
                if matches!(self.phase, ReflectorPhase::Opening | ReflectorPhase::Watching(_)) =>
            {
                self.version = None;
                self.rest(SourceRequest::Stream, now);
            }
            Some(Ok(update)) => self.progress(update, now),
        }
    }

    pub(crate) fn handle_timeout(&mut self, now: Instant) {
        if self.deadline.is_none_or(|deadline| now < deadline) {
            return;
        }
        match &self.phase {
            ReflectorPhase::Resting { next } => self.start(next.clone(), now),
            ReflectorPhase::Watching(watch) if !watch.works => self.watching(*watch, true, now),
            ReflectorPhase::Watching(_) => {
                self.failed(Error::timeout("the connection went silent"), now)
            }
            ReflectorPhase::Streaming { .. } => self.fall_back(now),
            ReflectorPhase::Listing { .. } | ReflectorPhase::Probing | ReflectorPhase::Opening => {
                let waited = self.timeout * self.timeout_factor;
                self.timeout_factor = (self.timeout_factor * 2).min(4);
                self.failed(Error::no_answer(waited), now);
            }
        }
    }

    /// Cuts a backoff short.
    pub(crate) fn handle_retry_now(&mut self, now: Instant) {
        if matches!(self.phase, ReflectorPhase::Resting { .. }) {
            self.deadline = Some(now);
        }
    }

    fn progress(&mut self, update: Update, now: Instant) {
        let opened = |lasts: Option<Duration>| OpenWatch {
            since: now,
            ends: lasts.and_then(|lasts| now.checked_add(lasts)),
            works: false,
            heard: false,
        };
        match (&mut self.phase, update) {
            (
                ReflectorPhase::Listing { .. } | ReflectorPhase::Streaming { .. },
                Update::Put(object),
            ) => {
                self.changes.push(CacheChange::Stage(object));
                self.expect_answer(now);
            }
            (ReflectorPhase::Listing { .. }, Update::Listed { next: Some(token), .. }) => {
                self.start(SourceRequest::List(Page::Next(token)), now);
            }
            (ReflectorPhase::Listing { .. }, Update::Listed { version, .. }) => {
                self.listed(version, now);
                self.start(self.watch_request(), now);
            }
            (ReflectorPhase::Streaming { open }, Update::Opened { lasts }) => {
                *open = Some(opened(lasts))
            }
            (ReflectorPhase::Streaming { open }, Update::Listed { version, .. }) => {
                let watch = OpenWatch { since: now, ..open.unwrap_or(opened(None)) };
                self.listed(version, now);
                self.watching(watch, false, now);
            }
            (ReflectorPhase::Streaming { .. }, _) => self.fall_back(now),
            (ReflectorPhase::Probing, Update::Listed { version, .. }) => self.probed(&version, now),
            (ReflectorPhase::Opening, Update::Opened { lasts }) => {
                self.watching(opened(lasts), false, now)
            }
            (ReflectorPhase::Opening, update) => self.changed(opened(None), update, now),
            (&mut ReflectorPhase::Watching(watch), update) => self.changed(watch, update, now),
            _ => {}
        }
    }

    fn listed(&mut self, version: String, now: Instant) {
        self.changes.push(CacheChange::Commit(version.clone()));
        self.version = Some(version);
        self.timeout_factor = 1;
        self.set_live(now);
    }

    fn probed(&mut self, latest: &str, now: Instant) {
        match &self.version {
            Some(ours) if !latest.is_empty() && is_older(latest, ours) => {
                let cause = format!("the server went back from version {ours} to {latest}");
                self.expired(Error::unavailable(cause), now);
            }
            _ => self.start(self.watch_request(), now),
        }
    }

    fn changed(&mut self, watch: OpenWatch, update: Update, now: Instant) {
        let (version, change) = match update {
            Update::Put(object) => (object.resource_version().to_owned(), CacheChange::Put(object)),
            Update::Delete(object) => {
                (object.resource_version().into(), CacheChange::Delete(object))
            }
            Update::Bookmark(version) => (version.clone(), CacheChange::Advance(version)),
            _ => return,
        };
        let is_news = !matches!(change, CacheChange::Advance(_));
        if !version.is_empty() {
            self.version = Some(version);
        }
        self.changes.push(change);
        self.has_broken_before = false;
        self.watching(OpenWatch { heard: true, ..watch }, watch.works || is_news, now);
    }

    fn watching(&mut self, watch: OpenWatch, works: bool, now: Instant) {
        self.phase = ReflectorPhase::Watching(OpenWatch { works, ..watch });
        self.deadline = Some(watch.since + SETTLING);
        if works {
            self.deadline = watch.ends.map(|ends| ends + GRACE);
            self.expired_before = false;
            self.timeout_factor = 1;
            self.set_live(now);
        }
    }

    fn ended(&mut self, now: Instant) {
        match self.phase {
            ReflectorPhase::Watching(watch) if watch.works || now >= watch.since + SETTLING => {
                // A watch that ends early, or says nothing at all, may mean a restore.
                let on_time = watch.ends.is_some_and(|ends| now + SETTLING >= ends);
                let next = if on_time && watch.heard {
                    self.watch_request()
                } else {
                    SourceRequest::Probe
                };
                self.rest(next, now.max(watch.since + SPACING));
            }
            ReflectorPhase::Watching(_) | ReflectorPhase::Opening => {
                self.failed(Error::unavailable("the server ended the watch at once"), now);
            }
            _ => self.failed(Error::unavailable("the reply ended half way"), now),
        }
    }

    fn failed(&mut self, error: Error, now: Instant) {
        if let ReflectorPhase::Streaming { open } = self.phase {
            let refused = open.is_some() || error.status().is_some();
            let lists_would_fail_too = error.retry_after().is_some()
                || error.status() == Some(429)
                || matches!(error.kind(), ErrorKind::Unauthorized | ErrorKind::Forbidden);
            if refused && !lists_would_fail_too {
                tracing::debug!("no streaming list for {}: {error}", self.subject);
                return self.fall_back(now);
            }
        }
        // Resuming would meet the event that the server cannot send, for as long as it keeps that.
        if matches!(self.phase, ReflectorPhase::Watching(_)) && error.status() == Some(500) {
            self.version.take_if(|_| self.has_broken_before);
            self.has_broken_before = self.version.is_some();
        }
        let steady =
            matches!(self.phase, ReflectorPhase::Watching(watch) if now >= watch.since + STEADY);
        let least = error.retry_after().unwrap_or_default();
        self.set_trouble(HealthState::Retrying, error, now);
        let wait = if steady { self.backoff.brief() } else { self.backoff.after_failure() };
        let next = match self.phase {
            _ if self.version.is_some() => SourceRequest::Probe,
            // Paging would only expire again.
            ReflectorPhase::Listing { page: Page::Whole } => SourceRequest::List(Page::Whole),
            _ => SourceRequest::Stream,
        };
        self.abandon_listing();
        self.rest(next, now + wait.max(least));
    }

    fn expired(&mut self, error: Error, now: Instant) {
        match self.phase {
            ReflectorPhase::Listing { page: Page::Next(_) } => {
                self.abandon_listing();
                self.start(SourceRequest::List(Page::Whole), now);
            }
            ReflectorPhase::Listing { .. } => self.failed(error, now),
            ReflectorPhase::Streaming { .. } => self.fall_back(now),
            _ if self.expired_before => {
                self.version = None;
                self.failed(error, now);
            }
            _ => {
                self.version = None;
                self.expired_before = true;
                let wait = error.retry_after().unwrap_or_default();
                self.set_trouble(HealthState::Retrying, error, now);
                self.rest(SourceRequest::Stream, now + wait);
            }
        }
    }

    fn missing(&mut self, error: Error, is_empty: bool, now: Instant) {
        self.abandon_listing();
        self.changes.extend(is_empty.then_some(CacheChange::Missing));
        self.version = None;
        self.set_trouble(HealthState::Waiting, error, now);
        let wait = self.backoff.after_missing();
        self.rest(SourceRequest::Stream, now + wait);
    }

    /// Gives up on streaming lists for good. Paged ones do the same job.
    fn fall_back(&mut self, now: Instant) {
        self.streams = false;
        self.abandon_listing();
        self.start(SourceRequest::List(Page::First), now);
    }

    fn abandon_listing(&mut self) {
        if matches!(self.phase, ReflectorPhase::Listing { .. } | ReflectorPhase::Streaming { .. }) {
            self.changes.push(CacheChange::Abandon);
        }
    }

    fn watch_request(&self) -> SourceRequest {
        self.version.clone().map_or(SourceRequest::Stream, SourceRequest::Watch)
    }

    fn rest(&mut self, next: SourceRequest, until: Instant) {
        self.attempt.0 += 1;
        self.phase = ReflectorPhase::Resting { next };
        self.request = None;
        self.deadline = Some(until);
    }

    fn start(&mut self, request: SourceRequest, now: Instant) {
        self.phase = match &request {
            SourceRequest::Stream if !self.streams => {
                return self.start(SourceRequest::List(Page::First), now);
            }
            SourceRequest::Stream => ReflectorPhase::Streaming { open: None },
            SourceRequest::List(page) => ReflectorPhase::Listing { page: page.clone() },
            SourceRequest::Probe => ReflectorPhase::Probing,
            SourceRequest::Watch(_) => ReflectorPhase::Opening,
        };
        self.attempt.0 += 1;
        self.request = Some(request);
        self.expect_answer(now);
    }

    fn expect_answer(&mut self, now: Instant) {
        self.deadline = now.checked_add(match self.phase {
            ReflectorPhase::Streaming { .. } => STREAM_SILENCE.min(self.timeout),
            _ => self.timeout * self.timeout_factor,
        });
    }

    fn set_live(&mut self, now: Instant) {
        self.live_since.get_or_insert(now);
        self.has_missed_nothing = true;
        self.health = Health::new(HealthState::Live, None);
    }

    fn set_trouble(&mut self, state: HealthState, error: Error, now: Instant) {
        if self.live_since.take().is_some_and(|since| now >= since + HEALTHY) {
            self.backoff.reset();
        }
        self.has_missed_nothing &= error.status() == Some(404);
        let listing =
            matches!(self.phase, ReflectorPhase::Listing { .. } | ReflectorPhase::Streaming { .. });
        let doing = format!("cannot {} {}", if listing { "list" } else { "watch" }, self.subject);
        self.health = Health::new(state, Some(error.context(doing)));
    }
}
