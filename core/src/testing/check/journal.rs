//! What happened in one run.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::state::{Path, State, identity};
use super::story::{Story, describe};
use crate::fake::values::{items, text};
use crate::fake::{Change, Manifests, Performed, StoredObject, Write};
use crate::object::OwnerMark;
use crate::testing::LastFailure;

pub(super) const CREATED: &str = "created";
pub(super) const DELETED: &str = "deleted";

#[derive(Clone, Default)]
pub(super) struct Journal {
    /// The first is the operator's start.
    pub steps: Vec<Step>,
    /// What the scenario did, so that it can be done again without it.
    pub script: Vec<Action>,
    pub story: Story,
    /// The identity of each object that there has been.
    pub uids: HashMap<String, Path>,
    pub origins: HashMap<String, Origin>,
    /// [`CREATED`] or [`DELETED`] for each time that the operator did so.
    pub tally: State,
    /// The uids of children that were made for an owner that had just gone.
    stillborn: HashSet<String>,
    /// The finalizers that the operator has added.
    pub finalizers: HashSet<String>,
    /// The kinds that the operator watches, each with whether a controller waits for it to sync.
    pub watched: HashMap<String, bool>,
    pub has_run: bool,
}

#[derive(Clone)]
pub(super) enum Action {
    Write(Box<Write>),
    Load(Manifests),
    Settle { allows_failures: bool },
    Advance(Duration),
}

/// One write of the user's or one wait, and all that the operator does about it.
#[derive(Clone, Default)]
pub(super) struct Step {
    pub effect: Option<Effect>,
    /// The operator's writes that changed something.
    pub writes: Vec<WriteId>,
    pub changed_kinds: BTreeSet<String>,
    /// Whether the scenario itself waited after it.
    pub is_settled: bool,
    pub allows_failures: bool,
    pub is_over: bool,
    pub rest: Option<Arc<Rest>>,
}

/// What a user's write met. A run in which that differs cannot be compared.
#[derive(Clone, PartialEq)]
pub(super) struct Effect {
    pub resource: String,
    pub is_creation: bool,
    pub is_deletion: bool,
    pub was_terminating: bool,
    /// Whether the operator made the object, so that the write depends on how far that had come.
    pub is_on_child: bool,
}

#[derive(Clone, PartialEq)]
pub(super) struct WriteId {
    /// As in `patch status of`.
    pub verb: String,
    pub object: Path,
}

#[derive(Clone)]
pub(super) struct Origin {
    pub is_operator: bool,
    pub first: Arc<Value>,
    /// Whether the user has written to it since.
    pub is_edited: bool,
}

/// How things stand while nothing happens.
#[derive(Clone)]
pub(super) struct Rest {
    pub state: State,
    /// The times outside any status, which only one run can be held to.
    pub stamps: State,
    pub tally: State,
    pub objects: Vec<Known>,
    pub failures: Vec<LastFailure>,
    /// What keeps changing as time passes.
    pub drift: Vec<Path>,
}

#[derive(Clone)]
pub(super) struct Known {
    pub object: StoredObject,
    /// `None` if one of the cluster's controllers made it.
    pub origin: Option<Origin>,
    pub is_primary: bool,
}

impl Known {
    pub(super) fn is_operators(&self) -> bool {
        self.origin.as_ref().is_some_and(|it| it.is_operator)
    }

    pub(super) fn is_edited(&self) -> bool {
        self.origin.as_ref().is_some_and(|it| it.is_edited)
    }
}

impl Rest {
    pub(super) fn primary_of(&self, failure: &LastFailure) -> Option<&Known> {
        self.objects.iter().find(|it| it.is_primary && Some(&it.object.key) == failure.key.as_ref())
    }

    pub(super) fn failing(&self) -> impl Iterator<Item = &LastFailure> {
        self.failures.iter().filter(|it| !it.is_permanent)
    }
}

/// The uids of those that own it, by reference or from afar.
pub(super) fn owner_uids(body: &Value) -> Vec<&str> {
    let metadata = &body["metadata"];
    let referenced = items(&metadata["ownerReferences"]).iter().map(|it| text(&it["uid"]));
    referenced.chain(metadata["labels"][OwnerMark::LABEL].as_str()).collect()
}

