//! What subscribers hear.

use std::str::FromStr;

use crate::object::Object;
use crate::{Error, Result};

/// What an [`Event`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The object is new to the watch.
    Added,
    /// The object changed, and kept its uid.
    Modified,
    /// The object was deleted, or left the watch's selector.
    Deleted,
    /// Nothing changed: the subscription asked to hear of every object again.
    Resync,
    /// A whole listing follows, which replaces all that came before.
    ResetStart,
    /// One object of that listing.
    Reset,
    /// The listing is whole.
    ResetEnd,
}

impl EventKind {
    /// The name that every language uses, such as `reset_start`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
            Self::Resync => "resync",
            Self::ResetStart => "reset_start",
            Self::Reset => "reset",
            Self::ResetEnd => "reset_end",
        }
    }

    /// What it is to someone who sees the object only while it fits a model, if anything.
    ///
    /// An object that stops fitting is deleted, and one that starts to fit is added.
    pub(crate) fn restricted(self, fitted: bool, fits: bool) -> Option<Self> {
        match (self, fitted, fits) {
            (Self::Deleted, false, _) | (_, false, false) => None,
            (_, true, false) => Some(Self::Deleted),
            (Self::Modified, false, true) => Some(Self::Added),
            _ => Some(self),
        }
    }
}

impl FromStr for EventKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use EventKind::*;
        let all = [Added, Modified, Deleted, Resync, ResetStart, Reset, ResetEnd];
        let found = all.into_iter().find(|it| it.as_str() == name);
        found.ok_or_else(|| Error::invalid(format!("{name:?} is not a type of event")))
    }
}

/// One step in a watch's history. Folding a subscription's events gives the watch's contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub(super) kind: EventKind,
    pub(super) object: Option<Object>,
    /// What the subscriber last heard of this key, for a modification or a deletion.
    pub(super) previous: Option<Object>,
    pub(super) initial: bool,
    pub(super) missed: bool,
}

impl Event {
    pub(crate) fn new(kind: EventKind, object: Option<Object>, previous: Option<Object>) -> Self {
        Self { kind, object, previous, initial: false, missed: false }
    }

    /// As a snapshot shows `object`.
    pub(crate) fn existing(object: Object) -> Self {
        Self { initial: true, ..Self::new(EventKind::Added, Some(object), None) }
    }

    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// The object's key. The start and end of a reset have none.
    pub fn key(&self) -> Option<&str> {
        self.object.as_ref().map(Object::key)
    }

    /// The object; for a deletion, its last known state. The start and end of a reset have none.
    pub fn object(&self) -> Option<&Object> {
        self.object.as_ref()
    }

    /// The object before a modification.
    pub fn old(&self) -> Option<&Object> {
        self.previous.as_ref().filter(|_| self.kind == EventKind::Modified)
    }

    /// What the subscriber last heard of the object, before a modification or a deletion.
    pub(crate) fn previous(&self) -> Option<&Object> {
        self.previous.as_ref()
    }

    /// Whether it belongs to the snapshot that starts a subscription.
    pub fn is_initial(&self) -> bool {
        self.initial
    }

    /// Whether it was found by comparing listings, so that steps in between may be missing.
    pub fn is_missed(&self) -> bool {
        self.missed
    }

    /// The event as seen by someone to whom only the objects that `fit` exist.
    ///
    /// An object that stops fitting is deleted, with its last fitting state, and one that starts
    /// to fit is added. So the restricted events are still a valid history.
    pub fn restricted(mut self, mut fit: impl FnMut(&Object) -> bool) -> Option<Self> {
        let Some(object) = &self.object else { return Some(self) };
        let fitted = self.previous.as_ref().is_some_and(&mut fit);
        let fits = (fitted || self.kind != EventKind::Deleted) && fit(object);
        self.kind = self.kind.restricted(fitted, fits)?;
        if !fits {
            self.object = self.previous.clone();
        }
        self.previous.take_if(|_| !fitted);
        Some(self)
    }

    /// What it counts against a byte budget.
    pub(crate) fn weight(&self) -> usize {
        size_of::<Self>() + self.object.as_ref().map_or(0, Object::json_len)
    }
}
