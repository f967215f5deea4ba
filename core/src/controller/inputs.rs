//! Turns the events of a controller's watches into keys.

use serde::Deserialize;

use super::{Filter, Mapper, Watched, owners};
use crate::object::Object;
use crate::queue::Priority;
use crate::store::{Event, EventKind};
use crate::{Error, Result};

/// Which modifications of a primary object cause a reconcile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trigger {
    /// All of them.
    #[default]
    Change,
    /// Those that change its generation or mark it for deletion; all, for a kind with no generation.
    Generation,
}

/// How the objects of another watch lead to primary objects.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Relation {
    /// By their owner references.
    Owned,
    /// By an index of the primary watch that holds their name, in the same namespace, or their key.
    Index(String),
    /// By a function.
    Mapped(Mapper),
}

impl Relation {
    /// By an index or by a function, of which exactly one must be given.
    #[doc(hidden)]
    pub fn either(index: Option<String>, map: Option<Mapper>) -> Result<Self> {
        match (index, map) {
            (Some(index), None) => Ok(Self::Index(index)),
            (None, Some(map)) => Ok(Self::Mapped(map)),
            _ => Err(Error::invalid("watches needs either `index` or `map`")),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Input {
    pub watch: Watched,
    /// `None` for the primary watch.
    pub relation: Option<Relation>,
    pub trigger: Trigger,
    pub when: Option<Filter>,
}

impl Input {
    /// Both states of a modified object are mapped, so that a key which it leaves hears too.
    pub(super) async fn keys(
        &self,
        mut events: Vec<Event>,
        primary: &Watched,
        finalizes: bool,
    ) -> Result<Vec<(String, Priority)>> {
        events.retain(|event| self.trigger.passes(event));
        // No filter may leave a finalizer in place, or the records of a deleted key.
        let due = |event: &mut Event| {
            let terminating = finalizes && event.object().is_some_and(Object::is_terminating);
            self.relation.is_none() && (terminating || event.kind() == EventKind::Deleted)
        };
        if let Some(when) = &self.when {
            let unfiltered: Vec<_> = events.extract_if(.., due).collect();
            events = [when.apply(events).await, unfiltered].concat();
        }
        let states = events.iter().flat_map(|event| {
            let old = event.old().filter(|_| self.relation.is_some());
            event
                .object()
                .into_iter()
                .chain(old)
                .map(|object| (object.clone(), Priority::of(event)))
        });
        let (objects, priorities): (Vec<_>, Vec<_>) = states.unzip();
        let keys: Vec<Vec<String>> = match &self.relation {
            None => objects.iter().map(|object| vec![object.key().to_owned()]).collect(),
            Some(Relation::Owned) => {
                let kind = primary.kind();
                objects
                    .iter()
                    .map(|it| kind.iter().flat_map(|kind| owners::keys(it, kind)).collect())
                    .collect()
            }
            Some(Relation::Index(index)) => {
                objects.iter().map(|it| indexed(primary, index, it)).collect::<Result<_>>()?
            }
            Some(Relation::Mapped(mapper)) => {
                let namespaced = primary.kind().is_some_and(|kind| kind.namespaced);
                let qualify = |(keys, object): (Vec<String>, &Object)| {
                    let namespace = object.namespace().filter(|_| namespaced);
                    keys.into_iter().map(|key| qualified(key, namespace)).collect()
                };
                mapper.0(objects.clone()).await.into_iter().zip(&objects).map(qualify).collect()
            }
        };
        let each = keys.into_iter().zip(priorities);
        Ok(each
            .flat_map(|(keys, priority)| keys.into_iter().map(move |key| (key, priority)))
            .collect())
    }
}

/// A bare name means the one in the namespace of the object that was mapped.
fn qualified(key: String, namespace: Option<&str>) -> String {
    namespace
        .filter(|_| !key.contains('/'))
        .map(|namespace| format!("{namespace}/{key}"))
        .unwrap_or(key)
}

fn indexed(primary: &Watched, index: &str, object: &Object) -> Result<Vec<String>> {
    let mut found = primary.view.lookup(index, object.name())?;
    if object.namespace().is_some() {
        found.retain(|it| it.namespace().is_none() || it.namespace() == object.namespace());
        found.extend(primary.view.lookup(index, object.key())?);
    }
    Ok(found.iter().map(|it| it.key().to_owned()).collect())
}

impl Trigger {
    fn passes(self, event: &Event) -> bool {
        let state = |object: &Object| (object.generation(), object.is_terminating());
        let unchanged =
            |(old, new): (&Object, &Object)| new.generation().is_some() && state(old) == state(new);
        self == Self::Change || !event.old().zip(event.object()).is_some_and(unchanged)
    }
}
