//! Carries messages between the replicas and the server, and checks that no work is done twice.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;

use super::replica::{Input, Output, Replica};
use super::server::{Caller, Server};
use crate::Error;
use crate::election::{ShardRequest, Sharder, Standing, Timing};
use crate::simulation::one_in;

enum Event {
    Request(u64, ShardRequest, Caller),
    /// For the term with this id only.
    Input(String, Input),
}

pub(super) struct World {
    pub random: Rng,
    pub time: Duration,
    pub server: Server,
    pub replicas: BTreeMap<usize, Replica>,
    /// One message or job in this many is lost or slow. In calm, none is.
    pub mishaps: Option<u32>,
    /// The rival that each replica which refused to run has named.
    pub refusals: Vec<String>,
    /// Every shard that was opened, in order.
    pub opened: Vec<u32>,
    pub requests: usize,
    /// The replica whose caches take no new shard.
    pub never_syncs: Option<usize>,
    /// The replica whose writes are answered this late.
    pub slow_writer: Option<(usize, Duration)>,
    events: BTreeMap<(Duration, usize), (usize, Event)>,
    serial: usize,
}

impl World {
    pub(super) fn new(seed: u64) -> Self {
        let random = Rng::with_seed(seed);
        let requests = 0;
        let serial = 0;
        Self {
            random,
            time: Default::default(),
            server: Default::default(),
            replicas: Default::default(),
            mishaps: Default::default(),
            refusals: Default::default(),
            opened: Default::default(),
            requests,
            never_syncs: None,
            slow_writer: None,
            events: Default::default(),
            serial,
        }
    }

    /// Starts a replica with `count` shards, or in a plain election, and returns its number.
    pub(super) fn start(&mut self, count: Option<u32>, timing: Timing) -> usize {
        self.serial += 1;
        let at = self.serial;
        self.replicas.insert(at, Replica::new(count, timing, self.time, &mut self.random));
        self.set_alarm(at);
        at
    }

    pub(super) fn leave(&mut self, at: usize) {
        let replica = self.replicas.get_mut(&at).unwrap();
        if !std::mem::replace(&mut replica.leaving, true) {
            let event = Event::Input(replica.caller.id.clone(), Input::Leave);
            self.schedule(self.time, at, event);
        }
    }

    pub(super) fn run(&mut self, span: Duration) {
        let end = self.time + span;
        while let Some(next) = self.events.first_entry().filter(|it| it.key().0 <= end) {
            self.time = next.key().0;
            match next.remove() {
                (at, Event::Request(request, ask, caller)) => {
                    let fails = self.is_mishap();
                    let reads = matches!(
                        ask,
                        ShardRequest::ReadGroupLease
                            | ShardRequest::ListMembers
                            | ShardRequest::Read(_)
                    );
                    let reply = self.server.answer(ask, &caller, self.time);
                    if let Some((_, delay)) = self.slow_writer.filter(|it| it.0 == at && !reads) {
                        self.schedule(
                            self.time + delay,
                            at,
                            Event::Input(caller.id, Input::Reply(request, reply)),
                        );
                        continue;
                    }
                    // A write may be stored though its reply is an error.
                    let reply = if fails { Err(Error::unavailable("reset")) } else { reply };
                    self.transmit(at, Event::Input(caller.id, Input::Reply(request, reply)));
                }
                (at, Event::Input(id, input)) => self.deliver(at, id, input),
            }
        }
        self.time = end;
    }

    /// Runs until all replicas know each other, and work on even parts of `count` shards.
    pub(super) fn settle(&mut self, count: u32, within: Duration) {
        let end = self.time + within;
        while !self.is_settled(count) {
            assert!(self.time < end, "unsettled at {end:?}: {:?}", self.holdings());
            self.run(Duration::from_millis(500));
        }
    }

    pub(super) fn is_settled(&self, count: u32) -> bool {
        let rests = |replica: &Replica| {
            let now = replica.clock(self.time);
            let sharder =
                replica.sharder().filter(|_| replica.works(self.time) && !replica.leaving);
            sharder.is_some_and(|it| it.is_settled(now) && it.live_members() == self.replicas.len())
        };
        let sizes = || self.replicas.values().map(|it| it.worker.open.len());
        self.replicas.values().all(rests)
            && self
                .holdings()
                .into_values()
                .flatten()
                .collect::<BTreeSet<_>>()
                .into_iter()
                .eq(0..count)
            && sizes().max() <= sizes().min().map(|least| least + 1)
    }

