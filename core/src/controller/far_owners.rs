//! The primaries that far children name, and when to ask whether each still exists.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use lru::LruCache;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::owners;
use crate::object::{Object, OwnerMark};
use crate::runtime::{Busy, Runtime};
use crate::store::{Event, EventKind, Sink};

const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// A fake's `settle` waits for a look that is due this soon.
const IMMINENT: Duration = Duration::from_millis(500);
const REMEMBERED: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

/// What is known of one owner when its look begins.
#[derive(Clone, Default)]
pub(super) struct FarOwner {
    pub uid: String,
    /// Each child's `owns` watch and key.
    pub children: BTreeSet<(usize, String)>,
    /// Its outline, if it has left the primary watch.
    pub departed: Option<Object>,
    /// Whether the primary that took its name has had the chance to take its children.
    pub is_succeeded: bool,
    due: Option<Instant>,
    last_wait: Duration,
}

#[derive(Default)]
struct Agenda {
    owners: HashMap<String, FarOwner>,
    due: BTreeSet<(Instant, String)>,
    /// By key, the uids that wait for their successor's reconcile.
    awaiting_turn: HashMap<String, BTreeSet<String>>,
    /// The uids that were deleted so as to leave their children.
    orphaning: Option<LruCache<String, ()>>,
    looks_running: usize,
}

impl Agenda {
    fn look_by(&mut self, uid: &str, when: Instant) {
        let owner = self.owners.get_mut(uid).filter(|it| it.due.is_none_or(|due| when < due));
        let Some(owner) = owner else { return };
        if let Some(later) = owner.due.replace(when) {
            self.due.remove(&(later, uid.to_owned()));
        }
        self.due.insert((when, uid.to_owned()));
    }

    fn remove_child(&mut self, uid: &str, child: &(usize, String)) {
        let Some(owner) = self.owners.get_mut(uid) else { return };
        owner.children.remove(child);
        if owner.children.is_empty()
            && let Some(due) = self.owners.remove(uid).and_then(|it| it.due)
        {
            self.due.remove(&(due, uid.to_owned()));
        }
    }
}

pub(super) struct FarOwners {
    runtime: Runtime,
    agenda: Mutex<Agenda>,
    pub changed: Notify,
}

/// One look at an owner, which has ended when this is dropped.
pub(super) struct Look<'a> {
    all: &'a FarOwners,
    pub owner: FarOwner,
}

impl Look<'_> {
    /// Looks again after twice the last wait, and no sooner than `least`.
    pub(super) fn repeat(&self, least: Duration) {
        let mut agenda = self.all.agenda.lock();
        let Some(owner) = agenda.owners.get_mut(&self.owner.uid) else { return };
        let wait = (owner.last_wait * 2).clamp(least, LONGEST_WAIT);
        owner.last_wait = wait;
        agenda.look_by(&self.owner.uid, self.all.runtime.now() + wait);
    }
}

impl Drop for Look<'_> {
    fn drop(&mut self) {
        self.all.agenda.lock().looks_running -= 1;
    }
}

impl FarOwners {
    pub(super) fn new(runtime: &Runtime) -> Arc<Self> {
        let owners =
            Self { runtime: runtime.clone(), agenda: Mutex::default(), changed: Notify::new() };
        runtime.activity.track(owners)
    }

