//! The scheduler, its queue and the rate limit, driven as a term drives them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::cache::Cache;
use super::server::{CHILDREN, Change, FINALIZER, PRIMARIES, Server};
use crate::client::Bucket;
use crate::controller::Claims;
use crate::controller::lifecycle::{self, Step};
use crate::controller::scheduler::{Action, Answer, Lookup, Scheduler, Write};
use crate::object::Object;
use crate::queue::{Job, Outcome, Priority, QueueSettings, WorkQueue};
use crate::simulation::one_in;
use crate::store::EventKind;
use crate::{Error, json};

/// Some keys write the time into their status, and some fail after writing twice.
const ODD_KEYS: usize = 50;

pub(super) struct Operator {
    pub workers: usize,
    /// Each reconcile creates those that its cache lacks,
    pub children: usize,
    /// and deletes so many that do not exist.
    pub absent_children: usize,
    pub finalizes: bool,
    pub resync: Option<Duration>,
}

pub(super) enum Happening {
    Events(usize),
    Token,
    Reply(u64, Answer),
    Listed(Lookup, u64, crate::Result<Option<crate::controller::scheduler::Listing>>),
    /// A cancelled handler ends.
    Return(Arc<str>),
    Term,
    Resync,
}

enum Request {
    Write(u64),
    Lookup(Lookup),
}

struct RunningJob {
    writes: VecDeque<(usize, String, Change)>,
    outcome: Outcome,
    attempt: u32,
    is_cancelled: bool,
}

struct Pending {
    write: Write,
    change: Change,
    is_sent: bool,
}

pub(super) struct World {
    pub random: Rng,
    pub time: Duration,
    epoch: Instant,
    pub keys: usize,
    operator: Operator,
    pub server: Server,
    pub caches: [Cache; 2],
    pub scheduler: Scheduler,
    queue: WorkQueue,
    bucket: Bucket,
    line: VecDeque<(Instant, Request)>,
    happenings: BTreeMap<(Duration, u64), Happening>,
    serial: u64,
    /// The term's number and its catch-up, unless it stands by.
    term: Option<(u64, Arc<str>)>,
    turns: BTreeMap<Arc<str>, RunningJob>,
    pending: BTreeMap<u64, Pending>,
    /// One request in so many is refused or lost.
    pub mishaps: Option<u32>,
    pub server_is_down_until: Duration,
    /// What each key's next reconcile must find in the caches.
    written: BTreeMap<Arc<str>, Vec<(usize, Object)>>,
    /// The spec that each key was last reconciled with.
    reconciled: BTreeMap<Arc<str>, u64>,
    /// How often a key was given a reason to run by anything but itself.
    pub wakings: usize,
    reconciles: usize,
    handlers_requests: usize,
    lookups: usize,
    /// The lost writes and catch-ups, each of which is worth a lookup.
    doubts: usize,
}

pub(super) fn primary_key(number: usize) -> String {
    format!("p{number}")
}

impl World {
    pub(super) fn new(seed: u64, keys: usize, operator: Operator) -> Self {
        let epoch = Instant::now();
        let max_backoff = Duration::from_secs(30);
        let settings =
            QueueSettings { first_backoff: Duration::from_millis(5), max_backoff, buffer_bytes: 0 };
        let mut world = Self {
            random: Rng::with_seed(seed),
            time: Duration::ZERO,
            epoch,
            keys,
            server: Default::default(),
            caches: [Cache::new(), Cache::new()],
            scheduler: Scheduler::new(operator.workers, seed),
            operator,
            queue: WorkQueue::new(settings),
            bucket: Bucket::new(Duration::from_millis(10), 200, epoch),
            line: Default::default(),
            happenings: Default::default(),
            serial: 0,
            term: None,
            turns: Default::default(),
            pending: Default::default(),
            mishaps: None,
            server_is_down_until: Duration::ZERO,
            written: Default::default(),
            reconciled: Default::default(),
            wakings: 0,
            reconciles: 0,
            handlers_requests: 0,
            lookups: 0,
            doubts: 0,
        };
        (0..keys).for_each(|it| _ = world.store(PRIMARIES, &primary_key(it), Change::Create));
        world.schedule(Duration::from_secs(1), Happening::Term);
        world.schedule(Duration::ZERO, Happening::Resync);
        world
    }

    pub(super) fn now(&self) -> Instant {
        self.epoch + self.time
    }

    pub(super) fn up_to(&mut self, milliseconds: u64) -> Duration {
        Duration::from_millis(self.random.u64(1..=milliseconds))
    }

    pub(super) fn schedule(&mut self, after: Duration, happening: Happening) {
        self.serial += 1;
        self.happenings.insert((self.time + after, self.serial), happening);
    }

