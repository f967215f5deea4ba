//! One reflector, and the unreliable network between it and the server.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::server::Server;
use crate::informer::{Attempt, Page, Reflector, SourceRequest, Update};
use crate::selector::Query;
use crate::simulation::one_in;
use crate::{Error, ErrorKind, Result};

const PAGE: usize = 2;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const WATCH_LASTS: Duration = Duration::from_secs(40);

type Reply = Option<Result<Update>>;

/// What the world is like at one moment.
#[derive(Clone, Copy)]
pub(super) struct Weather {
    pub now: Instant,
    pub faulty: bool,
    pub server_is_down: bool,
    pub streams: bool,
}

pub(super) struct Link {
    pub reflector: Reflector,
    query: Query,
    answer: Option<Answer>,
    /// The attempt before this one, whose replies may still turn up.
    abandoned: Option<Attempt>,
}

struct Answer {
    attempt: Attempt,
    replies: VecDeque<Reply>,
    /// For a watch: the last revision sent, and when the server ends it.
    following: Option<(usize, Instant)>,
}

impl Link {
    pub(super) fn new(query: Query, seed: u64, now: Instant) -> Self {
        let reflector = Reflector::new("things".into(), REQUEST_TIMEOUT, seed, now);
        Self { reflector, query, answer: None, abandoned: None }
    }

    /// Ends the open request as a dying server does: with a reset, or with nothing at all.
    pub(super) fn cut(&mut self, random: &mut Rng) {
        if let Some(answer) = &mut self.answer {
            answer.following = None;
            answer.replies = random.bool().then(|| Some(Err(reset()))).into_iter().collect();
        }
    }

    pub(super) fn step(&mut self, server: &Server, weather: Weather, random: &mut Rng) {
        let now = weather.now;
        self.reflector.handle_timeout(now);
        if let Some((attempt, request)) = self.reflector.poll_request() {
            let answer = self.answer_to(attempt, request, server, weather, random);
            self.abandoned = self.answer.replace(answer).map(|old| old.attempt);
        }
        if let Some(late) = self.abandoned.filter(|_| weather.faulty && one_in(random, 10)) {
            let listed = Update::Listed { version: "1".into(), next: None };
            self.reflector.handle(late, Some(Ok(listed)), now);
        }
        let Some(answer) = &mut self.answer else { return };
        answer.follow(server, &self.query, now, random);
        if weather.faulty && one_in(random, 25) {
            answer.break_off(random);
        }
        let slow = weather.faulty && one_in(random, 3);
        let count = if slow { random.usize(..=answer.replies.len()) } else { answer.replies.len() };
        for reply in answer.replies.drain(..count) {
            self.reflector.handle(answer.attempt, reply, now);
        }
    }

    fn answer_to(
        &self,
        attempt: Attempt,
        request: SourceRequest,
        server: &Server,
        weather: Weather,
        random: &mut Rng,
    ) -> Answer {
        let latest = server.revision();
        let listed = |at: usize, next| Update::Listed { version: at.to_string(), next };
        let page = |at: usize, skip: usize, limit: usize| {
            let objects = server.list(&self.query, at);
            let next = (objects.len() - skip > limit).then(|| format!("{at} {}", skip + limit));
            let puts = objects.into_iter().skip(skip).take(limit).map(Update::Put);
            puts.chain([listed(at, next)]).collect::<Vec<_>>()
        };
        let opened = || vec![Update::Opened { lasts: Some(WATCH_LASTS) }];
        let (updates, from) = match request {
            _ if weather.server_is_down => (Err(reset()), None),
            _ if weather.faulty && one_in(random, 8) => (Err(refusal(random)), None),
            SourceRequest::Stream if !weather.streams => {
                (Err(status(ErrorKind::Invalid, 422)), None)
            }
            SourceRequest::Stream => {
                (Ok([opened(), page(latest, 0, usize::MAX)].concat()), Some(latest))
            }
            SourceRequest::List(Page::First) => (Ok(page(latest, 0, PAGE)), None),
            SourceRequest::List(Page::Whole) => (Ok(page(latest, 0, usize::MAX)), None),
            SourceRequest::List(Page::Next(token)) => {
                let (at, skip) = token.split_once(' ').unwrap();
                let at = at.parse().unwrap();
                let skip = skip.parse().unwrap();
                let kept = (server.horizon..=latest).contains(&at);
                (Ok(if kept { page(at, skip, PAGE) } else { vec![gone()] }), None)
            }
            SourceRequest::Probe => (Ok(vec![listed(latest, None)]), None),
            SourceRequest::Watch(version) => (Ok(opened()), Some(version.parse().unwrap())),
        };
        let mut replies: VecDeque<_> = match updates {
            Ok(updates) => updates.into_iter().map(|update| Some(Ok(update))).collect(),
            Err(error) => [Some(Err(error))].into(),
        };
        if from.is_none() {
            replies.push_back(None);
        }
        Answer { attempt, replies, following: from.map(|from| (from, weather.now + WATCH_LASTS)) }
    }
}

impl Answer {
    /// A watch from a future revision is accepted and stays silent, as on a real server.
    fn follow(&mut self, server: &Server, query: &Query, now: Instant, random: &mut Rng) {
        let Some((sent, ends)) = self.following.take() else { return };
        if sent < server.horizon {
            return self.replies.extend([Some(Ok(gone())), None]);
        }
        let latest = server.revision();
        let changes = (sent + 1..=latest).filter_map(|revision| server.change(query, revision));
        let bookmark = sent <= latest && one_in(random, 10);
        let updates = changes.chain(bookmark.then(|| Update::Bookmark(latest.to_string())));
        self.replies.extend(updates.map(|update| Some(Ok(update))));
        if now < ends {
            self.following = Some((sent.max(latest), ends));
        } else {
            self.replies.push_back(None);
        }
    }

    /// Ends the reply early: cleanly, with a reset, or in silence.
    fn break_off(&mut self, random: &mut Rng) {
        if self.following.take().is_none() && self.replies.is_empty() {
            return;
        }
        self.replies.truncate(random.usize(..=self.replies.len()));
        self.replies
            .extend([Some(None), Some(Some(Err(reset()))), None][random.usize(..3)].clone());
    }
}

fn status(kind: ErrorKind, code: u16) -> Error {
    Error::new(kind, "refused").with_status(code, None)
}

fn gone() -> Update {
    Update::Expired(status(ErrorKind::Unavailable, 410))
}

fn reset() -> Error {
    Error::unavailable("connection reset")
}

fn refusal(random: &mut Rng) -> Error {
    match random.u8(..4) {
        0 => status(ErrorKind::Forbidden, 403),
        1 => status(ErrorKind::Unavailable, 500),
        2 => status(ErrorKind::Unavailable, 429).with_retry_after(Some(Duration::from_secs(3))),
        _ => reset(),
    }
}
