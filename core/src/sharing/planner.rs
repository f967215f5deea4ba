//! Decides which specs one upstream watch can serve together.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::query_index::{QueryIndex, hash_of};
use crate::selector::{Query, ShardBy};
use crate::store::Projection;

/// A selector travels in the URL, and proxies commonly refuse one over 8 KB.
const LONGEST_JOINED: usize = 3000;
/// A group is compared with this many before it, so that planning takes linear time.
const NEIGHBOURS: usize = 16;
/// Selectors are sorted by all but one key, for each of this many keys.
const MAX_KEYS: usize = 8;

/// How the watches of one cluster share requests and memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sharing {
    /// Watches are joined if that fetches no object which none of them wants.
    #[default]
    Exact,
    /// Every watch makes its own requests.
    Off,
    /// Watches that differ only in their labels are always joined.
    Superset,
}

/// Which objects are wanted, and which parts of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WatchSpec {
    pub query: Query,
    pub projection: Projection,
    pub shard_by: Option<ShardBy>,
}

impl WatchSpec {
    /// Whether `other` can be met from it, by filtering and pruning locally.
    pub(super) fn serves(&self, other: &Self) -> bool {
        self.query.narrows_locally_to(&other.query) && self.projection.covers(&other.projection)
    }

    /// One spec for both. Query and projection never widen together: a watch on the names of all
    /// Secrets and one on a single Secret's data must not become a watch on all the data.
    fn join(&self, other: &Self, sharing: Sharing) -> Option<Self> {
        let ours = &self.query;
        let theirs = &other.query;
        if ours == theirs {
            return Some(Self {
                projection: self.projection.join(&other.projection),
                ..self.clone()
            });
        }
        if (&ours.namespace, &ours.fields, &self.projection)
            != (&theirs.namespace, &theirs.fields, &other.projection)
        {
            return [self, other]
                .into_iter()
                .find(|it| it.serves(self) && it.serves(other))
                .cloned();
        }
        let labels = match sharing {
            Sharing::Superset => ours.labels.union(&theirs.labels),
            _ => ours.labels.exact_union(&theirs.labels)?,
        };
        let is_new = labels != ours.labels && labels != theirs.labels;
        if is_new && labels.to_string().len() > LONGEST_JOINED {
            return None;
        }
        Some(Self { query: Query { labels, ..ours.clone() }, ..self.clone() })
    }
}

/// One handle's part in a plan.
pub(super) struct PlanInput<'a> {
    pub registration: usize,
    pub spec: &'a WatchSpec,
    /// It was refused as part of a joined watch, so it shares only with the same query.
    pub alone: bool,
}

/// One upstream watch, and the registrations that it is for.
pub(super) struct Group {
    pub spec: WatchSpec,
    pub registrations: Vec<usize>,
}

/// The same inputs always give the same groups, so that planning again changes nothing.
pub(super) fn plan(mut inputs: Vec<PlanInput<'_>>, sharing: Sharing) -> Vec<Group> {
    inputs.sort_by_key(|input| &input.spec.query);
    let single = |input: &PlanInput<'_>| Group {
        spec: input.spec.clone(),
        registrations: vec![input.registration],
    };
    if sharing == Sharing::Off {
        return inputs.iter().map(single).collect();
    }
    let mut alone = Vec::new();
    let mut groups = Vec::new();
    for equal in inputs.chunk_by(|a, b| a.spec.query == b.spec.query) {
        if equal.iter().any(|input| input.alone) {
            alone.extend(join_neighbours(equal.iter().map(single), sharing));
        } else {
            groups.extend(equal.iter().map(single));
        }
    }
    // What a broader watch already holds is settled first, so that it widens no other.
    groups = join_neighbours_where(absorb(groups), |a, b| a.query == b.query, sharing);
    let keys = groups.iter().map(|it| it.spec.query.labels.requirements().count()).max();
    for position in 0..keys.unwrap_or_default().min(MAX_KEYS) {
        let batches = alike(groups, |it| hash_of(it.labels.all_but(position)))
            .flat_map(|it| batches(it, position));
        groups = batches.flat_map(|batch| join_all(batch, sharing)).collect();
    }
    groups = alike(absorb(groups), |_| 0).flat_map(|it| join_neighbours(it, sharing)).collect();
    groups.append(&mut alone);
    groups.sort_by(|a, b| a.spec.query.cmp(&b.spec.query));
    groups
}

