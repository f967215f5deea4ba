//! One process: its clock, and the machine and shard worker of its present term.

use std::time::{Duration, Instant};

use fastrand::Rng;

use super::server::{Caller, Server};
use super::worker::{ModelWorker, Titles};
use crate::Result;
use crate::election::{
    Elector, LeaseRequest, ShardAction, ShardReply, ShardRequest, Sharder, Standing, Timing,
};

pub(super) enum Machine {
    Sharded(Box<Sharder>),
    Plain(Box<Elector>),
}

/// What a term hears.
pub(super) enum Input {
    Time,
    Leave,
    Reply(u64, Result<ShardReply>),
    Cached { request: u64, order: u64 },
    CaughtUp(u64, Titles),
    Drained(u32),
}

pub(super) enum Output {
    Request(u64, ShardRequest),
    /// It hears this once its shard worker is done.
    Work(Input),
    Opened(u32),
}

pub(super) struct Replica {
    pub caller: Caller,
    pub timing: Timing,
    pub machine: Machine,
    pub worker: ModelWorker,
    /// Its clock is minutes off, and runs up to a tenth fast or slow.
    epoch: Instant,
    rate: f64,
    pub leaving: bool,
    pub alarm: Option<Duration>,
    pub frozen_until: Duration,
    pub cut_off_until: Duration,
}

impl Replica {
    pub(super) fn new(
        count: Option<u32>,
        timing: Timing,
        time: Duration,
        random: &mut Rng,
    ) -> Self {
        let epoch = Instant::now() + Duration::from_secs(random.u64(..600));
        let rate = 0.9 + random.f64() / 5.0;
        let id = format!("{:016x}", random.u64(..));
        let now = epoch + time.mul_f64(rate);
        let machine = match count {
            Some(count) => Machine::Sharded(Sharder::new(id.clone(), count, timing, now).into()),
            None => Machine::Plain(Elector::new(id.clone(), timing, random.u64(..), now).into()),
        };
        Self {
            caller: Caller { id, count, duration: timing.duration },
            timing,
            machine,
            worker: ModelWorker::default(),
            epoch,
            rate,
            leaving: false,
            alarm: None,
            frozen_until: time,
            cut_off_until: time,
        }
    }

    pub(super) fn clock(&self, time: Duration) -> Instant {
        self.epoch + time.mul_f64(self.rate)
    }

    pub(super) fn sharder(&self) -> Option<&Sharder> {
        if let Machine::Sharded(sharder) = &self.machine { Some(sharder) } else { None }
    }

    pub(super) fn standing(&self) -> Standing {
        match &self.machine {
            Machine::Sharded(sharder) => sharder.standing(),
            Machine::Plain(elector) => elector.standing(),
        }
    }

    /// What its fence would say, even while it is frozen.
    pub(super) fn works(&self, time: Duration) -> bool {
        matches!(self.standing(), Standing::Leading { until } if self.clock(time) < until)
    }

    /// When its timer fires, in the world's time.
    pub(super) fn deadline(&self) -> Duration {
        let deadline = match &self.machine {
            Machine::Sharded(sharder) => sharder.deadline(),
            Machine::Plain(elector) => elector.deadline(),
        };
        (deadline - self.epoch).div_f64(self.rate) + Duration::from_micros(1)
    }

    pub(super) fn handle(&mut self, input: Input, server: &Server, time: Duration) -> Vec<Output> {
        let now = self.clock(time);
        let worker = &mut self.worker;
        let sharder = match &mut self.machine {
            Machine::Sharded(sharder) => sharder,
            Machine::Plain(elector) => return elect(elector, input, self.timing, now),
        };
        match input {
            Input::Time => sharder.handle_timeout(now),
            Input::Leave => sharder.handle_leave(now),
            Input::Reply(request, reply) => sharder.handle(request, reply, now),
            Input::Cached { request, order } => {
                worker.fulfil(order);
                sharder.handle_cached(request, now);
            }
            Input::CaughtUp(request, titles) => {
                worker.catch_up(titles);
                sharder.handle_caught_up(request, now);
            }
            Input::Drained(shard) => {
                worker.close(shard);
                sharder.handle_drained(shard, now);
            }
        }
        let mut outputs = Vec::new();
        while let Some(step) = sharder.poll_step().filter(|_| sharder.standing() != Standing::Lost)
        {
            match step {
                ShardAction::Send(request, ask) => {
                    if let ShardRequest::Release(shard, _) = &ask {
                        assert!(
                            !worker.open.contains(shard),
                            "shard {shard} is released undrained"
                        );
                    }
                    outputs.push(Output::Request(request, ask));
                }
                ShardAction::Cache(request, shards) => {
                    let order = worker.cache(&shards);
                    outputs.push(Output::Work(Input::Cached { request, order }));
                }
                ShardAction::CatchUp(request) => {
                    let titled = |shard| Some((shard, server.title(shard, &self.caller)?));
                    let titles = worker.cached().filter_map(titled).collect();
                    outputs.push(Output::Work(Input::CaughtUp(request, titles)));
                }
                ShardAction::Open(shards) => {
                    shards.iter().for_each(|it| worker.open(*it, server.title(*it, &self.caller)));
                    outputs.extend(shards.into_iter().map(Output::Opened));
                }
                ShardAction::Drain(shard) => {
                    worker.drain(shard);
                    outputs.push(Output::Work(Input::Drained(shard)));
                }
            }
        }
        outputs
    }
}

/// A plain election is held on the group Lease.
fn elect(elector: &mut Elector, input: Input, timing: Timing, now: Instant) -> Vec<Output> {
    match input {
        Input::Reply(attempt, Ok(ShardReply::GroupLease(record))) => {
            elector.handle(attempt, Ok(record), now)
        }
        Input::Reply(attempt, Err(error)) => elector.handle(attempt, Err(error), now),
        _ => elector.handle_timeout(now),
    }
    let request = |(attempt, ask)| match ask {
        LeaseRequest::Read => Output::Request(attempt, ShardRequest::ReadGroupLease),
        LeaseRequest::Claim(over) => {
            Output::Request(attempt, ShardRequest::WriteGroupLease(over, timing.duration))
        }
    };
    elector.poll_request().map(request).into_iter().collect()
}
