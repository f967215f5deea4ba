//! A real view, and the state of the watch that feeds it.

use std::sync::Arc;
use std::time::Duration;

use crate::object::{Object, Packer};
use crate::store::{
    Cause, Contact, Delta, Event, Health, HealthState, Listing, Mailbox, MailboxOptions, OnLag,
    Projection, View, ViewOptions,
};

pub(super) struct Cache {
    pub view: Arc<View>,
    mailbox: Option<Arc<Mailbox>>,
    /// No event arrives before then.
    pub silent_until: Duration,
}

impl Cache {
    /// It is synced and empty.
    pub(super) fn new() -> Self {
        let view = Arc::new(View::new(ViewOptions::default()));
        let cache = Self { view, mailbox: None, silent_until: Duration::ZERO };
        cache.relist([].iter(), "0");
        cache
    }

    /// Drops the unread events, and starts again with a snapshot.
    pub(super) fn subscribe(&mut self) {
        let options = MailboxOptions {
            initial: true,
            resets: false,
            budget: usize::MAX,
            on_lag: OnLag::Error,
        };
        let mailbox = Arc::new(Mailbox::new(options));
        self.view.attach(mailbox.clone());
        self.mailbox.replace(mailbox).inspect(|old| self.view.detach(&**old));
    }

    pub(super) fn next_event(&self) -> Option<Event> {
        self.mailbox.as_ref()?.take().unwrap()
    }

    pub(super) fn apply(&self, deltas: impl IntoIterator<Item = Delta>) {
        let step = |delta| self.view.step(&delta, &Projection::default(), &mut Packer::default());
        View::advance_together(vec![(&self.view, deltas.into_iter().map(step).collect())]);
    }

    pub(super) fn set_live(&self, is_live: bool) {
        let state = if is_live { HealthState::Live } else { HealthState::Retrying };
        self.view.report(None, &Health::new(state, None), &Contact::default());
    }

    pub(super) fn relist<'a>(&self, objects: impl Iterator<Item = &'a Object>, version: &str) {
        let projection = &Projection::default();
        let contact = &Contact::default();
        let health = &Health::new(HealthState::Live, None);
        let listing = Listing {
            namespace: None,
            objects,
            projection,
            cause: Cause::Listing,
            version,
            health,
            contact,
        };
        self.view.replace(listing, &mut Packer::default());
    }
}
