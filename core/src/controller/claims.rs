//! Marks what a controller with a selector finalizes, so that it hears of each deletion.
//!
//! An object that leaves the selector keeps its finalizer and its claim: a label that names the
//! instance that last worked on it. That instance watches the label, and cleans up. The label's key
//! and value are a stored format.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use lru::LruCache;
use parking_lot::Mutex;

use super::{Managers, Watched};
use crate::json;
use crate::object::Object;
use crate::selector::{Query, Selector, fnv1a};

pub(super) const PREFIX: &str = "deckwatch/claim-";
/// How long an instance that may hold a claim gets to clean up, before we do.
const GRACE: Duration = Duration::from_secs(5);
/// The same, for one that we have seen at work. It may still be our predecessor in a rollout.
const GRACE_FOR_TWIN: Duration = Duration::from_secs(3600);
const REMEMBERED: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

/// The key of the label that goes with a finalizer.
pub(crate) fn label_of(finalizer: &str) -> String {
    format!("{PREFIX}{:016x}", fnv1a(finalizer))
}

/// `body` without claims. A handler may copy the labels of an object that it read from a watch.
pub(super) fn without_labels(body: String) -> String {
    if !body.contains(PREFIX) {
        return body;
    }
    json::without_members(body.trim_ascii(), &|it| {
        it.key().starts_with(PREFIX) && it.value != "null"
    })
}

/// When this instance is to clean up after a terminating object.
#[derive(Debug, PartialEq)]
pub(super) enum CleanUp {
    Now,
    After(Duration),
    Never,
}

/// What is known of a key beyond its labels.
enum ClaimState {
    /// We wrote over another's claim. If it writes back, its selector has the object too.
    Contested,
    /// When its grace ends.
    Deferred(Instant),
}

/// One instance's claims, for one run.
#[derive(Default)]
pub(crate) struct Claims {
    /// The hash of its name and Lease, and then those that it may have had before.
    instances: Vec<String>,
    has_lease: bool,
    /// The claims that were written during this run.
    written_lately: Mutex<HashSet<String>>,
    /// The uids of the objects from which we last removed all our finalizers.
    released: Mutex<Option<LruCache<String, ()>>>,
    /// The hash of its selectors.
    selection: String,
    /// One for each finalizer, on the objects with its label. Without a selector there are none.
    pub watches: Vec<Watched>,
    notes: Mutex<HashMap<Arc<str>, ClaimState>>,
    /// Objects outside the selector that may have a finalizer of ours and no claim, each with
    /// whether it was seen to be ours.
    pub(super) unclaimed: Mutex<HashMap<String, (Object, bool)>>,
}

impl Claims {
    pub(crate) fn new(
        managers: &Managers,
        lease: Option<&str>,
        selectors: &Query,
        watches: Vec<Watched>,
    ) -> Self {
        let instance = |name, lease: Option<&str>| {
            format!("{:016x}", fnv1a(&format!("{name}\n{}", lease.unwrap_or_default())))
        };
        let instances =
            managers.all().flat_map(|name| [instance(name, lease), instance(name, None)]);
        Self {
            instances: instances.collect(),
            selection: format!(
                "{:016x}",
                fnv1a(&format!("{}\n{}", selectors.labels, selectors.fields))
            ),
            has_lease: lease.is_some(),
            watches,
            ..Self::default()
        }
    }

    /// For an instance that also selects namespaces by their labels.
    pub(crate) fn in_namespaces(self, labels: &Selector) -> Self {
        let selection = format!("{:016x}", fnv1a(&format!("{}\n{labels}", self.selection)));
        Self { selection, ..self }
    }

    /// The label's value. A claim that is not `certain` matches no selector's, so it gets the grace.
    pub(super) fn value(&self, certain: bool) -> String {
        format!("{}-{}", self.instances[0], if certain { &self.selection } else { "0" })
    }

    /// Whether the claim has a name and Lease that this instance has, or may have had.
    pub(super) fn may_be_ours(&self, claim: &str) -> bool {
        claim
            .split_once('-')
            .is_some_and(|(instance, _)| self.instances.iter().any(|it| it == instance))
    }

    fn is_certainly_ours(&self, claim: &str) -> bool {
        claim.split_once('-').is_some_and(|it| it.0 == self.instances[0] && it.1 != "0")
    }

    /// Whether to write our claim on an object in the selector.
    pub(super) fn is_due(&self, object: &Object, finalizer: &str) -> bool {
        let is_contested =
            || matches!(self.notes.lock().get(object.key()), Some(ClaimState::Contested));
        !self.watches.is_empty()
            && object
                .label(&label_of(finalizer))
                .is_none_or(|it| it != self.value(true) && !is_contested())
    }

    /// Notes that our claim is now on the object that was as `before`.
    pub(super) fn written(&self, before: &Object, finalizer: &str) {
        if before.label(&label_of(finalizer)).is_some() {
            self.notes.lock().insert(before.key().into(), ClaimState::Contested);
        }
    }

    /// Notes the claims that a change wrote, whose instances are therefore alive.
    pub(super) fn observe(&self, old: Option<&Object>, new: &Object) {
        for (key, claim) in new.labels().filter(|(key, _)| key.starts_with(PREFIX)) {
            let is_new = old.and_then(|it| it.label(&key)).is_none_or(|before| before != claim);
            if is_new && self.may_be_ours(&claim) && !claim.ends_with("-0") {
                self.written_lately.lock().insert(claim.into_owned());
            }
        }
    }

