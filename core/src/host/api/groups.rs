//! A watch's objects, grouped by a function of the host's.
//!
//! A group is any value of the host's, so the host gives each a number. Before a read it takes
//! what has `changed`, `assign`s that, and forgets the numbers that are `unused`.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Batch, Watch};
use crate::Result;
use crate::facade::{self, SubscribeOptions};
use crate::host::arguments::Timeout;
use crate::object::Object;
use crate::runtime::{WeakList, until};
use crate::store::EventKind;

const BATCH_ITEMS: usize = 256;

pub(crate) struct Groups(Arc<Grouping>);

struct Grouping {
    watch: facade::Watch,
    events: facade::Subscription,
    state: Mutex<GroupState>,
    changed: Notify,
}

#[derive(Default)]
struct GroupState {
    members: HashMap<u64, BTreeMap<String, Object>>,
    groups_of: HashMap<String, Vec<u64>>,
    /// What the host was given, and has yet to assign.
    unassigned: BTreeMap<String, Object>,
    /// Those that have lost their last member.
    emptied: HashSet<u64>,
    followers: WeakList<Mutex<ChangedGroups>>,
}

/// The groups that one subscriber has yet to hear of, each once, in the order of their changes.
#[derive(Default)]
struct ChangedGroups {
    order: VecDeque<u64>,
    all: HashSet<u64>,
}

impl Watch {
    pub fn group(&self) -> Result<Groups> {
        // Only each object's latest state matters, so events merge at once.
        let events = self.watch.subscribe(SubscribeOptions::default().buffer_bytes(0))?;
        let watch = self.watch.clone();
        let state = Mutex::default();
        Ok(Groups(Arc::new(Grouping { watch, events, state, changed: Notify::new() })))
    }
}

impl Groups {
    /// Some of the objects to classify, until there are none. A read fails before the first sync.
    pub fn changed(&self, is_read: bool) -> Result<Vec<Object>> {
        if is_read {
            self.0.watch.count()?;
        }
        let mut state = self.0.state.lock();
        while state.unassigned.len() < BATCH_ITEMS
            && let Some(event) = self.0.events.take_one()?
        {
            let Some(object) = event.object() else { continue };
            if event.kind() == EventKind::Deleted {
                state.unassigned.remove(object.key());
                state.place(object, &[]);
                self.0.changed.notify_waiters();
            } else {
                state.unassigned.insert(object.key().to_owned(), object.clone());
            }
        }
        Ok(state.unassigned.values().cloned().collect())
    }

    /// The groups of each object that `changed` gave.
    pub fn assign(&self, groups: Vec<Vec<u64>>) {
        let mut state = self.0.state.lock();
        for (object, groups) in std::mem::take(&mut state.unassigned).values().zip(groups) {
            state.place(object, &groups);
        }
        self.0.changed.notify_waiters();
    }

    /// The groups that have no member, and that every subscriber knows to be so.
    pub fn unused(&self) -> Vec<u64> {
        let mut state = self.0.state.lock();
        let followers = state.followers.all();
        let is_unused = |group: &u64| !followers.iter().any(|it| it.lock().all.contains(group));
        state.emptied.extract_if(is_unused).collect()
    }

    /// The groups that have members.
    pub fn all(&self) -> Vec<u64> {
        let mut groups: Vec<_> = self.0.state.lock().members.keys().copied().collect();
        groups.sort_unstable();
        groups
    }

    pub fn count(&self) -> usize {
        self.0.state.lock().members.len()
    }

    pub fn has(&self, group: u64) -> bool {
        self.0.state.lock().members.contains_key(&group)
    }

    /// Sorted by key.
    pub fn members(&self, group: u64) -> Batch {
        let state = self.0.state.lock();
        let members = state.members.get(&group).into_iter().flat_map(BTreeMap::values);
        Batch::first_of(members.cloned().collect())
    }

    /// From now on an unknown kind is waited out, for a callback that could not hear of it.
    pub fn wait_for_kind(&self) {
        self.0.events.wait_for_kind();
    }

    /// Each group that there is, and then each whose members change.
    pub fn follow(&self) -> GroupChanges {
        let order = VecDeque::from(self.all());
        let all = order.iter().copied().collect();
        let unheard = Arc::new(Mutex::new(ChangedGroups { order, all }));
        self.0.state.lock().followers.push(&unheard);
        GroupChanges { grouping: self.0.clone(), unheard: Mutex::new(Some(unheard)) }
    }

    pub fn close(&self) {
        self.0.events.close();
        *self.0.state.lock() = GroupState::default();
    }
}

impl GroupState {
    /// Makes `object` a member of exactly these groups.
    fn place(&mut self, object: &Object, groups: &[u64]) {
        let key = object.key();
        let before = self.groups_of.remove(key).unwrap_or_default();
        for group in &before {
            let Some(members) = self.members.get_mut(group) else { continue };
            members.remove(key);
            if members.is_empty() {
                self.members.remove(group);
                self.emptied.insert(*group);
            }
        }
        for group in groups {
            self.members.entry(*group).or_default().insert(key.to_owned(), object.clone());
            self.emptied.remove(group);
        }
        self.groups_of.extend((!groups.is_empty()).then(|| (key.to_owned(), groups.to_vec())));
        for follower in self.followers.all() {
            let ChangedGroups { order, all } = &mut *follower.lock();
            order.extend(before.iter().chain(groups).filter(|group| all.insert(**group)));
        }
    }
}

/// The groups whose members have changed. Changes that were not taken yet merge.
pub(crate) struct GroupChanges {
    grouping: Arc<Grouping>,
    /// `None` once it is closed.
    unheard: Mutex<Option<Arc<Mutex<ChangedGroups>>>>,
}

impl GroupChanges {
    /// Waits until there are objects to classify, a group to take, or an error.
    pub async fn ready(&self, timeout: Option<Timeout>) -> Result<()> {
        let has_news = || self.unheard.lock().as_ref().is_none_or(|it| !it.lock().order.is_empty());
        tokio::select! {
            biased;
            () = until(&self.grouping.changed, || has_news().then_some(())) => Ok(()),
            outcome = self.grouping.events.ready(timeout.map(|it| it.0)) => outcome,
        }
    }

    pub fn take(&self) -> Result<Option<u64>> {
        let unheard = self.unheard.lock().clone();
        let unheard = unheard.ok_or_else(|| crate::Error::closed("the subscription"))?;
        let ChangedGroups { order, all } = &mut *unheard.lock();
        Ok(order.pop_front().inspect(|group| _ = all.remove(group)))
    }

    pub fn close(&self) {
        self.unheard.lock().take();
        self.grouping.changed.notify_waiters();
    }
}
