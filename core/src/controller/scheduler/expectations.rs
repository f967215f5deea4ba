//! What the caches must show before a key's next reconcile, and when to ask the server instead.
//!
//! Each expectation is checked when it is made and when its object changes, and is then forgotten
//! for good. The server is asked only about a write with no answer, or when a watch that is current
//! fails to show one, as after an etcd restore.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

use crate::informer::Backoff;
use crate::object::compare_versions;
use crate::selector::Selector;
use crate::store::{Coverage, View};
use crate::{ErrorKind, Result};

/// How long a current watch gets to show a write. It doubles with each look at the server.
pub(super) const CACHE_TIMEOUT: Duration = Duration::from_secs(10);
/// The same, where it may have shown it already.
const CACHE_TIMEOUT_IN_DOUBT: Duration = Duration::from_millis(200);
const MAX_DOUBLINGS: u32 = 6;
/// So that lookups leave the rate limit to the handlers.
const LOOKUPS_AT_ONCE: usize = 4;
/// How often a lookup is repeated in a namespace that forbids it.
const RETRY_FORBIDDEN: Duration = Duration::from_secs(5);
/// Starts the owner of what all keys of a namespace wait for, and no key.
pub(super) const NAMESPACE: char = '\u{1}';

pub(super) fn namespace_owner(namespace: &str) -> Arc<str> {
    format!("{NAMESPACE}{namespace}").into()
}