    pub(super) fn set_released(&self, object: &Object, is_released: bool) {
        let mut released = self.released.lock();
        if is_released && !self.watches.is_empty() {
            released.get_or_insert_with(|| LruCache::new(REMEMBERED)).put(object.uid().into(), ());
        } else if let Some(released) = &mut *released {
            released.pop(object.uid());
        }
    }

    /// The last state of a deleted object still shows the finalizer whose removal deleted it.
    pub(super) fn is_released(&self, object: &Object) -> bool {
        self.released.lock().as_ref().is_some_and(|it| it.contains(object.uid()))
    }

    pub(super) fn clean_up(
        &self,
        object: &Object,
        finalizer: &str,
        is_selected: bool,
        now: Instant,
    ) -> CleanUp {
        let claim = object.label(&label_of(finalizer));
        match (claim.as_deref(), is_selected) {
            (None, true) => return CleanUp::Now,
            (Some(claim), true) if self.may_be_ours(claim) => return CleanUp::Now,
            (Some(claim), false) if claim == self.value(true) => return CleanUp::Now,
            // Whoever wrote it held our Lease, and so does not work now.
            (Some(claim), false) if self.has_lease && self.is_certainly_ours(claim) => {
                return CleanUp::Now;
            }
            (claim, false) if !claim.is_some_and(|it| self.may_be_ours(it)) => {
                return CleanUp::Never;
            }
            // Either we have changed our name or selector, or there is another like us.
            _ => {}
        }
        let has_twin =
            !is_selected && claim.is_some_and(|it| self.written_lately.lock().contains(&*it));
        let mut notes = self.notes.lock();
        let end = match notes.get(object.key()) {
            Some(ClaimState::Deferred(end)) => *end,
            _ => now + if has_twin { GRACE_FOR_TWIN } else { GRACE },
        };
        notes.insert(object.key().into(), ClaimState::Deferred(end));
        if now < end { CleanUp::After(end - now) } else { CleanUp::Now }
    }

    pub(super) fn forget(&self, key: &str) {
        self.notes.lock().remove(key);
        // What a listing found stays, for when its shard becomes ours.
        let mut unclaimed = self.unclaimed.lock();
        if unclaimed.get(key).is_some_and(|(_, was_seen)| *was_seen) {
            unclaimed.remove(key);
        }
    }

    /// The metadata of the object of this key, if it has a claim.
    pub(super) fn claimed(&self, key: &str) -> Option<Object> {
        self.watches.iter().find_map(|it| it.view.get(key).ok().flatten())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FINALIZER: &str = "example.com/cleanup";

    fn instance(name: &str, lease: Option<&str>, labels: &str) -> Claims {
        let managers = Managers {
            name: name.into(),
            is_chosen: true,
            default: "cm".into(),
            replaced: Vec::new(),
        };
        Claims::new(
            &managers,
            lease,
            &Query { labels: labels.parse().unwrap(), ..Query::default() },
            Vec::new(),
        )
    }

    fn claimed_by(claims: &Claims) -> Object {
        let metadata = serde_json::json!({ "name": "a", "labels": { label_of(FINALIZER): claims.value(true) } });
        Object::from_json(serde_json::json!({ "metadata": metadata }).to_string()).unwrap()
    }

    #[test]
    fn the_label_is_as_clusters_store_it() {
        assert_eq!(label_of(FINALIZER), "deckwatch/claim-3bf9ed397dd75f6d");
        assert_eq!(
            instance("db", Some("ops/db"), "app=web").value(true),
            "36e7968b56994964-cc99bba38a171d23"
        );
    }

    #[test]
    fn outside_the_selector_only_the_claimant_cleans_up() {
        let now = Instant::now();
        let object = claimed_by(&instance("db", Some("ops/a"), "tier=a"));
        let verdict = |claims: Claims| claims.clean_up(&object, FINALIZER, false, now);
        assert_eq!(verdict(instance("db", Some("ops/a"), "tier=a")), CleanUp::Now);
        assert_eq!(verdict(instance("db", Some("ops/b"), "tier=a")), CleanUp::Never);
        assert_eq!(verdict(instance("other", Some("ops/a"), "tier=a")), CleanUp::Never);
    }

    #[test]
    fn another_selector_is_ours_under_our_lease_and_else_perhaps_a_twins() {
        let now = Instant::now();
        let verdict = |lease, is_seen_at_work: bool| {
            let object = claimed_by(&instance("db", lease, "tier=b"));
            let claims = instance("db", lease, "tier=a");
            claims.observe(Some(&object).filter(|_| !is_seen_at_work), &object);
            claims.clean_up(&object, FINALIZER, false, now)
        };
        assert_eq!(verdict(Some("ops/a"), true), CleanUp::Now);
        assert_eq!(verdict(None, false), CleanUp::After(GRACE));
        assert_eq!(verdict(None, true), CleanUp::After(GRACE_FOR_TWIN));
    }

    #[test]
    fn a_claim_under_an_old_name_or_no_lease_is_ours_after_the_grace() {
        let now = Instant::now();
        for before in [("cm", Some("ops/a"), "tier=a"), ("db", None, "tier=a")] {
            let object = claimed_by(&instance(before.0, before.1, before.2));
            let claims = instance("db", Some("ops/a"), "tier=a");
            assert_eq!(claims.clean_up(&object, FINALIZER, false, now), CleanUp::After(GRACE));
            assert_eq!(claims.clean_up(&object, FINALIZER, false, now + GRACE), CleanUp::Now);
        }
    }
}
