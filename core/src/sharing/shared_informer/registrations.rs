//! Adds, changes and removes registrations, and keeps every index of them in step.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Registration, RegistrationState, SharedInformer};
use crate::selector::Query;

impl SharedInformer {
    pub(super) fn add_registration(&mut self, registration: Registration) -> usize {
        self.registered += 1;
        self.file(self.registered, &registration, true);
        self.registrations.insert(self.registered, registration);
        self.registered
    }

    pub(super) fn remove_registration(&mut self, at: usize) -> Option<Registration> {
        let registration = self.registrations.remove(&at)?;
        self.file(at, &registration, false);
        Some(registration)
    }

    pub(super) fn edit_registration<T>(
        &mut self,
        at: usize,
        edit: impl FnOnce(&mut Registration) -> T,
    ) -> Option<T> {
        let mut registration = self.remove_registration(at)?;
        let result = edit(&mut registration);
        self.file(at, &registration, true);
        self.registrations.insert(at, registration);
        Some(result)
    }

    fn file(&mut self, at: usize, registration: &Registration, is_in: bool) {
        for id in registration.upstream.into_iter().chain(registration.successor) {
            let Some(upstream) = self.upstreams.get_mut(&id) else { continue };
            let ours = &registration.spec.query;
            let theirs = &upstream.spec.query;
            match registration.upstream == Some(id) && registration.floor.is_some() {
                true if is_in => upstream.router.add(at, ours, theirs),
                true => upstream.router.remove(at, ours, theirs),
                false => set(&mut upstream.waiting, at, is_in),
            }
            set(&mut upstream.registrations, at, is_in);
            self.vacated.extend(upstream.registrations.is_empty().then_some(id));
        }
        if registration.upstream.is_none() {
            set(&mut self.unserved, at, is_in);
        }
        if let RegistrationState::Left { until } = registration.registered {
            set(&mut self.timers, (until, at), is_in);
            set_under(&mut self.lingering, &registration.spec.query, at, is_in);
        }
        if let Some((query, until)) = &registration.refused {
            set(&mut self.timers, (*until, at), is_in);
            set_under(&mut self.refused, query, at, is_in);
        }
    }
}

fn set<T: Ord>(members: &mut BTreeSet<T>, member: T, is_in: bool) {
    _ = if is_in { members.insert(member) } else { members.remove(&member) };
}

fn set_under(index: &mut HashMap<Query, BTreeSet<usize>>, query: &Query, at: usize, is_in: bool) {
    let registrations = index.entry(query.clone()).or_default();
    set(registrations, at, is_in);
    if registrations.is_empty() {
        index.remove(query);
    }
}
