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
pub(super) struct WatchEvent {
    pub watch: usize,
    pub event: Event,
    pub wakes: bool,
}

/// What is remembered of a write until its event comes.
#[derive(Clone)]
struct Mark {
    manager: Arc<str>,
    is_status: bool,
    is_deletion: bool,
}

/// By watch, and by key and version or else the uid that was deleted.
type Marks = HashMap<(usize, String), Mark>;

#[derive(Default)]
struct History {
    unanswered: usize,
    early: Vec<WatchEvent>,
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
    ) -> Vec<WatchEvent> {
        let history = self.0.entry(write.owner.clone()).or_default();
        for (watch, before) in &write.watches {
            let is_news = |after: &Object| match before {
                Some(before) => before.resource_version() != after.resource_version(),
                None => selects(*watch, after) != Some(false),
            };
            let (id, is_deletion) = match (answer, before) {
                (Answer::Stored(it), _) if is_news(it) => {
                    (version_mark(it.key(), it.resource_version()), write.is_deletion)
                }
                (Answer::Scaled { version }, Some(it)) if it.resource_version() != version => {
                    (version_mark(it.key(), version), false)
                }
                (Answer::Deleted { uid, .. }, _) => (uid.clone(), true),
                (Answer::Evicted, Some(it)) => (it.uid().to_owned(), true),
                _ => continue,
            };
            let manager = write.manager.clone();
            let mark = Mark { manager, is_status: write.is_status, is_deletion };
            history.latest.insert((*watch, id), mark);
        }
        history.unanswered = history.unanswered.saturating_sub(1);
        if history.unanswered == 0 { std::mem::take(&mut history.early) } else { Vec::new() }
    }

    pub(super) fn judge(&mut self, key: &str, heard: &WatchEvent) -> Author {
        let WatchEvent { watch, event, .. } = heard;
        let (Some(history), Some(object)) = (self.0.get_mut(key), event.object()) else {
            return Author::Other;
        };
        let version = (*watch, version_mark(object.key(), object.resource_version()));
        let uid = (*watch, object.uid().to_owned());
        let take = |marks: &mut Marks| match event.kind() {
            EventKind::Deleted => marks.remove(&version).or(marks.remove(&uid)),
            // A Pod is marked as terminating first, even if it goes at once.
            _ => marks
                .remove(&version)
                .or(marks.get(&uid).filter(|_| object.is_terminating()).cloned()),
        };
        if take(&mut history.earlier).is_some() {
            Author::Earlier
        } else if let Some(mark) = take(&mut history.latest) {
            if may_hide_others(event, &mark) { Author::Other } else { Author::Own }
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

    /// The last turn does not end the chain, if there is one, and adds `links` to it.
    pub(super) fn keep_chain(&mut self, key: &str, links: u32) {
        if let Some(history) = self.0.get_mut(key).filter(|it| it.chain > 0) {
            history.chain += links;
            history.is_chained = true;
        }
    }

    /// A key that waits because it keeps waking itself.
    pub(super) fn slowed(&self) -> Option<&str> {
        let mut chained = self.0.iter().filter(|(_, it)| it.is_chained);
        chained.find(|(_, it)| it.chain > PROMPT_CHAIN).map(|(key, _)| &**key)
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

fn version_mark(key: &str, version: &str) -> String {
    [key, " ", version].concat()
}

/// A write that changes nothing is answered with the version of the change before it.
fn may_hide_others(event: &Event, mark: &Mark) -> bool {
    let Some((old, new)) = event.old().zip(event.object()).filter(|_| !event.is_missed()) else {
        return event.is_missed();
    };
    if mark.is_deletion || old.is_terminating() != new.is_terminating() {
        return !mark.is_deletion;
    }
    let old = old.json();
    let new = new.json();
    let entries = |body, are_ours: bool| {
        let all = json::elements(json::member_at(body, BOOKKEEPING[1]).unwrap_or_default());
        all.filter(move |it| {
            (json::string_at(it, &["manager"]).as_deref() == Some(&*mark.manager)) == are_ours
        })
    };
    let stamp = |entry| ["manager", "time"].map(|key| json::string_at(entry, &[key]));
    let is_new = |entry| !entries(&old, false).any(|known| stamp(known) == stamp(entry));
    // An edit within the second of its author's last one leaves every entry as it was.
    let has_edited = |ours| {
        let mut fields = entries(&new, ours).filter_map(|it| json::member(it, "fieldsV1"));
        !entries(&old, ours).eq(entries(&new, ours)) || fields.any(|it| differ_in(it, &old, &new))
    };
    let beside_status = [BOOKKEEPING[0], BOOKKEEPING[1], &["status"]];
    entries(&new, false).any(is_new)
        || !has_edited(true) && has_edited(false)
        || mark.is_status && json::first_difference(&old, &new, &beside_status).is_some()
}

/// Whether two values differ in one of a manager's `fields`. A list counts as one field.
/// <https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management>
fn differ_in(fields: &str, old: &str, new: &str) -> bool {
    let mut named = json::members(fields).filter(|it| it.key().starts_with("f:")).peekable();
    if named.peek().is_none() {
        return old != new;
    }
    named.any(|field| {
        let [old, new] = [old, new].map(|it| json::member(it, &field.key()[2..]).unwrap_or("{}"));
        differ_in(field.value, old, new)
    })
}

/// What an event changes, in words and with no value: `changing status.checked of`.
pub(super) fn describe(event: &Event) -> String {
    let Some((old, new)) = event.old().zip(event.object()) else {
        return "creating or deleting".into();
    };
    let place = json::first_difference(&old.json(), &new.json(), &BOOKKEEPING);
    format!("changing {} of", place.map_or("a pruned field".into(), |it| it.to_string()))
}
