//! One handle, and the checks on what it shows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::reader::Reader;
use super::server::{Contents, NAMESPACES, Server, select};
use crate::object::Object;
use crate::selector::{Query, Selector};
use crate::simulation::{one_in, pick};
use crate::store::{Coverage, HealthState, Projection, View, ViewOptions};

const SELECTORS: [&str; 9] = [
    "",
    "app=web",
    "app=web,team=1",
    "app=web,team=2",
    "app=web,team in (2,3)",
    "app=db,team=1",
    "app!=web",
    "!app",
    "team>1",
];

/// A watch may go silent as it opens, after the one before ended early with changes unsent.
const LONGEST_UNNOTICED: Duration = Duration::from_secs(180);

pub(super) struct Handle {
    pub view: Arc<View>,
    pub queries: Vec<Query>,
    labels: Selector,
    projection: Projection,
    readers: Vec<Reader>,
    /// For each query, the earliest point of the server's timeline that it may still show.
    reached: Vec<usize>,
    honest_at: Instant,
    has_changed_namespaces: bool,
}

impl Handle {
    pub(super) fn new(random: &mut Rng, now: Instant) -> Self {
        let labels: Selector = pick(random, &SELECTORS).parse().unwrap();
        let [a, b] = NAMESPACES.map(Some);
        let choices = [&[None][..], &[None], &[a], &[a, b]];
        let namespaces = pick(random, &choices);
        let query = |namespace: &Option<&str>| Query {
            namespace: namespace.map(String::from),
            labels: labels.clone(),
            ..Query::default()
        };
        let queries: Vec<_> = namespaces.iter().map(query).collect();
        let dropped = pick(random, &[&[][..], &[], &["padding"], &["padding", "stamp"]]);
        let dropped: Vec<_> = dropped.iter().map(ToString::to_string).collect();
        let projection = Projection::parse(None, &dropped, false).unwrap();
        let indexes = vec![("team".to_owned(), "metadata.labels.team".parse().unwrap())];
        let is_divided = queries.len() > 1;
        let options = ViewOptions {
            projection: projection.clone(),
            indexes,
            is_divided,
            ..ViewOptions::default()
        };
        let view = Arc::new(View::new(options));
        let readers = vec![Reader::attach(&view, &labels, random)];
        let reached = vec![0; queries.len()];
        Self {
            view,
            queries,
            labels,
            projection,
            readers,
            reached,
            honest_at: now,
            has_changed_namespaces: false,
        }
    }

    /// One namespace starts or stops matching.
    pub(super) fn change_namespaces(&mut self, random: &mut Rng, now: Instant) {
        let namespace = Some(pick(random, &NAMESPACES).to_owned());
        if let Some(at) = self.queries.iter().position(|it| it.namespace == namespace) {
            self.queries.remove(at);
            self.reached.remove(at);
        } else {
            self.queries.push(Query { namespace, labels: self.labels.clone(), ..Query::default() });
            self.reached.push(0);
        }
        // One that comes back may be served by a watch that is behind the last.
        self.has_changed_namespaces = true;
        self.honest_at = now;
    }

    pub(super) fn step(&mut self, server: &Server, now: Instant, random: &mut Rng) {
        if self.readers.len() < 3 && one_in(random, 40) {
            self.readers.push(Reader::attach(&self.view, &self.labels, random));
        }
        for reader in self.readers.iter_mut().filter(|reader| !reader.is_stuck) {
            reader.read(random.usize(..4), server.restores > 0 || self.has_changed_namespaces);
        }
        let health = self.view.health();
        assert!(health.state != HealthState::Retrying || health.error.is_some());
        let up_to_date = self.view.is_synced() && self.check_whole(server);
        if up_to_date || !health.is_current() {
            self.honest_at = now;
        }
        assert!(now < self.honest_at + LONGEST_UNNOTICED, "it went stale in silence");
    }

    /// Checks that each part shows one whole state of the server, and none before the last that
    /// it showed. Returns whether that is the present one.
    fn check_whole(&mut self, server: &Server) -> bool {
        let mut up_to_date = true;
        for (query, reached) in self.queries.iter().zip(&mut self.reached) {
            let held = self.view.list(query.namespace.as_deref(), &Selector::default());
            let coverage = self.view.coverage(query.namespace.as_deref());
            assert!(coverage != Coverage::Unlisted || held.is_err(), "it passed for empty");
            let Ok(held) = held else {
                assert!(matches!(coverage, Coverage::Unlisted | Coverage::Forbidden));
                up_to_date = false;
                continue;
            };
            let shows = |at: &usize| {
                select(&server.timeline[*at], query).map(identity).eq(held.iter().map(identity))
            };
            let end = server.timeline.len();
            let before = 0..if server.restores > 0 { *reached } else { 0 };
            *reached = (*reached..end).chain(before).find(shows).expect("a state of the server");
            up_to_date &= shows(&(end - 1));
        }
        up_to_date
    }

    /// Once faults have ended, the contents, the index and every reader agree with the server.
    pub(super) fn check_settled(&mut self, server: &Server) -> Vec<Object> {
        assert_eq!(self.view.health().state, HealthState::Live);
        let latest = server.timeline.last().unwrap();
        let selected = self.queries.iter().flat_map(|query| select(latest, query));
        let pruned = selected.map(|it| (it.key().to_owned(), self.projection.apply(it.clone())));
        let expected: Contents = pruned.collect();
        let held = self.view.list(None, &Selector::default()).unwrap();
        assert_eq!(held, expected.values().cloned().collect::<Vec<_>>());
        let in_team = self.view.list(None, &"team=1".parse().unwrap()).unwrap();
        assert_eq!(self.view.lookup("team", "1", "").unwrap(), in_team);
        for reader in &mut self.readers {
            reader.read(usize::MAX, server.restores > 0 || self.has_changed_namespaces);
            assert_eq!(reader.folded, expected);
        }
        held
    }
}

fn identity(object: &Object) -> (&str, &str) {
    (object.uid(), object.resource_version())
}
