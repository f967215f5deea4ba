//! Single cases of the scheduler, step by step.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::cache::Cache;
use crate::controller::scheduler::{Action, Answer, Listing, Lookup, Scheduler, Write};
use crate::object::Object;
use crate::queue::{Outcome, QueueSettings, WorkQueue};
use crate::store::Delta;

const KEY: &str = "a";

/// One primary, which is running.
struct Case {
    scheduler: Scheduler,
    queue: WorkQueue,
    cache: Cache,
    now: Instant,
    lookups: Vec<Lookup>,
    warnings: Vec<String>,
}

fn object(name: &str, version: impl ToString, mut fields: Value) -> Object {
    fields["metadata"] =
        json!({ "name": name, "uid": name, "resourceVersion": version.to_string() });
    Object::from_json(fields.to_string()).unwrap()
}

fn with_status(version: u32) -> Object {
    object(KEY, version, json!({ "status": { "checked": version } }))
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

impl Case {
    fn new(first: Object) -> Self {
        let settings = QueueSettings {
            first_backoff: seconds(2),
            max_backoff: seconds(1000),
            buffer_bytes: 0,
        };
        let scheduler = Scheduler::new(1, 0);
        let queue = WorkQueue::new(settings);
        let cache = Cache::new();
        let now = Instant::now();
        let mut case =
            Self { scheduler, queue, cache, now, lookups: Vec::new(), warnings: Vec::new() };
        case.cache.subscribe();
        case.begin_term();
        case.show(first, false);
        assert!(case.runs_within(Duration::ZERO));
        case
    }

    fn begin_term(&mut self) {
        self.scheduler.handle_start([self.cache.view.clone()].into_iter(), self.now);
        self.scheduler.handle_open(self.now);
    }

    fn show(&mut self, object: Object, deleted: bool) {
        let keys = [object.key().to_owned()];
        self.cache.apply([Delta { object, deleted }]);
        let event = self.cache.next_event().unwrap();
        self.scheduler.handle_event(&mut self.queue, (0, event), &keys, self.now);
    }

    fn send(&mut self, target: &str) -> Write {
        let watches = vec![(0, self.cache.view.get(target).unwrap())];
        let write = Write {
            is_own: true,
            owner: KEY.into(),
            target: target.into(),
            watches,
            manager: "m".into(),
            is_status: true,
            is_deletion: false,
        };
        self.scheduler.handle_write(&write);
        write
    }

    fn answer(&mut self, write: &Write, answer: Answer) {
        self.scheduler.handle_answer(
            &mut self.queue,
            (write, &answer),
            |_, _| Some(true),
            self.now,
        );
    }

    fn write(&mut self, target: &str, answer: Answer) {
        let write = self.send(target);
        self.answer(&write, answer);
    }

    /// The event comes before the reply for even versions, and after it for odd ones.
    fn write_status(&mut self, version: u32) {
        let write = self.send(KEY);
        version.is_multiple_of(2).then(|| self.show(with_status(version), false));
        self.answer(&write, Answer::Stored(with_status(version)));
        (!version.is_multiple_of(2)).then(|| self.show(with_status(version), false));
    }

    fn end(&mut self, outcome: Outcome) {
        self.scheduler.handle_outcome(&mut self.queue, &Arc::from(KEY), outcome, self.now);
    }

    /// Moves the time on until a reconcile begins, or for all of `span`.
    fn runs_within(&mut self, span: Duration) -> bool {
        let end = self.now + span;
        loop {
            match self.scheduler.poll(&mut self.queue, self.now) {
                Some(Action::Reconcile(_)) => return true,
                Some(Action::LookUp(lookup)) => self.lookups.push(lookup),
                Some(Action::Warn(warning)) => self.warnings.push(warning),
                Some(_) => {}
                None if self.now == end => return false,
                None => {
                    self.now = self.scheduler.deadline(&self.queue).map_or(end, |it| it.min(end))
                }
            }
        }
    }

    fn list(&mut self, objects: &[(&str, &str)], version: &str) {
        let objects =
            objects.iter().map(|(key, version)| (key.to_string(), version.to_string())).collect();
        let listing = Listing { objects, version: version.into() };
        self.scheduler.handle_listing(self.lookups.pop().unwrap(), Ok(Some(listing)), self.now);
    }
}

#[test]
fn a_definite_answer_needs_no_second_look() {
    let mut case = Case::new(with_status(1));
    (0..1800).for_each(|it| case.write(&it.to_string(), Answer::Absent));
    case.write(KEY, Answer::Unchanged);
    case.end(Outcome::Again(Duration::ZERO));
    assert!(case.runs_within(Duration::ZERO) && case.lookups.is_empty());
}

#[test]
fn a_key_waits_out_an_outage_with_one_warning_and_no_request() {
    let mut case = Case::new(with_status(1));
    case.cache.set_live(false);
    case.scheduler.handle_status(0, case.now);
    case.write(KEY, Answer::Stored(with_status(2)));
    case.end(Outcome::Again(Duration::ZERO));
    assert!(!case.runs_within(seconds(90)));
    let wait = case.scheduler.longest_wait(&case.queue, case.now).unwrap();
    assert_eq!((wait.time, wait.reason), (seconds(90), "the caches"));
    assert_eq!(case.scheduler.overdue_keys(&case.queue, case.now), 1);

    case.cache.set_live(true);
    case.scheduler.handle_status(0, case.now);
    assert!(!case.runs_within(seconds(9)));
    case.show(with_status(2), false);
    assert!(case.runs_within(Duration::ZERO) && case.lookups.is_empty());
    assert_eq!(case.warnings, ["puts a off: the caches lack its last writes"]);
}

#[test]
fn a_write_that_a_restore_took_back_is_asked_about_once() {
    let mut case = Case::new(with_status(1));
    case.write(KEY, Answer::Stored(with_status(9)));
    case.end(Outcome::Again(Duration::ZERO));
    assert!(!case.runs_within(seconds(10)) && case.lookups.len() == 1);
    case.list(&[(KEY, "1")], "3");
    assert!(case.runs_within(Duration::ZERO) && case.lookups.is_empty());
}

#[test]
fn versions_that_cannot_be_compared_are_matched_exactly() {
    let state = |version| object(KEY, version, json!({ "status": version }));
    let mut case = Case::new(state("zzz"));
    case.write(KEY, Answer::Stored(state("b")));
    case.end(Outcome::Again(Duration::ZERO));
    assert!(!case.runs_within(seconds(1)));
    case.list(&[(KEY, "c")], "");
    assert!(!case.runs_within(Duration::ZERO));
    case.show(state("c"), false);
    assert!(case.runs_within(Duration::ZERO));
}

#[test]
fn a_chain_of_own_writes_starts_promptly_and_then_backs_off_with_one_warning() {
    let mut case = Case::new(with_status(1));
    let began = case.now;
    let mut times = Vec::new();
    while case.now < began + seconds(10) {
        times.push(case.now - began);
        case.write_status(times.len() as u32 + 1);
        case.end(Outcome::Done);
        assert!(case.runs_within(seconds(1000)) && times.len() <= 40);
    }
    assert_eq!(times[16], Duration::ZERO);
    let [warning] = &case.warnings[..] else { panic!("{:?}", case.warnings) };
    assert!(warning.contains("changing status.checked of a"), "{warning}");

    case.write_status(100);
    case.end(Outcome::Done);
    case.show(with_status(101), false);
    assert!(case.runs_within(Duration::ZERO), "another's change waits");
}

#[test]
fn own_writes_do_not_cut_a_backoff_short() {
    let mut case = Case::new(with_status(1));
    case.write_status(2);
    case.write(KEY, Answer::Stored(with_status(3)));
    case.end(Outcome::Failed);
    case.show(with_status(3), false);
    assert!(!case.runs_within(Duration::from_millis(1999)) && case.runs_within(seconds(1)));
}

#[test]
fn a_change_that_a_needless_write_was_answered_with_is_anothers() {
    let mut case = Case::new(with_status(1));
    let edited = object(KEY, 2, json!({ "spec": "fixed", "status": { "checked": 1 } }));
    case.write(KEY, Answer::Stored(edited.clone()));
    case.end(Outcome::Failed);
    case.show(edited, false);
    assert!(case.runs_within(Duration::ZERO));
}

#[test]
fn a_handler_that_fails_every_other_time_is_slowed_too() {
    let mut case = Case::new(with_status(1));
    for version in 2..30 {
        case.write_status(version);
        case.end(if version % 2 == 0 { Outcome::Failed } else { Outcome::Done });
        assert!(case.runs_within(seconds(1000)));
    }
    assert_eq!(case.warnings.len(), 1);
}

#[test]
fn a_handler_that_outlives_its_term_keeps_its_key_and_its_worker() {
    let mut case = Case::new(with_status(1));
    case.scheduler.handle_stop(seconds(20), case.now);
    assert!(!case.runs_within(seconds(79)) && case.scheduler.deadlock(case.now).is_none());
    case.begin_term();
    case.show(with_status(2), false);
    assert!(!case.runs_within(seconds(1)));
    assert_eq!(case.scheduler.deadlock(case.now), Some(KEY));
    case.end(Outcome::Unrun);
    assert!(case.runs_within(Duration::ZERO));
}

#[test]
fn keys_of_deleted_objects_leave_the_queue_while_every_worker_is_busy() {
    let mut case = Case::new(with_status(1));
    for name in (0..1000).map(|it| it.to_string()) {
        case.show(object(&name, 2, json!({})), false);
        case.queue.add_at(&name, case.now + seconds(3600));
        case.show(object(&name, 3, json!({})), true);
        case.scheduler.handle_deletion(&mut case.queue, &name, case.now);
    }
    assert_eq!((case.queue.len(), case.queue.deadline()), (1, None));
}
