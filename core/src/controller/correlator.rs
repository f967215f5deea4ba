//! Folds repeated and similar Kubernetes Events, and drops a flood of them, as client-go does:
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/record/events_cache.go>

use std::time::{Duration, Instant};

use foldhash::HashSet;
use lru::LruCache;

use super::EventLevel;
use crate::client::Bucket;
use crate::object::Object;

const REMEMBERED: usize = 4096;
/// From this many messages for one reason on, they are one Event.
const MAX_SIMILAR: usize = 10;
/// After this long with none, similar ones count from nothing again.
const SIMILAR_WITHIN: Duration = Duration::from_secs(600);
const BURST: u32 = 25;
const REFILL: Duration = Duration::from_secs(300);

pub(super) struct EventRecord {
    pub level: EventLevel,
    pub reason: String,
    pub message: String,
}

/// The Event to write.
#[derive(Debug, PartialEq)]
pub(super) struct Correlated {
    pub name: String,
    pub count: u32,
    pub message: String,
}

/// An object's uid, a type and a reason.
type AggregateKey = (String, EventLevel, String);

pub(crate) struct Correlator {
    similar: LruCache<AggregateKey, (HashSet<String>, Instant)>,
    /// The name and count of each Event. A combined one has no message of its own.
    counts: LruCache<(AggregateKey, Option<String>), (String, u32)>,
    /// By uid and type, so that routine Events cannot crowd out a warning.
    budgets: LruCache<(String, EventLevel), Bucket>,
}

impl Default for Correlator {
    fn default() -> Self {
        // A cache that is made with its bound takes all its room at once.
        Self {
            similar: LruCache::unbounded(),
            counts: LruCache::unbounded(),
            budgets: LruCache::unbounded(),
        }
    }
}

impl Correlator {
    /// `None` if it is not to be sent. It still counts, in the next one that is.
    pub(super) fn correlate(
        &mut self,
        object: &Object,
        note: &EventRecord,
        now: Instant,
    ) -> Option<Correlated> {
        let topic = (object.uid().to_owned(), note.level, note.reason.clone());
        let is_combined = self.is_combined(&topic, &note.message, now);
        let fresh = || {
            let stem = &object.name()[..object.name().floor_char_boundary(200)];
            (format!("{}.{:016x}", stem.trim_end_matches(['-', '.']), fastrand::u64(..)), 0)
        };
        let own_message = (!is_combined).then(|| note.message.clone());
        let (name, count) = entry(&mut self.counts, (topic, own_message), fresh);
        *count += 1;
        let subject = (object.uid().to_owned(), note.level);
        let budget = entry(&mut self.budgets, subject, || Bucket::new(REFILL, BURST, now));
        (budget.next_token() <= now).then(|| budget.take(now))?;
        let prefix = if is_combined { "(combined from similar events): " } else { "" };
        Some(Correlated {
            name: name.clone(),
            count: *count,
            message: [prefix, &note.message].concat(),
        })
    }

    fn is_combined(&mut self, topic: &AggregateKey, message: &str, now: Instant) -> bool {
        let (messages, last) =
            entry(&mut self.similar, topic.clone(), || (HashSet::default(), now));
        if now - std::mem::replace(last, now) > SIMILAR_WITHIN {
            messages.clear();
        }
        if messages.len() < MAX_SIMILAR - 1 {
            messages.insert(message.to_owned());
        }
        !messages.contains(message)
    }
}

fn entry<K: std::hash::Hash + Eq, V>(
    cache: &mut LruCache<K, V>,
    key: K,
    fresh: impl FnOnce() -> V,
) -> &mut V {
    if cache.len() >= REMEMBERED && !cache.contains(&key) {
        cache.pop_lru();
    }
    cache.get_or_insert_mut(key, fresh)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(
        correlator: &mut Correlator,
        level: EventLevel,
        message: u32,
        now: Instant,
    ) -> Option<Correlated> {
        let object = Object::from_json(r#"{"metadata":{"name":"a","uid":"u"}}"#).unwrap();
        let note = EventRecord { level, reason: "Why".into(), message: message.to_string() };
        correlator.correlate(&object, &note, now)
    }

    #[test]
    fn a_flood_of_messages_makes_ten_events_in_25_writes_and_all_are_counted() {
        let correlator = &mut Correlator::default();
        let now = Instant::now();
        let sent: Vec<_> =
            (0..300).filter_map(|it| record(correlator, EventLevel::Normal, it, now)).collect();
        let names: HashSet<_> = sent.iter().map(|it| &it.name).collect();
        assert_eq!((sent.len(), names.len()), (25, 10));
        assert!(record(correlator, EventLevel::Warning, 0, now).is_some());

        let later = record(correlator, EventLevel::Normal, 300, now + REFILL).unwrap();
        assert_eq!((&*later.message, later.count), ("(combined from similar events): 300", 292));
        assert_eq!(record(correlator, EventLevel::Normal, 301, now + REFILL), None);
        let afresh = record(correlator, EventLevel::Normal, 302, now + REFILL * 4).unwrap();
        assert_eq!((&*afresh.message, afresh.count), ("302", 1));
    }
}
