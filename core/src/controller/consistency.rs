//! Knows when a controller's caches have caught up with what was written.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::Watched;
use crate::client::Kind;
use crate::object::{Object, is_older};
use crate::runtime::until;
use crate::selector::Query;
use crate::store::View;
use crate::{Result, json};

/// Stands for the key of an object that the server may have made, under a name of its choice.
pub(super) const UNNAMED: &str = "";

/// What is known of an object after a write to it.
#[derive(Clone)]
pub(super) enum Fate {
    /// The write may or may not have been applied, so the server must be asked.
    Unknown,
    Stored(Object),
    Gone {
        uid: String,
    },
}

impl Fate {
    /// From the server's answer to a write: the object, or a `Status` that names what was deleted.
    pub(super) fn of(reply: Option<&Object>, text: &str) -> Self {
        let Some(object) = reply else {
            let uid = json::string_at(text, &["details", "uid"]);
            return uid.map_or(Self::Unknown, |uid| Self::Gone { uid: uid.into() });
        };
        // The write that removes the last finalizer is answered as if the object were still there.
        let is_gone = object.is_terminating()
            && object.metadata::<Vec<String>>("finalizers").is_none_or(|it| it.is_empty());
        if is_gone { Self::Unknown } else { Self::Stored(object.outline()) }
    }
}

#[derive(Clone)]
pub(super) struct Written {
    pub kind: Arc<Kind>,
    pub key: String,
    pub fate: Fate,
}

/// The writes of each key's last reconcile.
#[derive(Default)]
pub(crate) struct Ledger(Mutex<HashMap<Arc<str>, Vec<Written>>>);

impl Ledger {
    /// Adds a write, in place of the one unanswered write to the key that it `answers`. Earlier
    /// answers stay: an object that entered a selector and left it must be seen to do both.
    pub(super) fn record(&self, key: &Arc<str>, written: Written, answers: Option<&str>) {
        let mut ledger = self.0.lock();
        let writes = ledger.entry(key.clone()).or_default();
        let is_answered = |it: &Written| {
            matches!(it.fate, Fate::Unknown) && it.kind == written.kind && Some(&*it.key) == answers
        };
        writes.iter().rposition(is_answered).map(|at| writes.remove(at));
        writes.push(written);
    }

    /// Whether the caches show all that was written for `key`, which is then forgotten.
    pub(super) fn settle(&self, key: &str, watches: &[Watched]) -> bool {
        let mut ledger = self.0.lock();
        let is_shown = |it| watches.iter().all(|watch| shows(watch, it) == Some(true));
        let settled = ledger.get(key).is_none_or(|writes| writes.iter().all(is_shown));
        if settled {
            ledger.remove(key);
        }
        settled
    }

    /// Waits until they do. Whatever is left when this is dropped is put to the server next time,
    /// as a restored etcd may never reach the versions that were written.
    pub(super) async fn await_writes(&self, key: &str, watches: &[Watched]) -> Result<()> {
        let unknown = |it: &mut Written| Written {
            fate: std::mem::replace(&mut it.fate, Fate::Unknown),
            ..it.clone()
        };
        let writes: Vec<_> =
            self.0.lock().get_mut(key).into_iter().flatten().map(unknown).collect();
        for written in &writes {
            for watch in watches {
                let verdict = || Some(shows(watch, written)).filter(|shown| *shown != Some(false));
                if until(&watch.view.advanced, verdict).await.is_none() {
                    catch_up(watch, Some(&*written.key).filter(|key| *key != UNNAMED)).await?;
                }
            }
        }
        self.0.lock().remove(key);
        Ok(())
    }
}

fn split(key: &str) -> (Option<&str>, &str) {
    key.split_once('/').map_or((None, key), |(namespace, name)| (Some(namespace), name))
}

/// The queries of the parts of `watch` that cover `namespace`, or of all parts.
fn parts(watch: &Watched, kind: &Kind, namespace: Option<&str>) -> Vec<Query> {
    let mut queries = watch.locator.as_ref().map(|it| it.queries(kind)).unwrap_or_default();
    queries.retain(|it| {
        namespace.is_none() || it.namespace.is_none() || it.namespace.as_deref() == namespace
    });
    queries
}

/// Whether the cache is no older than a write; `None` if only the server can tell.
fn shows(watch: &Watched, Written { kind, key, fate }: &Written) -> Option<bool> {
    let (namespace, _) = split(key);
    let ours = watch.kind().filter(|it| it.is_stored_as(kind));
    let Some(query) = ours.and_then(|kind| parts(watch, &kind, namespace).pop()) else {
        return Some(true);
    };
    let cached = watch.view.get(key).ok().flatten();
    match (fate, cached) {
        (Fate::Unknown, _) => None,
        (Fate::Gone { uid }, cached) => Some(cached.is_none_or(|it| it.uid() != uid)),
        (Fate::Stored(object), Some(cached)) => {
            Some(!is_older(cached.resource_version(), object.resource_version()))
        }
        (Fate::Stored(object), None)
            if !query.admits(object) || !watch.locator.as_ref()?.keeps(object) =>
        {
            Some(true)
        }
        (Fate::Stored(object), None) => {
            let reached = watch.view.has_reached(namespace, object.resource_version());
            (reached || query.fields.is_local()).then_some(reached)
        }
    }
}

/// Waits until `watch` is no older than the server is now, for one key or for all.
///
/// A quiet watch never hears of the server's latest version. So this lists what the watch selects,
/// and waits for the newest of those objects to arrive and for any others to leave.
pub(super) async fn catch_up(watch: &Watched, key: Option<&str>) -> Result<()> {
    let (Some(locator), Some(kind)) = (&watch.locator, watch.kind()) else { return Ok(()) };
    let (namespace, name) = key.map(split).unzip();
    for mut query in parts(watch, &kind, namespace.flatten()) {
        query.namespace = query.namespace.or(namespace.flatten().map(String::from));
        query.fields = name.into_iter().fold(query.fields, |fields, name| fields.and_name(name));
        let mut source = locator.registry.source(&kind, query.clone());
        source.metadata_only = true;
        let listing = source.list_once(|it| {
            locator.keeps(&it).then(|| (it.key().to_owned(), it.resource_version().to_owned()))
        });
        if let Some((listed, version)) = listing.await? {
            let listed = listed.into_iter().flatten().collect();
            await_listing(&watch.view, (query.namespace.as_deref(), key), listed, &version).await?;
        }
    }
    Ok(())
}

async fn await_listing(
    view: &View,
    (namespace, key): (Option<&str>, Option<&str>),
    listed: Vec<(String, String)>,
    version: &str,
) -> Result<()> {
    if let Some((_, newest)) = listed.iter().max_by_key(|(_, version)| (version.len(), version)) {
        until(&view.advanced, || view.has_reached(namespace, newest).then_some(())).await;
    }
    let listed: HashSet<_> = listed.iter().map(|(key, _)| key.as_str()).collect();
    let mut leftover = match key {
        Some(key) => view.get(key)?.into_iter().collect(),
        None => view.list(namespace, &crate::selector::Selector::default())?,
    };
    leftover.retain(|it| !listed.contains(it.key()));
    until(&view.advanced, || {
        let is_stale = |it: Object| !is_older(version, it.resource_version());
        leftover.retain(|it| view.get(it.key()).ok().flatten().is_some_and(is_stale));
        leftover.is_empty().then_some(())
    })
    .await;
    Ok(())
}
