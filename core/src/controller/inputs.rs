//! Turns the events of a controller's watches into keys.

use serde::Deserialize;

use super::{Filter, Mapper, Watched, owners};
use crate::Result;
use crate::client::Kind;
use crate::object::Object;
use crate::store::{Event, EventKind};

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
    /// By their owner references, or the mark of a child in another namespace.
    Owned,
    /// By an index of the primary watch that holds their name, in the same namespace, or their key.
    Index(String),
    /// By a function.
    Mapped(Mapper),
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
    /// The keys that each event leads to, each once. Both states of a modified object are mapped, so
    /// that a key which it leaves hears too.
    pub(super) async fn keys(
        &self,
        events: &[Event],
        primary: &Watched,
        finalizes: bool,
    ) -> Result<Vec<Vec<String>>> {
        let mut passing: Vec<_> =
            (0..events.len()).filter(|at| self.trigger.passes(&events[*at])).collect();
        if let Some(when) = &self.when {
            // No filter may leave a finalizer in place, or the records of a deleted key.
            let is_exempt = |at: &usize| {
                let terminating =
                    finalizes && events[*at].object().is_some_and(Object::is_terminating);
                self.relation.is_none() && (terminating || events[*at].kind() == EventKind::Deleted)
            };
            let asked = passing.iter().filter(|at| !is_exempt(at)).map(|at| events[*at].clone());
            let mut verdicts = when.verdicts(asked.collect()).await;
            passing.retain(|at| is_exempt(at) || verdicts.next() == Some(true));
        }
        let states = passing.into_iter().flat_map(|at| {
            let old = events[at].old().filter(|_| self.relation.is_some());
            events[at].object().into_iter().chain(old).map(move |object| (object.clone(), at))
        });
        let (objects, origins): (Vec<_>, Vec<_>) = states.unzip();
        let keys: Vec<Vec<String>> = match &self.relation {
            None => objects.iter().map(|object| vec![object.key().to_owned()]).collect(),
            Some(Relation::Owned) => {
                let kinds = self.watch.kind().zip(primary.kind());
                let keys_of = |child| {
                    kinds.iter().flat_map(|(its, kind)| owners::keys(child, its, kind)).collect()
                };
                objects.iter().map(keys_of).collect()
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
        let mut by_event = vec![Vec::new(); events.len()];
        for (keys, at) in keys.into_iter().zip(origins) {
            by_event[at].extend(keys);
            by_event[at].sort_unstable();
            by_event[at].dedup();
        }
        Ok(by_event)
    }

    /// Whether the next event of `object` is sure to lead to `key`, whatever it changes.
    pub(super) fn always_wakes(
        &self,
        key: &str,
        object: &Object,
        of_kind: &Kind,
        primary: &Watched,
    ) -> bool {
        let is_filtered = self.when.is_some()
            || self.trigger == Trigger::Generation && object.generation().is_some();
        !is_filtered
            && match &self.relation {
                None => object.key() == key,
                Some(Relation::Owned) => {
                    let owners = primary.kind().map(|it| owners::keys(object, of_kind, &it));
                    owners.iter().flatten().any(|it| it == key)
                }
                Some(Relation::Index(index)) => indexed(primary, index, object)
                    .is_ok_and(|keys| keys.iter().any(|it| it == key)),
                // The function may answer differently by then.
                Some(Relation::Mapped(_)) => false,
            }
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
    let namespace = object.namespace().filter(|_| primary.kind().is_some_and(|it| it.namespaced));
    let prefix = namespace.map(|it| format!("{it}/")).unwrap_or_default();
    let mut found = primary.view.lookup(index, object.name(), &prefix)?;
    if object.namespace().is_some() {
        found.extend(primary.view.lookup(index, object.key(), "")?);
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