    /// The scheduler is polled only after something happened, or at the deadline that it gave.
    pub(super) fn run(&mut self, span: Duration) {
        let end = self.time + span;
        for _ in 0..10_000_000 {
            self.act();
            let deadline = self.scheduler.deadline(&self.queue).map(|it| it - self.epoch);
            let next = self.happenings.first_key_value().map(|((time, _), _)| *time);
            self.time = self.time.max(deadline.into_iter().chain(next).fold(end, Duration::min));
            if self.time == end {
                return;
            } else if next == Some(self.time) {
                let (_, happening) = self.happenings.pop_first().unwrap();
                self.happen(happening);
            }
        }
        panic!("it spins at {:?}", self.time);
    }

    fn act(&mut self) {
        let now = self.now();
        if self.term.as_ref().is_some_and(|(_, ticket)| self.scheduler.has_caught_up(ticket)) {
            self.scheduler.handle_open(now);
        }
        while let Some(action) = self.scheduler.poll(&mut self.queue, now) {
            match action {
                Action::Reconcile(job) => self.begin_turn(job),
                Action::LookUp(lookup) => self.ask(Request::Lookup(lookup)),
                Action::CaughtUp => return self.act(),
                Action::Cancel => self.cancel_turns(),
                Action::End { running } => {
                    assert_eq!(running, self.turns.len());
                    self.term = None;
                    self.line.clear();
                    let pause = self.up_to(15_000);
                    self.schedule(pause, Happening::Term);
                }
                Action::RunTimer(_) => unreachable!("this controller has no timer"),
                Action::Warn(_) => {}
            }
        }
    }

    fn happen(&mut self, happening: Happening) {
        let now = self.now();
        match happening {
            Happening::Events(watch) => self.deliver(watch),
            Happening::Token => self.admit(),
            Happening::Reply(id, answer) => self.answer(id, answer),
            Happening::Listed(lookup, term, listing) => {
                if self.term.as_ref().is_some_and(|it| it.0 == term) {
                    self.scheduler.handle_listing(lookup, listing, now);
                }
            }
            Happening::Return(key) => self.end_turn(&key, Outcome::Unrun),
            Happening::Term => {
                self.scheduler.handle_start(self.caches.iter().map(|it| it.view.clone()), now);
                let ticket = self
                    .scheduler
                    .catch_up(&[(PRIMARIES, String::new()), (CHILDREN, String::new())], now);
                self.term = Some((self.serial, ticket));
                (self.wakings, self.doubts) = (self.wakings + self.keys, self.doubts + 2);
                for watch in [PRIMARIES, CHILDREN] {
                    self.caches[watch].subscribe();
                    self.hear(watch);
                }
            }
            Happening::Resync => {
                let Some(period) = self.operator.resync else { return };
                self.schedule(period, Happening::Resync);
                self.wakings += self.keys;
                for object in self.caches[PRIMARIES].view.list(None, &Default::default()).unwrap() {
                    self.queue.add(object.key(), Priority::Routine, None, now);
                }
            }
        }
    }

    pub(super) fn store(&mut self, kind: usize, key: &str, change: Change) -> Answer {
        let delay = self.up_to(30);
        self.schedule(delay, Happening::Events(kind));
        self.server.write(kind, key, change)
    }

    fn deliver(&mut self, watch: usize) {
        let cache = &self.caches[watch];
        if self.time < cache.silent_until {
            return;
        }
        let events = std::mem::take(&mut self.server.events[watch]);
        let was_cut = !cache.view.health().is_current();
        if was_cut && self.random.bool() {
            cache.relist(
                self.server.objects[watch].values().map(|it| &it.1),
                &self.server.version.to_string(),
            );
        } else {
            cache.set_live(true);
            cache.apply(events);
        }
        if was_cut {
            self.note_status(watch);
        }
        self.hear(watch);
    }

    pub(super) fn note_status(&mut self, watch: usize) {
        if self.term.is_some() {
            self.scheduler.handle_status(watch, self.epoch + self.time);
        }
    }

    fn hear(&mut self, watch: usize) {
        let now = self.now();
        while let Some(event) = self.caches[watch].next_event().filter(|_| self.term.is_some()) {
            let key = event.key().unwrap().split('-').next().unwrap().to_owned();
            let is_absent = self.caches[PRIMARIES].view.get(&key).unwrap().is_none();
            let is_deletion = watch == PRIMARIES && event.kind() == EventKind::Deleted;
            let keys = if is_absent { Vec::new() } else { vec![key.clone()] };
            self.wakings += usize::from(event.is_missed());
            self.scheduler.handle_event(&mut self.queue, (watch, event), &keys, now);
            if is_absent && is_deletion {
                self.scheduler.handle_deletion(&mut self.queue, &key, now);
            }
        }
    }

