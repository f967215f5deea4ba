//! Replicas with skewed clocks contest one Lease over a network that delays and loses messages.

use std::time::{Duration, Instant};

use fastrand::Rng;

use super::{for_each_seed, one_in};
use crate::election::{Elector, LeaseRequest, Record, Standing, Timing};
use crate::{Error, ErrorKind, Result};

const STEP: Duration = Duration::from_millis(100);
const FAULTY: Duration = Duration::from_secs(200);
/// The longest Lease on the slowest clock, after the longest delay and freeze.
const CALM: Duration = Duration::from_secs(100);

struct Replica {
    name: String,
    timing: Timing,
    elector: Elector,
    /// Its clock is minutes off, and runs up to a tenth fast or slow.
    epoch: Instant,
    rate: f64,
    frozen_until: Duration,
}

enum Message {
    Request(LeaseRequest),
    Reply(Result<Option<Record>>),
}

struct Packet {
    arrives: Duration,
    /// The name under which it was sent, which a restart changes.
    sender: (usize, String),
    attempt: u64,
    message: Message,
}

impl Replica {
    fn new(name: String, time: Duration, random: &mut Rng) -> Self {
        let seconds = if random.bool() { [15, 10, 2] } else { [30, 20, 4] };
        let [duration, renew_deadline, retry] = seconds.map(Duration::from_secs);
        let timing = Timing { duration, renew_deadline, retry };
        let epoch = Instant::now() + Duration::from_secs(random.u64(..600));
        let rate = 0.9 + random.f64() / 5.0;
        let elector =
            Elector::new(name.clone(), timing, random.u64(..), epoch + time.mul_f64(rate));
        Self { name, timing, elector, epoch, rate, frozen_until: time }
    }

    fn clock(&self, time: Duration) -> Instant {
        self.epoch + time.mul_f64(self.rate)
    }

    /// What its fence would say, even while it is frozen.
    fn leads(&self, time: Duration) -> bool {
        matches!(self.elector.standing(), Standing::Leading { until } if self.clock(time) < until)
    }
}

/// The server: a write must name the version that it replaces.
fn serve(
    lease: &mut Option<Record>,
    ask: LeaseRequest,
    holder: &str,
    duration: Duration,
) -> Result<Option<Record>> {
    let LeaseRequest::Claim(over) = ask else { return Ok(lease.clone()) };
    let version =
        |record: &Option<Record>| record.as_ref().map_or(0, |it| it.body.parse().unwrap());
    let current: u64 = version(lease);
    if version(&over) != current {
        return Err(Error::new(ErrorKind::Conflict, "changed"));
    }
    let body = (current + 1).to_string();
    *lease = Some(Record { holder: holder.to_owned(), duration, stamp: body.clone(), body });
    Ok(lease.clone())
}