/// Gives the registrations of each group to one that serves it as it is.
fn absorb(mut groups: Vec<Group>) -> Vec<Group> {
    let mut index = QueryIndex::default();
    groups.iter().enumerate().for_each(|(at, it)| index.insert(at, &it.spec.query));
    let server_of = |at: usize| {
        let ours = &groups[at].spec;
        index.around(&ours.query).find(|other| {
            let theirs = &groups[*other].spec;
            theirs.serves(ours) && (*other < at || !ours.serves(theirs))
        })
    };
    let servers: Vec<_> = (0..groups.len()).map(server_of).collect();
    for at in 0..groups.len() {
        let broadest = std::iter::successors(Some(at), |it| servers[*it]).last().unwrap_or(at);
        let mut registrations = std::mem::take(&mut groups[at].registrations);
        groups[broadest].registrations.append(&mut registrations);
    }
    groups.retain(|it| !it.registrations.is_empty());
    groups
}

/// The groups by namespace, fields and `labels`, each lot in the order of its queries.
fn alike(groups: Vec<Group>, labels: impl Fn(&Query) -> u64) -> impl Iterator<Item = Vec<Group>> {
    let mut lots = BTreeMap::<_, Vec<Group>>::new();
    for group in groups {
        let query = &group.spec.query;
        lots.entry(hash_of((&query.namespace, &query.fields, labels(query))))
            .or_default()
            .push(group);
    }
    lots.into_values().map(|mut lot| {
        lot.sort_by(|a, b| a.spec.query.cmp(&b.spec.query));
        lot
    })
}

/// Cuts groups that differ on the key at `position` into runs whose values fit one selector.
fn batches(groups: Vec<Group>, position: usize) -> Vec<Vec<Group>> {
    let mut batches = Vec::<Vec<Group>>::new();
    let mut length = 0;
    for group in groups {
        let labels = &group.spec.query.labels;
        let values = labels.requirements().nth(position).and_then(|(_, values)| values);
        length += values.into_iter().flatten().map(|it| it.len() + 1).sum::<usize>();
        match batches.last_mut() {
            Some(batch) if length <= LONGEST_JOINED => batch.push(group),
            _ => {
                length = labels.to_string().len() + " in ()".len();
                batches.push(vec![group]);
            }
        }
    }
    batches
}

/// In halves, since each join copies both selectors.
fn join_all(mut groups: Vec<Group>, sharing: Sharing) -> Vec<Group> {
    if groups.len() < 2 {
        return groups;
    }
    let later = groups.split_off(groups.len() / 2);
    join_neighbours([groups, later].into_iter().flat_map(|it| join_all(it, sharing)), sharing)
}

fn join_neighbours(groups: impl IntoIterator<Item = Group>, sharing: Sharing) -> Vec<Group> {
    join_neighbours_where(groups, |_, _| true, sharing)
}

