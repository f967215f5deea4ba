//! Tells which item of a changed list was which item before, where that is certain.

use super::compare::{missing_from, same};
use super::member;

/// The fields by which Kubernetes tells the items of a list apart, most telling first.
const IDENTITIES: [&str; 11] = [
    "uid",
    "name",
    "type",
    "key",
    "mountPath",
    "devicePath",
    "containerPort",
    "port",
    "ip",
    "host",
    "topologyKey",
];

/// An item as it is stored, and as the model shows it.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub stored: &'a str,
    pub known: &'a str,
}

impl Item<'_> {
    fn has_hidden_fields(&self) -> bool {
        !missing_from(self.stored, self.known).is_empty()
    }

    /// False if the model has put the list in another order.
    fn is_aligned(&self) -> bool {
        IDENTITIES.iter().all(|key| match (member(self.stored, key), member(self.known, key)) {
            (Some(stored), Some(known)) if stored.starts_with('"') == known.starts_with('"') => {
                known == "null" || same(stored, known)
            }
            _ => true,
        })
    }
}

/// For each changed item, the position that it had. `None` if hidden fields could be lost or moved.
pub(super) fn pair(old: &[Item<'_>], changed: &[&str]) -> Option<Vec<Option<usize>>> {
    if !old.iter().all(Item::is_aligned) {
        return None;
    }
    let mut pairing =
        Pairing { old, changed, origins: vec![None; changed.len()], taken: vec![false; old.len()] };
    let unchanged_are_certain = pairing.pair_unchanged();
    for depth in 1..=IDENTITIES.len() {
        pairing.pair_by_identity(depth);
    }
    // An item that went beside one that came may be one item that was edited.
    let some_came = pairing.origins.contains(&None);
    let some_went_with_fields = pairing.unpaired_old().any(|at| old[at].has_hidden_fields());
    (unchanged_are_certain && !(some_came && some_went_with_fields)).then_some(pairing.origins)
}

struct Pairing<'a> {
    old: &'a [Item<'a>],
    changed: &'a [&'a str],
    origins: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairing<'_> {
    fn unpaired_old(&self) -> impl Iterator<Item = usize> {
        (0..self.old.len()).filter(|at| !self.taken[*at])
    }

    fn unpaired_new(&self) -> impl Iterator<Item = usize> {
        (0..self.changed.len()).filter(|at| self.origins[*at].is_none())
    }

    fn link(&mut self, old: usize, new: usize) {
        self.origins[new] = Some(old);
        self.taken[old] = true;
    }

    /// Says whether it is certain, which among items that look alike it may not be.
    fn pair_unchanged(&mut self) -> bool {
        let mut certain = true;
        for at in 0..self.old.len() {
            let Item { stored, known } = self.old[at];
            if self.taken[at] {
                continue;
            }
            let was: Vec<_> =
                self.unpaired_old().filter(|it| same(self.old[*it].known, known)).collect();
            let is: Vec<_> =
                self.unpaired_new().filter(|it| same(self.changed[*it], known)).collect();
            let all_alike = was.iter().all(|it| same(self.old[*it].stored, stored));
            let hides = was.iter().any(|it| self.old[*it].has_hidden_fields());
            certain &= !hides || is.is_empty() || was == is || all_alike && is.len() <= was.len();
            was.into_iter().zip(is).for_each(|(old, new)| self.link(old, new));
        }
        certain
    }

    /// Pairs the items whose first `depth` identifying fields are equal, and no other's.
    fn pair_by_identity(&mut self, depth: usize) {
        for new in self.unpaired_new().collect::<Vec<_>>() {
            let wanted: Vec<_> = identity(self.changed[new]).take(depth).collect();
            let has_it = |item: &str| {
                let found: Vec<_> = identity(item).take(depth).collect();
                found.len() == wanted.len()
                    && found.iter().zip(&wanted).all(|(a, b)| a.0 == b.0 && same(a.1, b.1))
            };
            let was: Vec<_> =
                self.unpaired_old().filter(|it| has_it(self.old[*it].known)).collect();
            let is_unique = self.unpaired_new().filter(|it| has_it(self.changed[*it])).count() == 1;
            if let [old] = was[..]
                && is_unique
                && !wanted.is_empty()
                && !self.has_a_rival(old, new)
            {
                self.link(old, new);
            }
        }
    }

    /// Whether an identifying field that changed now has the value of another item that went.
    fn has_a_rival(&self, old: usize, new: usize) -> bool {
        identity(self.changed[new]).any(|(key, value)| {
            let has_it =
                |at: usize| member(self.old[at].known, key).is_some_and(|it| same(it, value));
            !has_it(old) && self.unpaired_old().any(has_it)
        })
    }
}

fn identity(item: &str) -> impl Iterator<Item = (&'static str, &str)> {
    let found = IDENTITIES.into_iter().filter_map(move |key| Some((key, member(item, key)?)));
    found.filter(|(_, value)| *value != "null")
}
