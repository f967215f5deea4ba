//! Finds the few queries that may contain another, or select an object, among many.
//!
//! Each is filed under one thing that it requires, which any query inside it requires too. A search
//! may miss some where very many are alike, which costs sharing and nothing else.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::object::Object;
use crate::selector::Query;

/// How many of those that are filed together a search gives.
const MAX_ALIKE: usize = 64;

#[derive(Hash)]
enum Feature<'a> {
    Anything,
    Exactly(&'a Query),
    Namespace(&'a str),
    Key(&'a str),
    Label(&'a str, &'a str),
    Field(u64),
}

/// It is the same in every process, so that plans are.
pub(super) fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub(super) struct QueryIndex<Id> {
    by_feature: HashMap<u64, BTreeSet<Id>>,
    filed_under: HashMap<Id, Vec<u64>>,
}

impl<Id> Default for QueryIndex<Id> {
    fn default() -> Self {
        Self { by_feature: HashMap::default(), filed_under: HashMap::default() }
    }
}

impl<Id: Copy + Ord + Hash> QueryIndex<Id> {
    pub(super) fn insert(&mut self, id: Id, query: &Query) {
        let crowding = |features: &Vec<u64>| {
            features.iter().filter_map(|it| self.by_feature.get(it)).map(BTreeSet::len).max()
        };
        let rarest = requirements(query, usize::MAX).min_by_key(crowding);
        let mut features = rarest.unwrap_or_else(|| vec![hash_of(Feature::Anything)]);
        features.push(hash_of(Feature::Exactly(query)));
        features.iter().for_each(|it| _ = self.by_feature.entry(*it).or_default().insert(id));
        self.filed_under.insert(id, features);
    }

    pub(super) fn remove(&mut self, id: Id) {
        for feature in self.filed_under.remove(&id).unwrap_or_default() {
            if self.by_feature.get_mut(&feature).is_some_and(|it| it.remove(&id) && it.is_empty()) {
                self.by_feature.remove(&feature);
            }
        }
    }

    /// Those that may contain `query`, the equal ones first.
    pub(super) fn around(&self, query: &Query) -> impl Iterator<Item = Id> {
        let general = [Feature::Exactly(query), Feature::Anything].map(hash_of);
        let keys = query.labels.requirements().map(|(key, _)| hash_of(Feature::Key(key)));
        self.search(general.into_iter().chain(keys).chain(requirements(query, 1).flatten()))
    }

    /// Those that may select `object` by its namespace or labels.
    pub(super) fn selecting(&self, object: &Object) -> impl Iterator<Item = Id> {
        let general =
            object.namespace().map(Feature::Namespace).into_iter().chain([Feature::Anything]);
        let labels = object.labels().flat_map(|(key, value)| {
            [Feature::Key(&key), Feature::Label(&key, &value)].map(hash_of)
        });
        self.search(general.map(hash_of).chain(labels))
    }

    fn search(&self, features: impl Iterator<Item = u64>) -> impl Iterator<Item = Id> {
        features
            .filter_map(|it| self.by_feature.get(&it))
            .flat_map(|it| it.iter().copied().take(MAX_ALIKE))
    }
}

/// For each thing that `query` requires, the features of which one meets it.
fn requirements(query: &Query, most: usize) -> impl Iterator<Item = Vec<u64>> {
    let labels = query.labels.requirements().map(move |(key, values)| match values {
        Some(values) => {
            values.iter().take(most).map(|it| hash_of(Feature::Label(key, it))).collect()
        }
        None => vec![hash_of(Feature::Key(key))],
    });
    let fields = query.fields.terms().map(|term| Feature::Field(hash_of(term)));
    let others = query.namespace.as_deref().map(Feature::Namespace).into_iter().chain(fields);
    labels.chain(others.map(|it| vec![hash_of(it)]))
}