    pub(super) fn holdings(&self) -> BTreeMap<usize, BTreeSet<u32>> {
        self.replicas.iter().map(|(at, it)| (*at, it.worker.open.clone())).collect()
    }

    fn deliver(&mut self, at: usize, id: String, input: Input) {
        let time = self.time;
        let Some(replica) = self.replicas.get_mut(&at).filter(|it| it.caller.id == id) else {
            return;
        };
        if time < replica.frozen_until {
            let thaws = replica.frozen_until;
            return self.schedule(thaws, at, Event::Input(id, input));
        }
        replica.alarm.take_if(|alarm| *alarm <= time);
        let worked = replica.works(time);
        let outputs = replica.handle(input, &self.server, time);
        let caller = replica.caller.clone();
        let standing = replica.standing();
        // Only at these moments can work begin to overlap.
        if !worked || outputs.iter().any(|it| matches!(it, Output::Opened(_))) {
            self.check_alone(at);
        }
        for output in outputs {
            match output {
                Output::Opened(shard) => self.opened.push(shard),
                Output::Request(request, ask) => {
                    self.requests += 1;
                    self.transmit(at, Event::Request(request, ask, caller.clone()));
                }
                Output::Work(Input::Cached { .. }) if self.never_syncs == Some(at) => {}
                Output::Work(input) => {
                    let slow = self.mishaps.is_some() && one_in(&mut self.random, 6);
                    let takes = self.up_to(if slow { 20_000 } else { 500 });
                    self.schedule(time + takes, at, Event::Input(id.clone(), input));
                }
            }
        }
        if standing == Standing::Lost { self.end_term(at) } else { self.set_alarm(at) }
    }

    fn check_alone(&self, at: usize) {
        let ours = &self.replicas[&at];
        let time = self.time;
        let others = self.replicas.iter().filter(|(other, it)| **other != at && it.works(time));
        for (_, theirs) in others.take_while(|_| ours.works(time)) {
            let counts = (ours.caller.count, theirs.caller.count);
            assert!(counts.0.is_some() && counts.0 == counts.1, "{counts:?} both work at {time:?}");
            let both = ours.worker.open.intersection(&theirs.worker.open).next();
            assert_eq!(both, None, "a shard is open at two members at {time:?}");
        }
    }

    /// As a run does, it stands again with a new id, unless it left or was refused.
    fn end_term(&mut self, at: usize) {
        let ended = self.replicas.remove(&at).unwrap();
        if let Some(rival) = ended.sharder().and_then(|it| it.rival()) {
            self.refusals.push(rival.to_owned());
        } else if !ended.leaving {
            let begins = self.time + ended.sharder().map(Sharder::pause).unwrap_or_default();
            let next = Replica::new(ended.caller.count, ended.timing, begins, &mut self.random);
            self.replicas.entry(at).or_insert(next).cut_off_until = ended.cut_off_until;
            self.set_alarm(at);
        }
    }

    fn set_alarm(&mut self, at: usize) {
        let replica = self.replicas.get_mut(&at).unwrap();
        let due = replica.deadline().max(self.time);
        if replica.alarm.is_none_or(|alarm| due < alarm) {
            replica.alarm = Some(due);
            let event = Event::Input(replica.caller.id.clone(), Input::Time);
            self.schedule(due, at, event);
        }
    }

    fn transmit(&mut self, at: usize, event: Event) {
        let is_cut_off = self.replicas.get(&at).is_some_and(|it| self.time < it.cut_off_until);
        if !is_cut_off && !self.is_mishap() {
            let usual = if self.mishaps.is_some() { 200 } else { 20 };
            let longest = if self.is_mishap() { 20_000 } else { usual };
            let arrives = self.time + self.up_to(longest);
            self.schedule(arrives, at, event);
        }
    }

    fn schedule(&mut self, time: Duration, at: usize, event: Event) {
        self.serial += 1;
        self.events.insert((time, self.serial), (at, event));
    }

    fn is_mishap(&mut self) -> bool {
        self.mishaps.is_some_and(|times| one_in(&mut self.random, times))
    }

    pub(super) fn up_to(&mut self, milliseconds: u64) -> Duration {
        Duration::from_millis(self.random.u64(1..=milliseconds))
    }
}
