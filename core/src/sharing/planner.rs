//! Decides which demands one upstream watch can serve together.

use serde::Deserialize;

use crate::selector::{Query, ShardBy};
use crate::store::Shape;

/// A selector travels in the URL, and proxies commonly refuse one over 8 KB.
const LONGEST_JOINED: usize = 3000;

/// How the watches of one cluster share requests and memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sharing {
    /// Every watch makes its own requests.
    Off,
    /// Watches are joined if that fetches no object which none of them wants.
    #[default]
    Exact,
    /// Watches that differ only in their labels are always joined.
    Superset,
}

/// Which objects are wanted, and which parts of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Demand {
    pub query: Query,
    pub shape: Shape,
    pub shard_by: Option<ShardBy>,
}

impl Demand {
    /// Whether `other` can be met from it, by filtering and pruning locally.
    pub(super) fn serves(&self, other: &Self) -> bool {
        self.query.narrows_locally_to(&other.query) && self.shape.covers(&other.shape)
    }

    /// One demand for both. Query and shape never widen together: a watch on the names of all
    /// Secrets and one on a single Secret's data must not become a watch on all the data.
    fn join(&self, other: &Self, sharing: Sharing) -> Option<Self> {
        let (ours, theirs) = (&self.query, &other.query);
        if ours == theirs {
            return Some(Self { shape: self.shape.join(&other.shape), ..self.clone() });
        }
        if (&ours.namespace, &ours.fields, &self.shape)
            != (&theirs.namespace, &theirs.fields, &other.shape)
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
pub(super) struct Wish<'a> {
    pub seat: usize,
    pub demand: &'a Demand,
    /// It was refused as part of a joined watch, so it shares only with the same query.
    pub alone: bool,
}

/// One upstream watch, and the seats that it is for.
pub(super) struct Group {
    pub demand: Demand,
    pub seats: Vec<usize>,
    alone: bool,
}

/// The same wishes always give the same groups, so that planning again changes nothing.
pub(super) fn plan(mut wishes: Vec<Wish<'_>>, sharing: Sharing) -> Vec<Group> {
    wishes.sort_by_key(|wish| &wish.demand.query);
    let group = |Wish { seat, demand, alone }: Wish<'_>| Group {
        demand: demand.clone(),
        seats: vec![seat],
        alone,
    };
    let singles = wishes.into_iter().map(group).collect();
    if sharing == Sharing::Off {
        return singles;
    }
    // What a broader watch already holds is settled first, so that it widens no other.
    let broadest =
        merge(singles, |a, b| [a, b].into_iter().find(|it| it.serves(a) && it.serves(b)).cloned());
    merge(broadest, |a, b| a.join(b, sharing))
}

fn merge(groups: Vec<Group>, join: impl Fn(&Demand, &Demand) -> Option<Demand>) -> Vec<Group> {
    let mut merged: Vec<Group> = Vec::new();
    for mut group in groups {
        while let Some((at, demand)) = merged.iter().enumerate().find_map(|(at, other)| {
            let may = !(group.alone || other.alone) || group.demand.query == other.demand.query;
            Some((at, may.then(|| join(&group.demand, &other.demand))??))
        }) {
            let Group { mut seats, alone, .. } = merged.remove(at);
            seats.append(&mut group.seats);
            group = Group { demand, seats, alone: alone || group.alone };
        }
        merged.push(group);
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each demand is `labels|namespace|fields|keep`, with the later parts optional.
    fn planned(demands: &[&str], sharing: Sharing) -> Vec<String> {
        let demand = |text: &&str| {
            let part = |at| text.split('|').nth(at).filter(|part| !part.is_empty());
            let query = Query {
                labels: part(0).unwrap_or_default().parse().unwrap(),
                namespace: part(1).map(String::from),
                fields: part(2).unwrap_or_default().parse().unwrap(),
            };
            let keep = part(3).map(|path| vec![path.to_owned()]);
            Demand {
                query,
                shape: Shape::parse(keep.as_deref(), &[], false).unwrap(),
                shard_by: None,
            }
        };
        let demands: Vec<_> = demands.iter().map(demand).collect();
        let wishes =
            demands.iter().enumerate().map(|(seat, demand)| Wish { seat, demand, alone: false });
        let groups = plan(wishes.collect(), sharing);
        for group in &groups {
            assert!(group.seats.iter().all(|seat| group.demand.serves(&demands[*seat])));
        }
        groups.iter().map(|group| group.demand.query.labels.to_string()).collect()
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
