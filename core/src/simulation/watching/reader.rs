//! A subscriber that checks every event against those before it.

use std::sync::Arc;

use fastrand::Rng;

use super::server::{Contents, KEYS};
use crate::object::{Object, is_older};
use crate::selector::Selector;
use crate::simulation::{one_in, pick};
use crate::store::{Event, EventKind, Mailbox, MailboxOptions, OnLag, View};

const SMALL_BUDGET: usize = 1000;

pub(super) struct Reader {
    mailbox: Arc<Mailbox>,
    labels: Selector,
    budget: usize,
    /// A stuck one reads nothing until the end.
    pub is_stuck: bool,
    pub folded: Contents,
    resetting: Option<Contents>,
    /// The last state heard of each key, deleted or not.
    heard: Contents,
}

impl Reader {
    pub(super) fn attach(view: &View, labels: &Selector, random: &mut Rng) -> Self {
        let is_stuck = one_in(random, 3);
        let resets = one_in(random, 4);
        let budget = pick(random, &[0, SMALL_BUDGET, if is_stuck { 0 } else { usize::MAX / 2 }]);
        let options = MailboxOptions { initial: true, resets, budget, on_lag: OnLag::Coalesce };
        let mailbox = Arc::new(Mailbox::new(options));
        view.attach(mailbox.clone());
        let folded = Contents::new();
        let heard = Contents::new();
        Self { mailbox, labels: labels.clone(), budget, is_stuck, folded, resetting: None, heard }
    }

    /// Takes up to `limit` events. Time may go back only if the server was `restored`.
    pub(super) fn read(&mut self, limit: usize, restored: bool) {
        let events: Vec<_> = (0..limit).map_while(|_| self.mailbox.take().unwrap()).collect();
        // What fits the budget, two listings that are free of it, and two merged events per key.
        let bound = self.budget / size_of::<Event>() + 1 + 2 * (KEYS + 2) + 2 * KEYS;
        assert!(events.len() <= bound, "{} events were held", events.len());
        for event in &events {
            self.check_order(event, restored);
            self.fold(event);
        }
    }

    fn check_order(&mut self, event: &Event, restored: bool) {
        let Some(object) = event.object() else { return };
        assert!(self.labels.matches(object), "{event:?} shows a state outside the selector");
        if let Some(before) = self.heard.insert(object.key().to_owned(), object.clone()) {
            let went_back = is_older(object.resource_version(), before.resource_version());
            assert!(restored || !went_back, "{event:?} came after {before:?}");
        }
    }

    fn fold(&mut self, event: &Event) {
        let put = |contents: &mut Contents, object: &Object| {
            contents.insert(object.key().to_owned(), object.clone())
        };
        assert_eq!(
            self.resetting.is_some(),
            matches!(event.kind(), EventKind::Reset | EventKind::ResetEnd)
        );
        match (event.kind(), event.object()) {
            (EventKind::Added, Some(object)) => assert_eq!(put(&mut self.folded, object), None),
            (EventKind::Modified, Some(object)) => {
                let known = put(&mut self.folded, object).expect("it was added before");
                assert_eq!(Some(&known), event.old());
                assert_eq!(known.uid(), object.uid(), "a new uid passed for a modification");
                assert!(self.budget <= SMALL_BUDGET || known != *object, "{event:?} is no change");
            }
            (EventKind::Deleted, Some(object)) => {
                let known = self.folded.remove(object.key()).expect("it was added before");
                assert_eq!(known.uid(), object.uid());
            }
            (EventKind::ResetStart, None) => self.resetting = Some(Contents::new()),
            (EventKind::Reset, Some(object)) => {
                assert_eq!(put(self.resetting.as_mut().unwrap(), object), None);
            }
            (EventKind::ResetEnd, None) => self.folded = self.resetting.take().unwrap(),
            _ => panic!("unexpected {event:?}"),
        }
    }
}