    /// A look that is due, or else when the next one is.
    pub(super) fn next(&self) -> Result<Look<'_>, Option<Instant>> {
        let mut agenda = self.agenda.lock();
        let first = agenda.due.first().map(|(when, _)| *when);
        if first.is_none_or(|it| it > self.runtime.now()) {
            return Err(first);
        }
        let (_, uid) = agenda.due.pop_first().ok_or(None)?;
        let owner = agenda.owners.get_mut(&uid).ok_or(first)?;
        owner.due = None;
        let owner = owner.clone();
        agenda.looks_running += 1;
        Ok(Look { all: self, owner })
    }

    pub(super) fn look_at_all(&self) {
        self.change(|agenda, now| {
            let uids: Vec<_> = agenda.owners.keys().cloned().collect();
            uids.iter().for_each(|uid| agenda.look_by(uid, now));
        });
    }

    pub(super) fn is_orphaning(&self, uid: &str) -> bool {
        self.agenda.lock().orphaning.as_ref().is_some_and(|it| it.contains(uid))
    }

    /// Says whether it was not waiting already.
    pub(super) fn await_turn(&self, key: &str, uid: &str) -> bool {
        self.agenda.lock().awaiting_turn.entry(key.to_owned()).or_default().insert(uid.to_owned())
    }

    /// The primary of this key has been reconciled, or has left.
    pub(super) fn note_turn(&self, key: &str) {
        let Some(uids) = self.agenda.lock().awaiting_turn.remove(key) else { return };
        self.change(|agenda, now| {
            for uid in uids {
                agenda.owners.get_mut(&uid).into_iter().for_each(|it| it.is_succeeded = true);
                agenda.look_by(&uid, now);
            }
        });
    }

    /// Forgets all at the end of a term, since a handler may keep this alive.
    pub(super) fn clear(&self) {
        let mut agenda = self.agenda.lock();
        *agenda = Agenda { looks_running: agenda.looks_running, ..Agenda::default() };
    }

    fn change(&self, change: impl FnOnce(&mut Agenda, Instant)) {
        change(&mut self.agenda.lock(), self.runtime.now());
        self.changed.notify_waiters();
    }

    fn note_primary(&self, primary: &Object, has_left: bool) {
        let is_orphaning = owners::is_orphaning(primary);
        if !has_left && !is_orphaning {
            return;
        }
        self.change(|agenda, now| {
            if is_orphaning {
                let uids = agenda.orphaning.get_or_insert_with(|| LruCache::new(REMEMBERED));
                uids.put(primary.uid().to_owned(), ());
            }
            if let Some(owner) = agenda.owners.get_mut(primary.uid()) {
                owner.departed = has_left.then(|| primary.outline());
                owner.last_wait = Duration::ZERO;
            }
            agenda.look_by(primary.uid(), now);
        });
        if has_left {
            self.note_turn(primary.key());
        }
    }

    fn note_child(&self, watch: usize, old: Option<&Object>, new: Option<&Object>) {
        let Some(object) = new.or(old) else { return };
        let before = old.and_then(OwnerMark::of).map(|it| it.uid);
        let after = new.and_then(OwnerMark::of).map(|it| it.uid);
        if before.is_none() && after.is_none() {
            return;
        }
        let child = (watch, object.key().to_owned());
        self.change(|agenda, now| {
            if let Some(uid) = before.filter(|it| Some(it) != after.as_ref()) {
                agenda.remove_child(&uid, &child);
            }
            let Some(uid) = after else { return };
            let unknown = || FarOwner { uid: uid.clone(), ..FarOwner::default() };
            let owner = agenda.owners.entry(uid.clone()).or_insert_with(unknown);
            // A child that keeps changing must not cut a wait short.
            if owner.children.insert(child) || owner.due.is_none() {
                agenda.look_by(&uid, now);
            }
        });
    }
}

impl Busy for FarOwners {
    fn pending(&self) -> Vec<String> {
        let agenda = self.agenda.lock();
        let soon = self.runtime.now() + IMMINENT;
        let is_busy = agenda.looks_running > 0 || agenda.due.first().is_some_and(|it| it.0 <= soon);
        is_busy.then(|| "far children are being cleaned up".to_owned()).into_iter().collect()
    }
}

/// Tells [`FarOwners`] of one watch's changes.
pub(super) struct FarSink {
    pub owners: Arc<FarOwners>,
    /// Its place among the `owns` watches, or `None` for the primary one.
    pub watch: Option<usize>,
}

impl Sink for FarSink {
    fn wants_snapshot(&self) -> bool {
        true
    }

    fn snapshot(&self, objects: &[Object]) {
        for object in objects {
            match self.watch {
                Some(watch) => self.owners.note_child(watch, None, Some(object)),
                None => self.owners.note_primary(object, false),
            }
        }
    }

    fn changes(&self, events: &[Event]) {
        for event in events {
            let Some(object) = event.object() else { continue };
            let has_left = event.kind() == EventKind::Deleted;
            match self.watch {
                Some(watch) => {
                    self.owners.note_child(watch, event.previous(), (!has_left).then_some(object))
                }
                None => self.owners.note_primary(object, has_left),
            }
        }
    }

    fn close(&self) {}
}
