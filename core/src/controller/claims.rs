//! Marks what a controller with a selector finalizes, so that it hears of each deletion.
//!
//! An object that leaves the selector keeps its finalizer and its claim: a label that names the
//! instance that last worked on it. That instance watches the label, and cleans up. The label's key
//! and value are a stored format.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Managers, Watched};
use crate::json;
use crate::object::Object;
use crate::selector::{Query, fnv1a};

const PREFIX: &str = "deckwatch/claim-";
/// How long an instance that may hold a claim gets to clean up, before we do.
const GRACE: Duration = Duration::from_secs(5);

/// The key of the label that goes with a finalizer.
pub(crate) fn label_of(finalizer: &str) -> String {
    format!("{PREFIX}{:016x}", fnv1a(finalizer))
}

/// `body` without claims. Handlers copy their primary's labels, also into selectors that cannot change.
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
enum Note {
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
    /// The hash of its selectors.
    selection: String,
    /// One for each finalizer, on the objects with its label. Without a selector there are none.
    pub watches: Vec<Watched>,
    notes: Mutex<HashMap<Arc<str>, Note>>,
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
            watches,
            ..Self::default()
        }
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

    /// Whether to write our claim on an object in the selector.
    pub(super) fn is_due(&self, object: &Object, finalizer: &str) -> bool {
        let is_contested = || matches!(self.notes.lock().get(object.key()), Some(Note::Contested));
        !self.watches.is_empty()
            && object
                .label(&label_of(finalizer))
                .is_none_or(|it| it != self.value(true) && !is_contested())
    }

    /// Notes that our claim is now on the object that was as `before`.
    pub(super) fn written(&self, before: &Object, finalizer: &str) {
        if before.label(&label_of(finalizer)).is_some() {
            self.notes.lock().insert(before.key().into(), Note::Contested);
        }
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
            (claim, false) if !claim.is_some_and(|it| self.may_be_ours(it)) => {
                return CleanUp::Never;
            }
            // Either we have changed our name or selector, or there is another like us.
            _ => {}
        }
        let mut notes = self.notes.lock();
        let end = match notes.get(object.key()) {
            Some(Note::Deferred(end)) => *end,
            _ => now + GRACE,
        };
        notes.insert(object.key().into(), Note::Deferred(end));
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
    fn a_claim_under_an_old_selector_name_or_no_lease_is_ours_after_the_grace() {
        let now = Instant::now();
        for before in [
            ("db", Some("ops/a"), "tier=b"),
            ("cm", Some("ops/a"), "tier=a"),
            ("db", None, "tier=a"),
        ] {
            let object = claimed_by(&instance(before.0, before.1, before.2));
            let claims = instance("db", Some("ops/a"), "tier=a");
            assert_eq!(claims.clean_up(&object, FINALIZER, false, now), CleanUp::After(GRACE));
            assert_eq!(claims.clean_up(&object, FINALIZER, false, now + GRACE), CleanUp::Now);
        }
    }
}
