//! Tells the events of a key's own writes from everybody else's, and slows a chain of them.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::{Answer, Write};
use crate::json;
use crate::object::Object;
use crate::store::{Event, EventKind};

/// So many reconciles in a row may be woken by nothing but the one before, and run at once.
pub(super) const PROMPT_CHAIN: u32 = 20;
const FIRST_DELAY: Duration = Duration::from_millis(100);
const LONGEST_DELAY: Duration = Duration::from_secs(1000);
/// Past this many events that outran their replies, more count as somebody else's.
const MAX_EARLY: usize = 4096;
/// What the server changes with every write.
const BOOKKEEPING: [&[&str]; 3] =
    [&["metadata", "resourceVersion"], &["metadata", "managedFields"], &["metadata", "generation"]];

#[derive(PartialEq)]
pub(super) enum Author {
    /// The reconcile that runs now, or ran last.
    Own,
    /// One before that, so the last began with this in its cache.
    Earlier,
    Other,
    /// It is judged again once the key's writes are answered.
    Undecided,
}

/// An event of one watch, and whether it passed that watch's filters.
#[derive(Clone)]
pub(super) struct Heard {
    pub watch: usize,
    pub event: Event,
    pub wakes: bool,
}

/// By watch, and by key and version or else the uid that was deleted: the write's field manager,
/// and whether it was to the status.
type Marks = HashMap<(usize, String), (Arc<str>, bool)>;

#[derive(Default)]
struct History {
    unanswered: usize,
    early: Vec<Heard>,
    latest: Marks,
    earlier: Marks,
    chain: u32,
    /// Whether the last reconcile's own write is a reason for the next.
    is_chained: bool,
}

#[derive(Default)]
pub(super) struct OwnWrites(HashMap<Arc<str>, History>);

impl OwnWrites {
    pub(super) fn begin_reconcile(&mut self, key: &str) {
        if let Some(history) = self.0.get_mut(key) {
            history.earlier = std::mem::take(&mut history.latest);
            history.chain *= u32::from(std::mem::take(&mut history.is_chained));
        }
    }

    pub(super) fn send(&mut self, write: &Write) {
        self.0.entry(write.owner.clone()).or_default().unanswered += 1;
    }

    /// Returns the events that can be judged now.
    pub(super) fn answer(
        &mut self,
        write: &Write,
        answer: &Answer,
        selects: impl Fn(usize, &Object) -> Option<bool>,
    ) -> Vec<Heard> {
        let history = self.0.entry(write.owner.clone()).or_default();
        for (watch, before) in &write.watches {
            let is_news = |after: &Object| match before {
                Some(before) => before.resource_version() != after.resource_version(),
                None => selects(*watch, after) != Some(false),
            };
            let mark = match answer {
                Answer::Stored(object) if is_news(object) => version_mark(object),
                Answer::Deleted { uid, .. } => uid.clone(),
                _ => continue,
            };
            history.latest.insert((*watch, mark), (write.manager.clone(), write.is_status));
        }
        history.unanswered = history.unanswered.saturating_sub(1);
        if history.unanswered == 0 { std::mem::take(&mut history.early) } else { Vec::new() }
    }

    pub(super) fn judge(&mut self, key: &str, heard: &Heard) -> Author {
        let Heard { watch, event, .. } = heard;
        let (Some(history), Some(object)) = (self.0.get_mut(key), event.object()) else {
            return Author::Other;
        };
        let (version, uid) = ((*watch, version_mark(object)), (*watch, object.uid().to_owned()));
        let take = |marks: &mut Marks| match event.kind() {
            EventKind::Deleted => marks.remove(&version).or(marks.remove(&uid)),
            // A Pod is marked as terminating first, even if it goes at once.
            _ => marks
                .remove(&version)
                .or(marks.get(&uid).filter(|_| object.is_terminating()).cloned()),
        };
        if take(&mut history.earlier).is_some() {
            Author::Earlier
        } else if let Some((manager, is_status)) = take(&mut history.latest) {
            if may_hide_others(event, &manager, is_status) { Author::Other } else { Author::Own }
        } else if history.unanswered > 0 && history.early.len() < MAX_EARLY {
            history.early.push(heard.clone());
            Author::Undecided
        } else {
            Author::Other
        }
    }

    /// Counts the last reconcile as a link of the chain. `None` if it was counted before.
    pub(super) fn extend_chain(&mut self, key: &str) -> Option<Duration> {
        let history = self.0.entry(key.into()).or_default();
        (!std::mem::replace(&mut history.is_chained, true)).then_some(())?;
        history.chain += 1;
        let excess = history.chain.checked_sub(PROMPT_CHAIN + 1);
        Some(excess.map_or(Duration::ZERO, |it| LONGEST_DELAY.min(FIRST_DELAY * (1 << it.min(20)))))
    }

    /// A turn that called no handler neither extends the chain nor ends it.
    pub(super) fn skip_turn(&mut self, key: &str) {
        self.0.get_mut(key).into_iter().for_each(|it| it.is_chained = it.chain > 0);
    }

    pub(super) fn end_chain(&mut self, key: &str) {
        self.0.get_mut(key).into_iter().for_each(|it| (it.chain, it.is_chained) = (0, false));
    }

    /// Drops what is known of a key that is not running, unless more may come of it.
    pub(super) fn tidy(&mut self, key: &str) {
        let is_over = |it: &History| {
            it.unanswered == 0 && it.latest.is_empty() && it.earlier.is_empty() && !it.is_chained
        };
        if self.0.get(key).is_some_and(is_over) {
            self.forget(key);
        }
    }

    pub(super) fn forget(&mut self, key: &str) {
        self.0.remove(key);
        if self.0.is_empty() {
            self.0.shrink_to(64);
        }
    }
}

fn version_mark(object: &Object) -> String {
    [object.key(), " ", object.resource_version()].concat()
}

/// A write that changes nothing is answered with the version of the change before it.
fn may_hide_others(event: &Event, manager: &str, is_status: bool) -> bool {
    let Some((old, new)) = event.old().zip(event.object()).filter(|_| !event.is_missed()) else {
        return event.is_missed();
    };
    let (old, new) = (old.json(), new.json());
    let stamps = |body| {
        let entries = json::member_at(body, BOOKKEEPING[1]).unwrap_or_default();
        json::elements(entries).map(|it| ["manager", "time"].map(|key| json::string_at(it, &[key])))
    };
    let is_anothers = |stamp: [Option<_>; 2]| {
        stamp[0].as_deref() != Some(manager) && !stamps(&old).any(|known| known == stamp)
    };
    let beside_status = [BOOKKEEPING[0], BOOKKEEPING[1], &["status"]];
    stamps(&new).any(is_anothers)
        || is_status && json::first_difference(&old, &new, &beside_status).is_some()
}

/// What an event changes, in words and with no value: `changing status.checked of`.
pub(super) fn describe(event: &Event) -> String {
    let Some((old, new)) = event.old().zip(event.object()) else {
        return "creating or deleting".into();
    };
    let place = json::first_difference(&old.json(), &new.json(), &BOOKKEEPING);
    format!("changing {} of", place.map_or("a pruned field".into(), |it| it.to_string()))
}