fn run(seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let mut replicas: Vec<_> =
        (0..3).map(|at| Replica::new(at.to_string(), Duration::ZERO, random)).collect();
    let mut lease = None;
    let mut network = Vec::<Packet>::new();
    let mut time = Duration::ZERO;
    while time < FAULTY + CALM {
        time += STEP;
        let faulty = time < FAULTY;
        let delay = |random: &mut Rng| match random.u8(..20) {
            0 | 1 if faulty => None,
            2 if faulty => Some(time + Duration::from_millis(random.u64(..20_000))),
            _ => Some(time + Duration::from_millis(random.u64(..300))),
        };
        let arrived = |packet: &mut Packet| {
            let waits = matches!(packet.message, Message::Reply(_))
                && time < replicas[packet.sender.0].frozen_until;
            packet.arrives <= time && !waits
        };
        for Packet { sender, attempt, message, .. } in
            network.extract_if(.., arrived).collect::<Vec<_>>()
        {
            let replica = &mut replicas[sender.0];
            match message {
                Message::Request(ask) => {
                    let message =
                        Message::Reply(serve(&mut lease, ask, &sender.1, replica.timing.duration));
                    network.extend(delay(random).map(|arrives| Packet {
                        arrives,
                        sender,
                        attempt,
                        message,
                    }));
                }
                Message::Reply(reply) if replica.name == sender.1 => {
                    replica.elector.handle(attempt, reply, replica.clock(time));
                }
                Message::Reply(_) => {}
            }
        }
        for (at, replica) in
            replicas.iter_mut().enumerate().filter(|(_, it)| it.frozen_until <= time)
        {
            let now = replica.clock(time);
            replica.elector.handle_timeout(now);
            if let Some((attempt, ask)) = replica.elector.poll_request() {
                let sender = (at, replica.name.clone());
                let message = Message::Request(ask);
                network.extend(delay(random).map(|arrives| Packet {
                    arrives,
                    sender,
                    attempt,
                    message,
                }));
            }
            if replica.elector.standing() == Standing::Lost {
                // As a run does, it stands again under the same name, and hears no older reply.
                network.retain(|it| it.sender.0 != at || matches!(it.message, Message::Request(_)));
                network
                    .iter_mut()
                    .filter(|it| it.sender.0 == at)
                    .for_each(|it| it.attempt = u64::MAX);
                replica.elector =
                    Elector::new(replica.name.clone(), replica.timing, random.u64(..), now);
            } else if faulty && one_in(random, 600) {
                replica.frozen_until = time + Duration::from_secs(random.u64(..40));
            } else if faulty && one_in(random, 1500) {
                *replica = Replica::new(format!("{at} at {time:?}"), time, random);
            }
        }
        let leaders = replicas.iter().filter(|replica| replica.leads(time)).count();
        assert!(leaders <= 1, "two leaders at {time:?}");
        assert!(
            leaders == 1 || time < FAULTY + CALM - Duration::from_secs(10),
            "no leader at {time:?}"
        );
    }
}

#[test]
fn at_most_one_replica_leads_and_one_does_once_faults_end() {
    for_each_seed(run);
}

/// The first replica's claims land at once, and are answered this late. Who leads in the end?
fn leader_with_slow_claims(delay: Duration) -> Option<usize> {
    let random = &mut Rng::with_seed(0);
    let mut lease = None;
    let mut replicas = [0, 1].map(|at| {
        let mut replica = Replica::new(at.to_string(), Duration::ZERO, random);
        let [duration, renew_deadline, retry] = [15, 10, 2].map(Duration::from_secs);
        (replica.timing, replica.rate) = (Timing { duration, renew_deadline, retry }, 1.0);
        replica.elector = Elector::new(replica.name.clone(), replica.timing, 0, replica.epoch);
        (replica, None::<(Duration, u64, Result<Option<Record>>)>)
    });
    let mut leaders = Vec::new();
    for time in (0..1200).map(|it| STEP * it) {
        for (at, (replica, reply)) in
            replicas.iter_mut().enumerate().filter(|(at, _)| *at == 0 || time > STEP * 10)
        {
            if let Some((_, attempt, record)) = reply.take_if(|(due, ..)| *due <= time) {
                replica.elector.handle(attempt, record, replica.clock(time));
            }
            replica.elector.handle_timeout(replica.clock(time));
            if let Some((attempt, ask)) = replica.elector.poll_request() {
                let due = if at == 0 && matches!(ask, LeaseRequest::Claim(_)) {
                    time + delay
                } else {
                    time
                };
                *reply = Some((
                    due,
                    attempt,
                    serve(&mut lease, ask, &replica.name, replica.timing.duration),
                ));
            }
        }
        leaders.push(replicas.iter().position(|(it, _)| it.leads(time)));
    }
    leaders[400..].iter().all(|it| *it == leaders[400]).then_some(leaders[400])?
}

#[test]
fn a_replica_whose_writes_are_answered_late_leads_or_lets_another() {
    let leaders =
        [3600, 4800, 6000, 60_000].map(|it| leader_with_slow_claims(Duration::from_millis(it)));
    assert_eq!(leaders, [Some(0), Some(0), Some(1), Some(1)]);
}