    fn begin_turn(&mut self, Job { key, attempt, .. }: Job) {
        assert!(self.turns.len() < self.operator.workers, "too many workers are busy");
        assert!(!self.turns.contains_key(&key), "{key} is with two workers");
        self.check_caches(&key);
        let mut turn = RunningJob {
            writes: VecDeque::new(),
            outcome: Outcome::Done,
            attempt,
            is_cancelled: false,
        };
        if let Some(primary) = self.caches[PRIMARIES].view.get(&key).unwrap() {
            let ours = [FINALIZER].into_iter().filter(|_| self.operator.finalizes);
            let own = |change| (PRIMARIES, key.to_string(), change);
            match lifecycle::next_step((&primary, true), ours, &Claims::default(), self.now()) {
                Step::Store { .. } => turn.writes.push_back(own(Change::Finalizer(true))),
                Step::CleanUp(_) => turn.writes.push_back(own(Change::Finalizer(false))),
                Step::Reconcile => self.reconcile(&key, &primary, &mut turn),
                Step::End(outcome) => turn.outcome = outcome,
            }
        }
        self.turns.insert(key.clone(), turn);
        self.go_on(&key);
    }

    fn check_caches(&mut self, key: &Arc<str>) {
        let version = |it: &Object| it.resource_version().parse::<u64>().unwrap();
        for (watch, written) in self.written.remove(key).unwrap_or_default() {
            let is_shown = match self.caches[watch].view.get(written.key()).unwrap() {
                Some(cached) => version(&cached) >= version(&written),
                None => self.server.objects[watch]
                    .get(written.key())
                    .is_none_or(|it| it.1.uid() != written.uid()),
            };
            assert!(is_shown, "{key} runs before its cache shows {written:?}");
        }
    }

    fn reconcile(&mut self, key: &Arc<str>, primary: &Object, turn: &mut RunningJob) {
        let spec = json::member(&primary.json(), "spec").unwrap().parse().unwrap();
        self.reconciles += 1;
        self.reconciled.insert(key.clone(), spec);
        let child = |number| format!("{key}-{number}");
        let lacks = |child: &String| self.caches[CHILDREN].view.get(child).unwrap().is_none();
        let missing = (0..self.operator.children).map(child).filter(lacks);
        turn.writes.extend(missing.map(|it| (CHILDREN, it, Change::Create)));
        let absent = (0..self.operator.absent_children).map(|it| child(it + 100));
        turn.writes.extend(absent.map(|it| (CHILDREN, it, Change::Delete)));
        let statuses = match key[1..].parse::<usize>().unwrap() % ODD_KEYS {
            0 => vec![self.server.version],
            1 => {
                turn.outcome = Outcome::Failed;
                vec![1, 2]
            }
            _ => vec![spec],
        };
        turn.writes.extend(
            statuses.into_iter().map(|it| (PRIMARIES, key.to_string(), Change::Status(it))),
        );
    }

    fn go_on(&mut self, key: &Arc<str>) {
        let turn = self.turns.get_mut(key).unwrap();
        let Some((watch, target, change)) = turn.writes.pop_front() else {
            let outcome = turn.outcome;
            return self.end_turn(key, outcome);
        };
        let watches = vec![(watch, self.caches[watch].view.get(&target).unwrap())];
        let is_status = matches!(change, Change::Status(_));
        let is_deletion = matches!(change, Change::Delete);
        let manager = "ours".into();
        let write = Write {
            is_own: true,
            owner: key.clone(),
            target,
            watches,
            manager,
            is_status,
            is_deletion,
        };
        self.scheduler.handle_write(&write);
        self.serial += 1;
        self.pending.insert(self.serial, Pending { write, change, is_sent: false });
        self.ask(Request::Write(self.serial));
    }

    fn end_turn(&mut self, key: &Arc<str>, outcome: Outcome) {
        self.turns.remove(key);
        self.scheduler.handle_outcome(&mut self.queue, key, outcome, self.epoch + self.time);
    }

    fn cancel_turns(&mut self) {
        self.line.retain(|(_, request)| !matches!(request, Request::Write(_)));
        for Pending { write, is_sent, .. } in std::mem::take(&mut self.pending).into_values() {
            self.tell(&write, &if is_sent { Answer::Unknown } else { Answer::Unchanged });
        }
        for key in Vec::from_iter(self.turns.keys().cloned()) {
            if !std::mem::replace(&mut self.turns.get_mut(&key).unwrap().is_cancelled, true) {
                // Some handlers take no notice, until well into the next term.
                let longest = if one_in(&mut self.random, 4) { 60_000 } else { 100 };
                let takes = self.up_to(longest);
                self.schedule(takes, Happening::Return(key));
            }
        }
    }

