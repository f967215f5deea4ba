//! A handler's write, and what the server's answer says of its object.

use std::sync::Arc;

use super::expectations::Fact;
use crate::json;
use crate::object::Object;

pub(crate) struct Write {
    /// Who waits until the caches show it: the key that is being reconciled.
    pub owner: Arc<str>,
    /// Whether a reconcile makes it. That of a timer or a daemon wakes the key as anyone's does.
    pub is_own: bool,
    /// The object's key. If the server chooses the name, all of the key but that.
    pub target: String,
    /// The watches that could hold it, each with what it held before the write was sent.
    pub watches: Vec<(usize, Option<Object>)>,
    pub manager: Arc<str>,
    pub is_status: bool,
    pub is_deletion: bool,
}

#[derive(Debug)]
pub(crate) enum Answer {
    /// It was refused, or never sent.
    Unchanged,
    /// It may or may not have been applied.
    Unknown,
    /// The server has no object of that name.
    Absent,
    Stored(Object),
    /// A `Scale` has the version of the object that it belongs to.
    Scaled {
        version: String,
    },
    Deleted {
        uid: String,
        last_state: Option<Object>,
    },
    Evicted,
}

impl Answer {
    /// For a reply that is the object. It looks the same whether or not the write removed it.
    /// <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/registry/generic/registry/store.go>
    pub(crate) fn of_object(object: Object, is_deletion: bool) -> Self {
        let lingers = || {
            let body = object.json();
            let holders: [&[&str]; 2] = [&["metadata", "finalizers"], &["spec", "finalizers"]];
            let has_any = |path| {
                json::member_at(&body, path).is_some_and(|it| json::elements(it).next().is_some())
            };
            let grace = json::member_at(&body, &["metadata", "deletionGracePeriodSeconds"]);
            holders.into_iter().any(has_any) || grace.is_some_and(|it| it != "0")
        };
        let is_gone = if object.is_terminating() { !lingers() } else { is_deletion };
        if is_gone {
            Self::Deleted { uid: object.uid().to_owned(), last_state: Some(object) }
        } else {
            Self::Stored(object)
        }
    }

    /// What a watch that held `before` must show, in order.
    pub(super) fn facts(
        &self,
        before: Option<&Object>,
        selects: impl Fn(&Object) -> Option<bool>,
    ) -> Vec<Fact> {
        let present = |it: &Object| Fact::Present {
            version: it.resource_version().to_owned(),
            is_selected: selects(it),
        };
        let known = before.map(|it| it.uid().to_owned());
        match self {
            Self::Unchanged => Vec::new(),
            Self::Unknown => vec![Fact::Unknown],
            Self::Absent => known.map(|uid| Fact::Gone { uid }).into_iter().collect(),
            Self::Evicted => known.map(|uid| Fact::TerminatingOrGone { uid }).into_iter().collect(),
            Self::Stored(object) => vec![present(object)],
            Self::Scaled { version } => {
                vec![Fact::Present {
                    version: version.clone(),
                    is_selected: before.and_then(&selects),
                }]
            }
            Self::Deleted { uid, last_state } => {
                let unseen = last_state.iter().filter(|_| known.as_ref() != Some(uid));
                unseen.map(present).chain([Fact::Gone { uid: uid.clone() }]).collect()
            }
        }
    }
}
