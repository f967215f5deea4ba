//! Follows the objects that have left the selector with a finalizer of ours.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;

use super::claims::{CleanUp, label_of};
use super::{ControllerRun, EventReader, finalizers};
use crate::informer::Backoff;
use crate::object::Object;
use crate::queue::{CauseType, Priority};
use crate::runtime::until;
use crate::selector::{Query, Selector};
use crate::store::{Coverage, Event, EventKind};
use crate::{ErrorKind, Result};

impl ControllerRun {
    /// Queues the claimed objects that need a look, and that the primary watch does not have.
    pub(super) async fn follow_claims(&self, reader: &EventReader) -> Result<Infallible> {
        loop {
            match reader.next().await {
                Ok(events) => {
                    self.note_departures(&events);
                    for event in events.iter().filter(|it| !it.is_initial() && !it.is_missed()) {
                        let object = event.object().filter(|_| event.kind() != EventKind::Deleted);
                        object.inspect(|it| self.setup.claims.observe(event.old(), it));
                    }
                    let is_due = |it: &&Event| {
                        it.kind() == EventKind::Deleted
                            || it.object().is_some_and(Object::is_terminating)
                    };
                    self.queue_strays(events.iter().filter(is_due).filter_map(Event::key));
                }
                Err(error) if error.kind() == ErrorKind::Lagged => reader.mailbox.start_over(),
                Err(error) => return Err(error),
            }
        }
    }

    /// The change that takes an object out of a watch may also have removed its claim.
    pub(super) fn note_departures(&self, events: &[Event]) {
        let claims = &self.setup.claims;
        let deleted =
            events.iter().filter(|it| it.kind() == EventKind::Deleted).filter_map(Event::object);
        for object in deleted.filter(|it| !claims.watches.is_empty() && !claims.is_released(it)) {
            let is_ours =
                |name: &str| object.label(&label_of(name)).is_none_or(|it| claims.may_be_ours(&it));
            if self.finalizers_on(object).any(is_ours) {
                claims.unclaimed.lock().insert(object.key().to_owned(), (object.outline(), true));
            }
        }
    }

    /// Finds the objects that were finalized with no claim, as they are without a selector and in
    /// format 1, and that lie outside the selector now. Each namespace is searched once it is served.
    pub(super) async fn find_unclaimed(&self, starting: Arc<String>) {
        let mut starting = Some(starting);
        let primary = &self.watches[0];
        let (Some(resolver), Some(kind)) = (&primary.resolver, primary.kind()) else { return };
        if self.setup.claims.watches.is_empty() || !resolver.wanted.selectors.can_be_left() {
            return self.queue_all_strays();
        }
        let mut backoff = Backoff::new(fastrand::u64(..));
        let mut searched = BTreeSet::new();
        let due = |searched: &mut BTreeSet<Query>| {
            let is_served =
                |it: &Query| primary.view.coverage(it.namespace.as_deref()) == Coverage::Served;
            searched.retain(is_served);
            let mut queries = resolver.queries(&kind);
            queries.retain(|it| !searched.contains(it) && is_served(it));
            queries
        };
        loop {
            let mut has_failed = false;
            for part in due(&mut searched) {
                let fields = part.fields.lasting();
                let query = Query { labels: Selector::default(), fields, ..part.clone() };
                let mut source = resolver.registry.source(&kind, query);
                source.metadata_only = true;
                match source.list_once(|it| self.may_be_stray(&it).then(|| it.outline())).await {
                    Ok(listing) => {
                        let found = listing.unwrap_or_default().0.into_iter().flatten();
                        let found = found.map(|it| (it.key().to_owned(), (it, false)));
                        self.setup.claims.unclaimed.lock().extend(found);
                        searched.insert(part);
                    }
                    Err(error) => {
                        tracing::warn!(
                            "controller {:?} cannot look for objects that left its selector: {error}",
                            self.state.name
                        );
                        has_failed = true;
                    }
                }
            }
            self.queue_all_strays();
            drop(starting.take());
            if has_failed {
                tokio::time::sleep(backoff.after_failure()).await;
            }
            let has_more = || (!due(&mut searched).is_empty()).then_some(());
            until(&primary.view.status_changed, has_more).await;
        }
    }

    fn may_be_stray(&self, object: &Object) -> bool {
        let lacks_claim = |name: &str| {
            object.label(&label_of(name)).is_none()
                && !self.state.managers.is_foreign_finalizer(object, name)
        };
        self.finalizers_on(object).any(lacks_claim) && !self.is_selected(object.key())
    }

    pub(super) fn queue_all_strays(&self) {
        let claims = &self.setup.claims;
        let claimed =
            claims.watches.iter().flat_map(|it| it.view.list(None, &Selector::default())).flatten();
        let mut keys: Vec<_> =
            claimed.filter(Object::is_terminating).map(|it| it.key().to_owned()).collect();
        keys.extend(claims.unclaimed.lock().keys().cloned());
        self.queue_strays(keys.iter().map(String::as_str));
    }

    fn queue_strays<'a>(&self, keys: impl Iterator<Item = &'a str>) {
        let strays: Vec<_> = keys.filter(|key| !self.is_selected(key)).collect();
        self.state.queue.add_for(strays, Priority::Change, CauseType::Modified);
    }

    pub(super) fn is_selected(&self, key: &str) -> bool {
        self.watches[0].view.get(key).is_ok_and(|it| it.is_some())
    }

    /// Those of our finalizers that `object` has, in the order in which they run.
    pub(super) fn finalizers_on(&self, object: &Object) -> impl Iterator<Item = &str> {
        let ours = &self.setup.finalizers;
        let stored = if ours.is_empty() { Vec::new() } else { finalizers::of(object) };
        ours.iter()
            .map(|(name, _)| name.as_str())
            .filter(move |name| stored.iter().any(|it| it == name))
    }

    /// The metadata of the object of a key that the primary watch lacks, if it needs work.
    pub(super) fn stray(&self, key: &str) -> Option<Object> {
        let claims = &self.setup.claims;
        let Some(claimed) = claims.claimed(key) else {
            return claims.unclaimed.lock().get(key).map(|(object, _)| object.clone());
        };
        claims.unclaimed.lock().remove(key);
        let now = self.state.queue.runtime.now();
        let is_ours = |name| claims.clean_up(&claimed, name, false, now) != CleanUp::Never;
        (claimed.is_terminating() && self.finalizers_on(&claimed).any(is_ours)).then_some(claimed)
    }
}