fn join_neighbours_where(
    groups: impl IntoIterator<Item = Group>,
    may_join: impl Fn(&WatchSpec, &WatchSpec) -> bool,
    sharing: Sharing,
) -> Vec<Group> {
    let mut joined: Vec<Group> = Vec::new();
    for mut group in groups {
        while let Some((at, spec)) = (joined.len().saturating_sub(NEIGHBOURS)..joined.len())
            .filter(|at| may_join(&group.spec, &joined[*at].spec))
            .find_map(|at| Some((at, group.spec.join(&joined[at].spec, sharing)?)))
        {
            let mut registrations = joined.remove(at).registrations;
            registrations.append(&mut group.registrations);
            group = Group { spec, registrations };
        }
        joined.push(group);
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each spec is `labels|namespace|fields|keep`, with the later parts optional.
    fn planned(specs: &[&str], sharing: Sharing) -> Vec<String> {
        let spec = |text: &&str| {
            let part = |at| text.split('|').nth(at).filter(|part| !part.is_empty());
            let query = Query {
                labels: part(0).unwrap_or_default().parse().unwrap(),
                namespace: part(1).map(String::from),
                fields: part(2).unwrap_or_default().parse().unwrap(),
            };
            let keep = part(3).map(|path| vec![path.to_owned()]);
            WatchSpec {
                query,
                projection: Projection::parse(keep.as_deref(), &[], false).unwrap(),
                shard_by: None,
            }
        };
        let specs: Vec<_> = specs.iter().map(spec).collect();
        let inputs = specs.iter().enumerate().map(|(registration, spec)| PlanInput {
            registration,
            spec,
            alone: false,
        });
        let groups = plan(inputs.collect(), sharing);
        for group in &groups {
            assert!(
                group
                    .registrations
                    .iter()
                    .all(|registration| group.spec.serves(&specs[*registration]))
            );
        }
        groups.iter().map(|group| group.spec.query.labels.to_string()).collect()
    }

    #[test]
    fn only_exact_unions_are_joined_unless_a_superset_is_allowed() {
        let square = ["a=1,b=1", "a=2,b=2", "a=2,b=1", "a=1,b=2"];
        assert_eq!(planned(&square, Sharing::Exact), ["a in (1,2),b in (1,2)"]);
        assert_eq!(planned(&square[..2], Sharing::Exact), square[..2]);
        assert_eq!(planned(&square[..2], Sharing::Superset), ["a in (1,2),b in (1,2)"]);
        assert_eq!(planned(&["a=1", "a=1"], Sharing::Off), ["a=1", "a=1"]);
    }

    #[test]
    fn a_joined_selector_stays_short_enough_for_a_url() {
        let many: Vec<_> = (0..200).map(|number| format!("uid={number:036}")).collect();
        let joined = planned(&many.iter().map(String::as_str).collect::<Vec<_>>(), Sharing::Exact);
        assert_eq!(joined.len(), 3);
        assert!(joined.iter().all(|text| text.len() <= LONGEST_JOINED));
    }

    #[test]
    fn among_thousands_the_alike_are_joined_and_the_contained_are_served() {
        let apart = (0..2000).map(|it| format!("a={it},b={it}"));
        let inside = (0..2000).map(|it| format!("a={it},b={it},c=1"));
        let alike = (0..300).map(|it| format!("app=web,tier={it}"));
        let all: Vec<_> = apart.chain(inside).chain(alike).collect();
        let groups = planned(&all.iter().map(String::as_str).collect::<Vec<_>>(), Sharing::Exact);
        assert_eq!(groups.len(), 2001);
    }

    #[test]
    fn namespaces_and_opaque_fields_are_never_widened() {
        assert_eq!(planned(&["|x", "|y"], Sharing::Superset).len(), 2);
        assert_eq!(planned(&["", "||spec.nodeName=n"], Sharing::Superset).len(), 2);
        assert_eq!(planned(&["", "|x", "a=1||metadata.name=n"], Sharing::Exact), [""]);
    }

    #[test]
    fn a_pruned_broad_watch_does_not_become_a_whole_one() {
        assert_eq!(planned(&["|||status", "a=1"], Sharing::Superset).len(), 2);
        assert_eq!(planned(&["a=1|||status", "a=1|||spec"], Sharing::Exact).len(), 1);
        assert_eq!(planned(&["", "a=1|||spec"], Sharing::Exact).len(), 1);
    }
}
