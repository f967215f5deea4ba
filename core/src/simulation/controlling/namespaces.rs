//! The scheduler, while rights on the kinds of its two watches come and go in two namespaces.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::controller::scheduler::{self, Action, Lookup, Scheduler};
use crate::object::Packer;
use crate::queue::{Outcome, Priority, QueueSettings, WorkQueue};
use crate::simulation::{for_each_seed, one_in, pick};
use crate::store::{Cause, Contact, Health, HealthState, Listing, Projection, View, ViewOptions};
use crate::{Error, ErrorKind};

const NAMESPACES: [&str; 2] = ["steady", "troubled"];
const TROUBLED: &str = NAMESPACES[1];

struct World {
    scheduler: Scheduler,
    queue: WorkQueue,
    views: [Arc<View>; 2],
    /// For each watch, whether the server refuses new requests in the troubled namespace.
    is_refused: [bool; 2],
    /// For each watch, whether it was told so, and has had no lookup since.
    is_stale: [bool; 2],
    due: BTreeSet<String>,
    now: Instant,
}

fn refusal() -> Error {
    Error::new(ErrorKind::Forbidden, "no")
}

fn list(view: &View, namespace: &str) {
    let listing = Listing {
        namespace: Some(namespace),
        objects: [].iter(),
        projection: &Projection::default(),
        cause: Cause::Listing,
        version: "1",
        health: &Health::new(HealthState::Live, None),
        contact: &Contact::default(),
    };
    view.replace(listing, &mut Packer::default());
}

impl World {
    fn new(seed: u64) -> Self {
        let now = Instant::now();
        let views = [(); 2].map(|()| {
            let view = View::new(ViewOptions { is_divided: true, ..ViewOptions::default() });
            view.divide(NAMESPACES.map(Some).into_iter());
            NAMESPACES.iter().for_each(|name| list(&view, name));
            Arc::new(view)
        });
        let mut scheduler = Scheduler::new(1, seed);
        scheduler.handle_start(views.iter().cloned(), now);
        scheduler.wait_for_namespaces(views.to_vec());
        scheduler.handle_open(now);
        let second = Duration::from_secs(1);
        let settings =
            QueueSettings { first_backoff: second, max_backoff: second, buffer_bytes: 0 };
        let queue = WorkQueue::new(settings);
        let due = BTreeSet::new();
        Self { scheduler, queue, views, is_refused: [false; 2], is_stale: [false; 2], due, now }
    }

    /// The watch makes a new request.
    fn reconnect(&mut self, watch: usize) {
        if self.is_refused[watch] {
            let health = Health::new(HealthState::Retrying, Some(refusal()));
            self.views[watch].report(Some(TROUBLED), &health, &Contact::default());
            self.is_stale[watch] = true;
        } else {
            list(&self.views[watch], TROUBLED);
        }
        self.scheduler.handle_status(watch, self.now);
    }

    fn look_up(&mut self, lookup: Lookup) {
        let is_troubled = lookup.target.starts_with(TROUBLED);
        let reply = if is_troubled && self.is_refused[lookup.watch] {
            Err(refusal())
        } else {
            self.is_stale[lookup.watch] &= !is_troubled;
            Ok(Some(scheduler::Listing::default()))
        };
        self.scheduler.handle_listing(lookup, reply, self.now);
    }

    fn work(&mut self) {
        while let Some(action) = self.scheduler.poll(&mut self.queue, self.now) {
            match action {
                Action::LookUp(lookup) => self.look_up(lookup),
                Action::Reconcile(job) => {
                    assert!(self.due.remove(&*job.key), "{} ran for no reason", job.key);
                    let is_blind = job.key.starts_with(TROUBLED) && self.is_stale.contains(&true);
                    assert!(!is_blind, "{} ran on a cache that cannot be trusted", job.key);
                    self.scheduler.handle_outcome(
                        &mut self.queue,
                        &job.key,
                        Outcome::Done,
                        self.now,
                    );
                }
                _ => {}
            }
        }
        assert!(self.due.iter().all(|it| it.starts_with(TROUBLED)), "another namespace is held up");
        assert!(self.scheduler.longest_wait(&self.queue, self.now).is_none());
    }

    fn wait(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        self.work();
    }

    /// As a new leader does, or a shard's new holder.
    fn catch_up(&mut self) {
        let parts = [0, 1].map(|watch| NAMESPACES.map(|name| (watch, format!("{name}/"))));
        let ticket = self.scheduler.catch_up(parts.as_flattened(), self.now);
        self.wait(10);
        assert!(self.scheduler.has_caught_up(&ticket), "one namespace holds up a catch-up");
    }
}

#[test]
fn keys_wait_for_their_own_namespace_alone_and_run_once_it_is_allowed() {
    for_each_seed(|seed| {
        let random = &mut Rng::with_seed(seed);
        let mut world = World::new(seed);
        for _ in 0..200 {
            let watch = random.usize(..2);
            match random.u32(..10) {
                0 => world.is_refused[watch] = one_in(random, 2),
                1 | 2 => world.reconnect(watch),
                3 => world.catch_up(),
                _ => {
                    let key = format!("{}/{}", pick(random, &NAMESPACES), random.u32(..4));
                    let priority = pick(random, &[Priority::Change, Priority::Routine]);
                    world.queue.add(&key, priority, None, world.now);
                    world.due.insert(key);
                }
            }
            world.wait(random.u64(..3));
        }
        world.is_refused = [false; 2];
        (0..2).for_each(|watch| world.reconnect(watch));
        world.wait(10);
        assert_eq!(world.due, BTreeSet::new());
    });
}
