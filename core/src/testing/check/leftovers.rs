//! What an operator leaves behind when its primary has gone.

use foldhash::HashMap;

use super::differences::Difference;
use super::journal::{Journal, Known, Rest, finalizers, owner_uids};
use super::state::identity;

pub(super) struct Leftover {
    pub difference: Difference,
    /// Whether the deletion itself led to it, as to a last backup.
    pub is_meant: bool,
}

/// What is left over at the end of each step.
pub(super) fn by_step(journal: &Journal) -> Vec<Vec<Leftover>> {
    let mut primaries: Vec<&Known> = Vec::new();
    // What the operator makes before it has any primary is its own.
    let mut unrelated: Vec<&str> = Vec::new();
    let mut found = Vec::new();
    let mut is_meant = HashMap::default();
    for step in &journal.steps {
        let objects = step.rest.as_deref().map_or(&[][..], |it| &it.objects);
        for known in objects {
            is_meant
                .entry(known.object.uid())
                .or_insert(step.effect.iter().any(|it| it.is_deletion));
        }
        primaries.extend(objects.iter().filter(|it| it.is_primary));
        if primaries.is_empty() {
            unrelated.extend(objects.iter().map(|it| it.object.uid()));
        }
        let is_there = |one: &&Known| {
            objects.iter().any(|it| {
                it.object.resource == one.object.resource && it.object.key == one.object.key
            })
        };
        let (live, gone): (Vec<_>, Vec<_>) = primaries.iter().copied().partition(is_there);
        let candidates =
            objects.iter().filter(|it| is_unowned(it) && !unrelated.contains(&it.object.uid()));
        let left = candidates.filter_map(|it| {
            let is_named_after =
                |primary: &&&Known| mentions(it.object.name(), primary.object.name());
            let namesake = gone
                .iter()
                .find(is_named_after)
                .filter(|_| !live.iter().any(|it| is_named_after(&it)));
            let primary = &namesake.or(gone.last().filter(|_| live.is_empty()))?.object;
            let text = format!(
                "{} {} is left after {} {} has gone; if that is meant, ignore \"leftover\"",
                it.object.resource, it.object.key, primary.resource, primary.key
            );
            let difference = Difference { path: identity(&it.object), text };
            Some(Leftover { difference, is_meant: is_meant[it.object.uid()] })
        });
        found.push(left.collect());
    }
    found
}

/// What the operator's own finalizers still hold.
pub(super) fn stuck(journal: &Journal, rest: &Rest) -> Vec<Difference> {
    let terminating = rest.objects.iter().map(|it| &it.object).filter(|it| it.is_terminating());
    let held = terminating.filter_map(|object| {
        let finalizer = finalizers(&object.body).find(|it| journal.finalizers.contains(*it))?;
        let text = format!(
            "{} {} is deleted, but keeps the finalizer {finalizer}",
            object.resource, object.key
        );
        Some(Difference { path: identity(object), text })
    });
    held.collect()
}

/// A child that has lost its owner was orphaned on purpose, and what the user edits is the user's.
fn is_unowned(known: &Known) -> bool {
    let has_had_owner = known.origin.iter().any(|it| !owner_uids(&it.first).is_empty());
    known.is_operators()
        && !known.is_edited()
        && !has_had_owner
        && owner_uids(&known.object.body).is_empty()
}

fn mentions(name: &str, part: &str) -> bool {
    format!("-{}-", name.replace('.', "-")).contains(&format!("-{}-", part.replace('.', "-")))
}