/// What is known of one object.
#[derive(Clone, Debug)]
pub(super) enum Fact {
    Unknown,
    /// `is_selected` is `None` if only the server can tell.
    Present {
        version: String,
        is_selected: Option<bool>,
    },
    /// The watch did not select it at this version.
    Absent {
        version: String,
    },
    Gone {
        uid: String,
    },
    TerminatingOrGone {
        uid: String,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum CacheState {
    Shown,
    Behind,
    InDoubt,
    Unknown,
}

/// A consistent list of what one watch selects.
#[derive(Debug)]
pub(crate) struct Lookup {
    pub watch: usize,
    /// An object's key, or the start of all keys in a namespace (`shop/`), or empty for all.
    pub target: Arc<str>,
    /// It answers for the expectations up to this one.
    serial: u64,
}

#[derive(Default)]
pub(crate) struct Listing {
    /// The key and version of each object.
    pub objects: Vec<(String, String)>,
    pub version: String,
}

struct Expectation {
    serial: u64,
    owner: Arc<str>,
    fact: Fact,
}

/// Those on one object, which are met in order: one that was made and deleted must be seen to come
/// before its absence counts.
#[derive(Default)]
struct ObjectExpectations {
    expected: VecDeque<Expectation>,
    due: Option<Instant>,
    looks: u32,
    is_looked_up: bool,
}

struct Cache {
    view: Arc<View>,
    current_since: Option<Instant>,
    entries: HashMap<Arc<str>, ObjectExpectations>,
    /// How many writes to each object are on their way.
    unanswered: HashMap<String, usize>,
}

pub(super) struct Expectations {
    caches: Vec<Cache>,
    /// How many each owner has, its unanswered writes included.
    counts: HashMap<Arc<str>, usize>,
    /// The owners whose last expectation was met.
    pub satisfied: Vec<Arc<str>>,
    due: BTreeSet<(Instant, usize, Arc<str>)>,
    serial: u64,
    lookups: usize,
    backoff: Backoff,
    /// Since a lookup failed: when the next may begin.
    not_before: Option<Instant>,
}

impl Expectations {
    pub(super) fn new(seed: u64) -> Self {
        let backoff = Backoff::new(seed);
        Self {
            caches: Default::default(),
            counts: Default::default(),
            satisfied: Default::default(),
            due: Default::default(),
            serial: 0,
            lookups: 0,
            backoff,
            not_before: None,
        }
    }

    /// Begins a term, in which no earlier lookup is answered. Watches are only ever added.
    pub(super) fn start(&mut self, views: impl Iterator<Item = Arc<View>>, now: Instant) {
        let cache = |view| Cache {
            view,
            current_since: None,
            entries: HashMap::default(),
            unanswered: HashMap::default(),
        };
        self.caches.extend(views.skip(self.caches.len()).map(cache));
        self.lookups = 0;
        for watch in 0..self.caches.len() {
            self.caches[watch].entries.values_mut().for_each(|it| it.is_looked_up = false);
            self.caches[watch].current_since = None;
            self.check_all(watch, now);
        }
    }

    pub(super) fn has_any(&self, owner: &str) -> bool {
        self.counts.contains_key(owner)
    }

    pub(super) fn are_all_current(&self) -> bool {
        self.caches.iter().all(|it| it.current_since.is_some())
    }

    /// Makes `owner` wait until [`Self::count_down`].
    pub(super) fn count_up(&mut self, owner: &Arc<str>) {
        *self.counts.entry(owner.clone()).or_default() += 1;
    }

    pub(super) fn count_down(&mut self, owner: &Arc<str>) {
        if self.counts.get_mut(owner).is_some_and(|it| std::mem::replace(it, *it - 1) == 1) {
            self.counts.remove(owner);
            self.satisfied.push(owner.clone());
        }
    }

    /// Holds an object in doubt until [`Self::answer`].
    pub(super) fn send(&mut self, watch: usize, target: &str) {
        if let Some(cache) = self.caches.get_mut(watch) {
            *cache.unanswered.entry(target.to_owned()).or_default() += 1;
        }
    }

    pub(super) fn answer(&mut self, watch: usize, target: &str) {
        let Some(Cache { unanswered, .. }) = self.caches.get_mut(watch) else { return };
        if unanswered.get_mut(target).is_some_and(|it| std::mem::replace(it, *it - 1) == 1) {
            unanswered.remove(target);
        }
    }

    /// Whether every write to an object is answered and shown, even if its event is yet to be heard.
    pub(super) fn are_met(&self, watch: usize, target: &str) -> bool {
        self.caches.get(watch).is_some_and(|Cache { view, entries, unanswered, .. }| {
            let mut expected = entries.get(target).into_iter().flat_map(|it| &it.expected);
            !unanswered.contains_key(target)
                && expected.all(|it| it.fact.verdict(view, target) == CacheState::Shown)
        })
    }

    pub(super) fn expect(
        &mut self,
        owner: &Arc<str>,
        (watch, target): (usize, &str),
        fact: Fact,
        now: Instant,
    ) {
        let Some(Cache { view, entries, .. }) = self.caches.get_mut(watch) else { return };
        if !entries.contains_key(target) && fact.verdict(view, target) == CacheState::Shown {
            return;
        }
        self.serial += 1;
        let expectation = Expectation { serial: self.serial, owner: owner.clone(), fact };
        entries.entry(target.into()).or_default().expected.push_back(expectation);
        self.count_up(owner);
        self.check(watch, target, now);
    }

    /// After a relist or a change of health, which may settle anything without an event.
    pub(super) fn check_all(&mut self, watch: usize, now: Instant) {
        let Cache { view, current_since, entries, .. } = &mut self.caches[watch];
        let health = view.health_of_served();
        // A kind that is gone will show nothing more.
        let is_gone = health.error.as_ref().is_some_and(|it| it.kind() == ErrorKind::NotFound);
        if !health.is_current() && !is_gone {
            *current_since = None;
        } else if current_since.is_none() {
            *current_since = Some(now);
            self.not_before = self.not_before.map(|_| now);
        }
        let targets: Vec<_> = entries.keys().cloned().collect();
        targets.iter().for_each(|target| self.check(watch, target, now));
    }

    pub(super) fn check(&mut self, watch: usize, target: &str, now: Instant) {
        self.settle(watch, target, now);
    }

    /// Drops those on one object that are met. The result is the verdict on the next.
    fn settle(&mut self, watch: usize, target: &str, now: Instant) -> Option<CacheState> {
        let Cache { view, entries, .. } = self.caches.get_mut(watch)?;
        let (target, mut entry) = entries.remove_entry(target)?;
        let mut met = Vec::new();
        let verdict = loop {
            match entry.expected.front().map(|it| it.fact.verdict(view, &target)) {
                Some(CacheState::Shown) => met.extend(entry.expected.pop_front()),
                verdict => break verdict,
            }
        };
        if let Some(due) = entry.due.take_if(|_| !met.is_empty() || verdict.is_none()) {
            self.due.remove(&(due, watch, target.clone()));
        }
        if let Some(verdict) = verdict {
            if entry.due.is_none() && !entry.is_looked_up {
                let due = *entry.due.insert(now + verdict.cache_timeout(entry.looks));
                self.due.insert((due, watch, target.clone()));
            }
            entries.insert(target, entry);
        } else if entries.is_empty() {
            entries.shrink_to(64);
        }
        met.iter().for_each(|it| self.count_down(&it.owner));
        verdict
    }

    /// When [`Self::poll_lookup`] is due.
    pub(super) fn deadline(&self) -> Option<Instant> {
        let (first, ..) = self.due.first().filter(|_| self.lookups < LOOKUPS_AT_ONCE)?;
        Some(self.not_before.map_or(*first, |it| it.max(*first)))
    }

    pub(super) fn poll_lookup(&mut self, now: Instant) -> Option<Lookup> {
        while self.deadline().is_some_and(|it| it <= now) {
            let (_, watch, target) = self.due.first().cloned()?;
            let Some(verdict) = self.settle(watch, &target, now) else { continue };
            let Cache { current_since, entries, .. } = &mut self.caches[watch];
            let entry = entries.get_mut(&target)?;
            let Some(due) = entry.due.take_if(|it| *it <= now) else { continue };
            self.due.remove(&(due, watch, target.clone()));
            // A watch that is behind needs no second opinion, and is checked when it recovers.
            let from = current_since.map(|since| since + verdict.cache_timeout(entry.looks));
            if verdict == CacheState::Unknown || from.is_some_and(|it| it <= now) {
                entry.is_looked_up = true;
                self.lookups += 1;
                return Some(Lookup { watch, target, serial: self.serial });
            }
            entry.due = from;
            self.due.extend(from.map(|from| (from, watch, target)));
        }
        None
    }

    /// Expects what the server holds in place of what was asked about. `None` is a missing kind.
    ///
    /// It fails only with the first of several failures in a row.
    pub(super) fn handle_listing(
        &mut self,
        Lookup { watch, target, serial }: Lookup,
        listing: Result<Option<Listing>>,
        now: Instant,
    ) -> Result<()> {
        self.lookups -= 1;
        let Cache { view, entries, .. } = &mut self.caches[watch];
        let Some(entry) = entries.get_mut(&target).filter(|it| it.is_looked_up) else {
            return Ok(());
        };
        entry.is_looked_up = false;
        let listing = match listing {
            Ok(listing) => listing,
            // The namespace may be gone, and its rights with it.
            Err(error)
                if error.kind() == ErrorKind::Forbidden
                    && view.coverage(split(&target).0) == Coverage::Unknown =>
            {
                None
            }
            // A watch that is open outlasts its right. Only the keys of that namespace wait for it.
            Err(error)
                if error.kind() == ErrorKind::Forbidden
                    && view.is_divided()
                    && let Some(namespace) = split(&target).0 =>
            {
                let owner = namespace_owner(namespace);
                let is_first = entry.expected.iter().all(|it| it.owner != owner);
                let expectation = Expectation { serial, owner: owner.clone(), fact: Fact::Unknown };
                let freed = std::mem::replace(&mut entry.expected, [expectation].into());
                let due = *entry.due.insert(now + RETRY_FORBIDDEN);
                self.due.insert((due, watch, target));
                self.count_up(&owner);
                freed.iter().for_each(|it| self.count_down(&it.owner));
                return if is_first { Err(error) } else { Ok(()) };
            }
            Err(error) => {
                let is_first = self.not_before.is_none();
                if self.not_before.is_none_or(|it| it <= now) {
                    self.not_before = Some(now + self.backoff.after_failure());
                }
                self.check(watch, &target, now);
                return if is_first { Err(error) } else { Ok(()) };
            }
        };
        self.not_before = None;
        self.backoff.reset();
        entry.looks += 1;
        let facts = listing.map(|it| facts_in(it, view, &target)).unwrap_or_default();
        let answered = entry.expected.iter_mut().take_while(|it| it.serial <= serial);
        if let [(key, fact)] = &facts[..]
            && *key == *target
        {
            answered.for_each(|it| it.fact = fact.clone());
        } else {
            let count = answered.count();
            let owners: Vec<_> = entry.expected.drain(..count).map(|it| it.owner).collect();
            for owner in &owners {
                for (key, fact) in &facts {
                    self.expect(owner, (watch, key), fact.clone(), now);
                }
                self.count_down(owner);
            }
        }
        self.check(watch, &target, now);
        Ok(())
    }
}

/// What a listing says and the cache does not show yet.
fn facts_in(
    Listing { objects, version }: Listing,
    view: &View,
    target: &str,
) -> Vec<(String, Fact)> {
    let cached = match split(target) {
        (namespace, "") => view.list(namespace, &Selector::default()).unwrap_or_default(),
        _ => view.get(target).ok().flatten().into_iter().collect(),
    };
    let listed: HashSet<_> = objects.iter().map(|(key, _)| key.as_str()).collect();
    let leftover = cached.iter().map(|it| it.key()).filter(|key| !listed.contains(key));
    let mut facts: Vec<_> =
        leftover.map(|key| (key.to_owned(), Fact::Absent { version: version.clone() })).collect();
    let present = |(key, version)| (key, Fact::Present { version, is_selected: Some(true) });
    facts.extend(objects.into_iter().map(present));
    facts.retain(|(key, fact)| fact.verdict(view, key) != CacheState::Shown);
    facts
}

/// The namespace and the name of a target.
pub(crate) fn split(target: &str) -> (Option<&str>, &str) {
    target.split_once('/').map_or((None, target), |(namespace, name)| (Some(namespace), name))
}

impl Fact {
    fn verdict(&self, view: &View, key: &str) -> CacheState {
        // It will show nothing there, and no handler can take that for the server's state.
        if matches!(view.coverage(split(key).0), Coverage::Forbidden | Coverage::Outside) {
            return CacheState::Shown;
        }
        let is_shown = match (self, view.get(key).ok().flatten()) {
            (Self::Unknown, _) => return CacheState::Unknown,
            (Self::Present { version, .. }, Some(cached)) => {
                compare_versions(cached.resource_version(), version).map(|it| it.is_ge())
            }
            (Self::Present { is_selected: Some(false), .. }, None) => Some(true),
            (Self::Present { version, is_selected }, None) => {
                let has_reached = view.has_reached(split(key).0, version);
                has_reached.filter(|it| *it || is_selected.is_some())
            }
            (_, None) => Some(true),
            (Self::Absent { version }, Some(cached)) => {
                compare_versions(cached.resource_version(), version).map(|it| it.is_gt())
            }
            (Self::Gone { uid }, Some(cached)) => Some(cached.uid() != uid),
            (Self::TerminatingOrGone { uid }, Some(cached)) => {
                Some(cached.uid() != uid || cached.is_terminating())
            }
        };
        is_shown.map_or(CacheState::InDoubt, |it| {
            if it { CacheState::Shown } else { CacheState::Behind }
        })
    }
}

impl CacheState {
    fn cache_timeout(self, looks: u32) -> Duration {
        match self {
            Self::Shown | Self::Unknown => Duration::ZERO,
            Self::InDoubt => CACHE_TIMEOUT_IN_DOUBT * (1 << looks.min(MAX_DOUBLINGS)),
            Self::Behind => CACHE_TIMEOUT * (1 << looks.min(MAX_DOUBLINGS)),
        }
    }
}
