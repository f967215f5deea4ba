//! How each key's handlers last failed, for a test to ask. Outside of a test nothing is kept.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Context, Failure, Handler, HandlerKind};
use crate::runtime::Audience;

/// A handler that failed when it last ran, or a run that has died.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LastFailure {
    /// The controller's name. A run that has died has none.
    pub controller: Option<String>,
    /// The key of the object.
    pub key: Option<String>,
    /// What failed, and why.
    pub message: String,
    /// Whether the handler gave up with [`Permanent`](super::Permanent), and so is at rest.
    pub is_permanent: bool,
    /// Whether the program chose to fail, as with [`Retry`](super::Retry).
    pub(crate) is_deliberate: bool,
}

impl LastFailure {
    pub(crate) fn of_run(message: String) -> Self {
        Self { controller: None, key: None, message, is_permanent: false, is_deliberate: false }
    }
}

/// Tells a key's timers and daemons apart. Its reconcile and finalizers share one.
type Slot = usize;
const TURN: Slot = 0;

type ByKey = BTreeMap<Arc<str>, BTreeMap<Slot, LastFailure>>;

pub(crate) struct LastFailures(Option<Mutex<ByKey>>);

impl LastFailures {
    pub(crate) fn new(audience: Audience) -> Self {
        Self((audience != Audience::Log).then(Mutex::default))
    }

    fn update(&self, change: impl FnOnce(&mut ByKey)) {
        if let Some(all) = &self.0 {
            change(&mut all.lock());
        }
    }

    pub(super) fn begin_turn(&self, key: &str) {
        self.update(|all| _ = all.get_mut(key).map(|it| it.remove(&TURN)));
    }

    pub(super) fn begin_call(&self, context: &Context, handler: &Handler) {
        self.update(|all| {
            _ = all.get_mut(context.key()).map(|it| it.remove(&slot(context, handler)))
        });
    }

    pub(super) fn note_call(&self, context: &Context, handler: &Handler, failure: &Failure) {
        self.update(|all| {
            let cause = match failure {
                Failure::Raised(cause) => cause.clone(),
                Failure::Permanent(it) => it.to_string(),
                other => other.public_text(context).1,
            };
            let noted = LastFailure {
                is_permanent: matches!(failure, Failure::Permanent(_)),
                is_deliberate: matches!(failure, Failure::Permanent(_) | Failure::Retry(_)),
                ..of(context, format!("{context} failed: {cause}"))
            };
            all.entry(context.key().into()).or_default().insert(slot(context, handler), noted);
        });
    }

    /// For the controller's own writes around a handler, whose failure says more if it has one.
    pub(super) fn note_turn(&self, context: &Context, what: &str) {
        self.update(|all| {
            let of_key = all.entry(context.key().into()).or_default();
            if of_key.get(&TURN).is_none_or(|it| it.is_permanent) {
                of_key.insert(TURN, of(context, format!("{context} {what}")));
            }
        });
    }

    pub(super) fn forget(&self, key: &str) {
        self.update(|all| _ = all.remove(key));
    }

    pub(super) fn clear(&self) {
        self.update(ByKey::clear);
    }

    pub(crate) fn all(&self) -> Vec<LastFailure> {
        let mut found = Vec::new();
        self.update(|all| found.extend(all.values().flat_map(BTreeMap::values).cloned()));
        found
    }
}

fn slot(context: &Context, handler: &Handler) -> Slot {
    match context.handler() {
        HandlerKind::Reconcile => TURN,
        _ => Arc::as_ptr(&handler.0).addr(),
    }
}

fn of(context: &Context, message: String) -> LastFailure {
    let controller = Some(context.controller().to_owned());
    LastFailure { controller, key: Some(context.key().to_owned()), ..LastFailure::of_run(message) }
}
