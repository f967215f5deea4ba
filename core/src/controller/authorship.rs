//! Who made an object a child, as its `managedFields` tell. That outlasts a restart, and stores
//! nothing of ours.
//!
//! <https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management>

use serde_json::{Value, json};

use super::managers::{applies, entries};
use super::{HandlerKind, Managers, Watched, owners};
use crate::client::Kind;
use crate::object::{Object, OwnerMark};
use crate::store::Projection;

/// The server's limit on a field manager's name, in bytes.
const MAX_NAME: usize = 128;

/// The field manager under which a timer or a daemon applies children. Clusters store it.
pub(super) fn manager_for(name: &str, handler: HandlerKind) -> String {
    let suffix = format!("/{handler}");
    format!("{}{suffix}", &name[..name.floor_char_boundary(MAX_NAME - suffix.len())])
}

impl Managers {
    /// Whether this controller's reconciles, and nobody else, made `child` that of the primary `uid`.
    pub(super) fn may_prune(&self, child: &Object, kind: &Kind, uid: &str) -> bool {
        let is_far = OwnerMark::on(child, kind).is_some_and(|it| it.uid == uid);
        if !is_far && owners::main_owner(child).as_deref() != Some(uid) {
            return false;
        }
        let is_replaced = |entry: &Value| self.replaced.iter().any(|it| entry["manager"] == **it);
        let mut holders = entries(child);
        holders.retain(|it| if is_far { holds_mark(it) } else { holds_reference(it, uid) });
        let (ours, others): (Vec<_>, Vec<_>) = holders
            .into_iter()
            .partition(|it| applies(it) && (it["manager"] == *self.name || is_replaced(it)));
        // Taking a child back patches one reference, but only a creation holds the list itself.
        let made_it = |it: &Value| is_far || applies(it) || references(it).get(".").is_some();
        !ours.is_empty()
            && !others.iter().any(|it| made_it(it) && !is_replaced(it))
            && hold_every_reference(&ours, child)
    }

    /// Whether any handler of this controller marked `child` for the primary `uid`, and nobody has
    /// given it another owner.
    pub(super) fn may_collect(&self, child: &Object, kind: &Kind, uid: &str) -> bool {
        let mut ours = entries(child);
        ours.retain(|it| it["manager"].as_str().is_some_and(|name| self.includes(name)));
        OwnerMark::on(child, kind).is_some_and(|it| it.uid == uid)
            && ours.iter().any(holds_mark)
            && hold_every_reference(&ours, child)
    }

    /// Whether `object` has its mark only from somebody who made it out of a child of that name.
    pub(super) fn has_copied_mark(&self, object: &Object) -> bool {
        let mut holders = entries(object);
        holders.retain(holds_mark);
        let is_ours = |it: &Value| it["manager"].as_str().is_some_and(|name| self.includes(name));
        !holders.is_empty() && !holders.iter().any(|it| applies(it) || is_ours(it))
    }

    /// Whether any handler of this controller has, or may have had, this field manager.
    pub(super) fn includes(&self, manager: &str) -> bool {
        let others = [HandlerKind::Timer, HandlerKind::Daemon];
        self.all().any(|name| {
            name == manager || others.iter().any(|it| manager_for(name, *it) == manager)
        })
    }
}

impl Watched {
    /// Whether its cache has all of each object's `managedFields`.
    pub(super) fn shows_authors(&self) -> bool {
        let needed = Projection::parse(Some(&["metadata.managedFields".into()]), &[], false);
        needed.is_ok_and(|it| self.view.projection().covers(&it))
    }
}

fn references(entry: &Value) -> &Value {
    &entry["fieldsV1"]["f:metadata"]["f:ownerReferences"]
}

fn holds_reference(entry: &Value, uid: &str) -> bool {
    references(entry).get(format!("k:{}", json!({ "uid": uid }))).is_some()
}

fn hold_every_reference(entries: &[Value], child: &Object) -> bool {
    owners::uids(child).iter().all(|uid| entries.iter().any(|it| holds_reference(it, uid)))
}

fn holds_mark(entry: &Value) -> bool {
    let metadata = &entry["fieldsV1"]["f:metadata"];
    metadata["f:labels"].get(format!("f:{}", OwnerMark::LABEL)).is_some()
        && metadata["f:annotations"].get(format!("f:{}", OwnerMark::ANNOTATION)).is_some()
}