    fn ask(&mut self, request: Request) {
        self.line.push_back((self.now(), request));
        if self.line.len() == 1 {
            self.schedule(Duration::ZERO, Happening::Token);
        }
    }

    fn admit(&mut self) {
        while !self.line.is_empty() && self.bucket.next_token() <= self.now() {
            let (asked, request) = self.line.pop_front().unwrap();
            self.bucket.take(asked);
            self.send(request);
        }
        if !self.line.is_empty() {
            self.schedule(self.bucket.next_token() - self.now(), Happening::Token);
        }
    }

    fn send(&mut self, request: Request) {
        let is_down = self.time < self.server_is_down_until;
        let mishap = self
            .mishaps
            .is_some_and(|it| one_in(&mut self.random, it))
            .then(|| self.random.u8(..3));
        let reply = match request {
            Request::Lookup(lookup) => {
                let listing = match is_down || mishap.is_some() {
                    true => Err(Error::unavailable("refused")),
                    false => Ok(Some(self.server.list(lookup.watch, &lookup.target))),
                };
                self.lookups += 1;
                self.doubts += usize::from(listing.is_err());
                Happening::Listed(lookup, self.term.as_ref().unwrap().0, listing)
            }
            Request::Write(id) => {
                let pending = self.pending.get_mut(&id).unwrap();
                pending.is_sent = true;
                let (Write { owner, target, watches, .. }, change) =
                    (&pending.write, pending.change);
                let owner = owner.clone();
                let target = target.clone();
                let watch = watches[0].0;
                self.handlers_requests += 1;
                let answer = match mishap {
                    _ if is_down => Answer::Unchanged,
                    Some(0) => Answer::Unchanged,
                    Some(1) => Answer::Unknown,
                    _ => self.store(watch, &target, change),
                };
                if let Answer::Stored(object) = &answer {
                    self.written.entry(owner).or_default().push((watch, object.clone()));
                }
                Happening::Reply(
                    id,
                    if mishap == Some(2) && !is_down { Answer::Unknown } else { answer },
                )
            }
        };
        let takes = self.up_to(30);
        self.schedule(takes, reply);
    }

    fn answer(&mut self, id: u64, answer: Answer) {
        let Some(Pending { write, change, .. }) = self.pending.remove(&id) else { return };
        self.tell(&write, &answer);
        let reply = match answer {
            Answer::Stored(object) => Ok(Some(object)),
            Answer::Unchanged | Answer::Unknown => Err(Error::unavailable("failed")),
            _ => Ok(None),
        };
        let outcome = match (change, reply) {
            (Change::Finalizer(false), reply) => {
                lifecycle::after_removing(FINALIZER, &reply).outcome
            }
            (Change::Finalizer(true), reply) => {
                let reply = reply.and_then(Object::expected);
                let attempt = self.turns[&write.owner].attempt;
                lifecycle::after_storing((&[FINALIZER], &[]), &reply, attempt).outcome
            }
            (_, reply) => reply.err().map(|_| Outcome::Failed),
        };
        match outcome {
            Some(outcome) => self.end_turn(&write.owner, outcome),
            None => self.go_on(&write.owner),
        }
    }

    fn tell(&mut self, write: &Write, answer: &Answer) {
        let is_lost = usize::from(matches!(answer, Answer::Unknown));
        (self.doubts, self.wakings) = (self.doubts + is_lost, self.wakings + is_lost);
        self.scheduler.handle_answer(
            &mut self.queue,
            (write, answer),
            |_, _| Some(true),
            self.epoch + self.time,
        );
    }

    pub(super) fn check_progress(&self) {
        let primaries = &self.server.objects[PRIMARIES];
        for (key, (fields, _)) in primaries {
            assert!(!fields.is_terminating, "{key} is never finalized");
            assert_eq!(self.reconciled.get(&**key), Some(&fields.spec), "{key} is not reconciled");
            let has =
                |number| self.server.objects[CHILDREN].contains_key(&format!("{key}-{number}"));
            assert!((0..self.operator.children).all(has), "{key} lacks a child");
        }
        assert!(self.queue.len() <= primaries.len(), "the queue keeps keys of deleted objects");

        let Self { lookups, handlers_requests, doubts, reconciles, wakings, .. } = *self;
        // Beyond the doubts, only a watch that lags unawares is worth asking about.
        assert!(
            lookups <= doubts + handlers_requests / 3 + 20,
            "{lookups} lookups for {handlers_requests} writes"
        );
        assert!(reconciles <= 40 * wakings + 100, "{reconciles} reconciles for {wakings} reasons");
    }
}
