//! Workers that fail and vanish, and a clock that jumps, against a plain model of the work queue.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::{for_each_seed, one_in, pick};
use crate::object::Object;
use crate::queue::{Outcome, Priority, QueueSettings, WorkQueue};
use crate::store::{Event, EventKind};

const KEYS: [&str; 5] = ["a", "b", "c", "d", "e"];
const FIRST: Duration = Duration::from_millis(5);
const MAX: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Expected {
    wanted: Option<Priority>,
    asked_for: Option<Instant>,
    left_by_run: Option<Instant>,
    /// The version of the last event that its worker was given.
    running: Option<u64>,
    failures: u32,
    given_back: u64,
    /// The versions of the last event added, and of the last that was done.
    added: u64,
    done: u64,
}

struct World {
    queue: WorkQueue,
    model: BTreeMap<&'static str, Expected>,
    merges: bool,
    now: Instant,
}

fn state(key: &str, version: u64) -> Option<Object> {
    Object::from_json(format!(r#"{{"metadata":{{"name":"{key}","resourceVersion":"{version}"}}}}"#))
        .ok()
}

fn version(object: Option<&Object>) -> u64 {
    object.unwrap().resource_version().parse().unwrap()
}

impl World {
    fn add(&mut self, key: &'static str, priority: Priority) {
        let expected = self.model.entry(key).or_default();
        expected.added += 1;
        let event = Event::new(
            EventKind::Modified,
            state(key, expected.added),
            state(key, expected.added - 1),
        );
        self.queue.add(key, priority, Some((0, event)), self.now);
        expected.wanted = expected.wanted.into_iter().chain([priority]).min();
    }

    fn pop(&mut self) -> bool {
        for expected in self.model.values_mut() {
            let due = [&mut expected.asked_for, &mut expected.left_by_run]
                .map(|it| it.take_if(|at| *at <= self.now));
            if due != [None; 2] {
                expected.wanted = Some(Priority::Change);
            }
        }
        let best =
            self.model.values().filter(|it| it.running.is_none()).filter_map(|it| it.wanted).min();
        let Some(job) = self.queue.pop(self.now) else {
            assert_eq!(best, None, "a key that is due was held back");
            return false;
        };
        let expected = self.model.get_mut(&*job.key).unwrap();
        assert_eq!(expected.running, None, "two workers have one key");
        assert!(best.is_some() && expected.wanted.take() == best, "{} is out of turn", job.key);
        assert_eq!(job.attempt, expected.failures + 1);
        let last = job.events.iter().fold(expected.done, |before, (_, event)| {
            assert_eq!(version(event.old()), before, "an event was lost or repeated");
            version(event.object())
        });
        assert_eq!(last, expected.added);
        let count = job.events.len() as u64;
        if self.merges {
            // Each turn that was not done gave back one merged event more.
            assert!(count <= expected.given_back + 1, "{count} events were held");
        } else {
            assert_eq!(count, last - expected.done);
        }
        (expected.running, expected.left_by_run) = (Some(last), None);
        true
    }

    fn finish(&mut self, key: &'static str, outcome: Outcome) {
        let expected = self.model.entry(key).or_default();
        let Some(given) = expected.running.take() else { return };
        self.queue.finish(&Arc::from(key), outcome, self.now);
        let is_done = matches!(outcome, Outcome::Done | Outcome::Again(_));
        expected.given_back = if is_done { 0 } else { expected.given_back + 1 };
        match outcome {
            Outcome::FailedFor(_) | Outcome::GaveUp => unreachable!("only a controller ends so"),
            Outcome::Unrun => expected.wanted = Some(Priority::Change),
            Outcome::Failed => {
                expected.left_by_run =
                    Some(self.now + MAX.min(FIRST * 2u32.pow(expected.failures.min(20))));
                expected.failures += 1;
            }
            Outcome::Done | Outcome::Again(_) => (expected.done, expected.failures) = (given, 0),
        }
        if let Outcome::Again(after) = outcome {
            expected.left_by_run = Some(self.now + after);
        }
    }
}

fn run(seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let merges = random.bool();
    let buffer_bytes = if merges { 0 } else { usize::MAX };
    let queue =
        WorkQueue::new(QueueSettings { first_backoff: FIRST, max_backoff: MAX, buffer_bytes });
    let mut world = World { queue, model: BTreeMap::new(), merges, now: Instant::now() };
    for _ in 0..300 {
        let longest = if one_in(random, 30) { 5000 } else { 5 };
        world.now += Duration::from_millis(random.u64(..longest));
        let key = pick(random, &KEYS);
        let wait = Duration::from_millis(random.u64(1..200));
        match random.u8(..10) {
            0 | 1 => world.add(key, pick(random, &[Priority::Change, Priority::Routine])),
            2 => {
                world.queue.add_at(key, world.now + wait);
                let asked_for = &mut world.model.entry(key).or_default().asked_for;
                *asked_for = asked_for.iter().copied().chain([world.now + wait]).min();
            }
            3..6 => _ = world.pop(),
            // A worker whose answer is lost counts as one that failed.
            _ => world.finish(
                key,
                pick(
                    random,
                    &[Outcome::Done, Outcome::Failed, Outcome::Unrun, Outcome::Again(wait)],
                ),
            ),
        }
    }
    world.now += Duration::from_secs(5);
    KEYS.into_iter().for_each(|key| world.finish(key, Outcome::Done));
    while world.pop() {
        KEYS.into_iter().for_each(|key| world.finish(key, Outcome::Done));
    }
    assert!(world.model.values().all(|it| it.done == it.added));
    world.queue.close();
    assert!(world.queue.is_drained() && world.queue.deadline().is_none());
}

#[test]
fn the_queue_hands_out_each_key_when_and_as_the_model_says() {
    for_each_seed(run);
}