pub(super) fn finalizers(body: &Value) -> impl Iterator<Item = &str> {
    items(&body["metadata"]["finalizers"]).iter().map(text)
}

impl Journal {
    pub(super) fn new(loaded: &[StoredObject]) -> Self {
        let mut journal = Self { steps: vec![Step::default()], ..Self::default() };
        for object in loaded {
            journal.uids.insert(object.uid().into(), identity(object));
            journal.note_birth(object, false);
        }
        journal
    }

    pub(super) fn index(&self) -> usize {
        self.steps.len() - 1
    }

    pub(super) fn step(&mut self) -> &mut Step {
        self.steps.last_mut().expect("a journal starts with a step")
    }

    fn note_birth(&mut self, object: &StoredObject, is_operator: bool) {
        self.origins.insert(
            object.uid().into(),
            Origin { is_operator, first: object.body.clone(), is_edited: false },
        );
    }

    fn note_changes(&mut self, changes: &[Change]) {
        for Change { object, .. } in changes {
            self.uids.entry(object.uid().into()).or_insert_with(|| identity(object));
            self.step().changed_kinds.insert(object.resource.clone());
        }
    }

    /// Begins a step. `own` are the changes that the user asked for, among `changes`.
    pub(super) fn note_step(&mut self, verb: &str, own: &[Change], changes: &[Change]) {
        let Change { object, before, .. } = &own[0];
        let is_users =
            |it: &Change| self.origins.get(it.object.uid()).is_some_and(|it| !it.is_operator);
        let effect = Effect {
            resource: object.resource.clone(),
            is_creation: before.is_none(),
            is_deletion: verb == "delete",
            was_terminating: before
                .as_ref()
                .is_some_and(|it| it["metadata"]["deletionTimestamp"].is_string()),
            is_on_child: own.iter().any(|it| it.before.is_some() && !is_users(it)),
        };
        self.steps.push(Step { effect: Some(effect), ..Step::default() });
        self.story.add_step(self.steps.len() - 1, format!("The user: {}", describe(verb, &own[0])));
        self.note_users(own, changes);
    }

    /// For a write of the user's, or of a fault that acts as one.
    pub(super) fn note_users(&mut self, own: &[Change], changes: &[Change]) {
        self.note_changes(changes);
        for Change { object, before, .. } in own {
            match before {
                None => self.note_birth(object, false),
                Some(_) => self
                    .origins
                    .get_mut(object.uid())
                    .into_iter()
                    .for_each(|it| it.is_edited = true),
            }
        }
    }

    /// Returns how often the same write has changed something in this step.
    pub(super) fn note_write(
        &mut self,
        id: WriteId,
        performed: &Performed,
        has_owner: impl Fn(&Value) -> bool,
    ) -> usize {
        if let Some((status, _)) = &performed.refusal {
            self.story.add_write(format!(
                "{} {}: refused with {status}",
                id.verb,
                id.object.join(" ")
            ));
        }
        let Some(change @ Change { object, before, is_removal }) = performed.changes.first() else {
            return 0;
        };
        self.note_changes(&performed.changes);
        self.story.add_write(describe(&id.verb, change));
        let had =
            |name: &str| before.as_ref().is_some_and(|it| finalizers(it).any(|it| it == name));
        self.finalizers.extend(finalizers(&object.body).filter(|it| !had(it)).map(String::from));
        if before.is_none() {
            self.note_birth(object, true);
            if has_owner(&object.body) {
                self.tally.add(identity(object), CREATED.into());
            } else {
                self.stillborn.insert(object.uid().into());
            }
        } else if id.verb == "delete"
            && (*is_removal || object.is_terminating())
            && !self.stillborn.contains(object.uid())
        {
            self.tally.add(identity(object), DELETED.into());
        }
        let writes = &mut self.step().writes;
        writes.push(id.clone());
        writes.iter().filter(|it| **it == id).count()
    }
}
