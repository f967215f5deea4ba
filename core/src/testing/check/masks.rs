//! What differs between runs that had no fault, and so proves nothing.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::state::{Path, State};

/// Stands for a name or a key that is made up anew in each run.
const ANY: &str = "*";
/// Shorter values may be equal by chance.
const DISTINCTIVE: usize = 10;

/// The states of several runs at one moment.
pub(super) type Sample<'a> = Vec<&'a State>;

#[derive(Clone, Default)]
pub(super) struct Masks {
    /// For each parent with made-up keys, those that are not.
    steady_keys: HashMap<Path, HashSet<String>>,
    /// Only the number of values counts here.
    varying: HashSet<Path>,
    /// Nothing counts here or below.
    unsteady: HashSet<Path>,
}

impl Masks {
    pub(super) fn learn_keys(&mut self, samples: &[Sample<'_>]) {
        let paths = samples.iter().flatten().flat_map(|it| it.0.keys());
        // From the top down, since what lies under a made-up key is found by its mask.
        for depth in 1..paths.map(Vec::len).max().unwrap_or_default() {
            let mut steady = HashMap::<Path, HashSet<String>>::default();
            let mut unequal = HashSet::default();
            for sample in samples {
                for (parent, by_run) in self.keys_at(depth, sample) {
                    let is_in_all = |key: &&&String| by_run.iter().all(|it| it.contains(**key));
                    let shared: Vec<_> =
                        by_run[0].iter().filter(is_in_all).map(|it| (*it).clone()).collect();
                    if by_run.iter().any(|it| it.len() > shared.len()) {
                        unequal.insert(parent.clone());
                    }
                    steady.entry(parent).or_default().extend(shared);
                }
            }
            for (parent, keys) in steady {
                if unequal.contains(&parent) || self.steady_keys.contains_key(&parent) {
                    self.steady_keys.entry(parent).or_default().extend(keys);
                }
            }
        }
    }

    /// The keys under each parent of this depth, in each run.
    fn keys_at<'a>(
        &self,
        depth: usize,
        sample: &Sample<'a>,
    ) -> HashMap<Path, Vec<BTreeSet<&'a String>>> {
        let mut found = HashMap::<_, Vec<BTreeSet<_>>>::default();
        for (run, state) in sample.iter().enumerate() {
            for path in state.0.keys().filter(|it| it.len() > depth) {
                let by_run = found.entry(self.path(&path[..depth]));
                by_run.or_insert_with(|| vec![BTreeSet::new(); sample.len()])[run]
                    .insert(&path[depth]);
            }
        }
        found
    }

    /// Returns the first run's state as [`Self::rename`] gives it, and its [`Self::copies`].
    pub(super) fn learn_values(&mut self, sample: &Sample<'_>) -> (State, Vec<(Path, Path)>) {
        let mut states: Vec<_> = sample.iter().map(|it| self.rename(it)).collect();
        for other in &states[1..] {
            for path in states[0].unlike(other) {
                let has_as_many = states[0].at(path).len() == other.at(path).len();
                if has_as_many { &mut self.varying } else { &mut self.unsteady }
                    .insert(path.clone());
            }
        }
        let copies = self.copies(&states);
        (states.swap_remove(0), copies)
    }

    /// The paths that hold one made-up value in every run, as with a password that is kept twice.
    fn copies(&self, states: &[State]) -> Vec<(Path, Path)> {
        let is_distinctive = |path: &&Path| {
            states.iter().any(|it| it.at(path) != states[0].at(path))
                && states[0].at(path).iter().all(|it| it.len() >= DISTINCTIVE)
        };
        let paths: Vec<_> = states[0].0.keys().filter(is_distinctive).collect();
        let original = |(at, copy): (usize, &&Path)| {
            let is_same = |path: &&&Path| states.iter().all(|it| it.at(path) == it.at(copy));
            paths[..at].iter().find(is_same).map(|it| ((*it).clone(), (*copy).clone()))
        };
        paths.iter().enumerate().filter_map(original).collect()
    }

    /// These masks, and what differs between two states that were each reached by making something anew.
    pub(super) fn with_differences_of(&self, sample: &Sample<'_>) -> Self {
        let mut masks = self.clone();
        masks.learn_keys(std::slice::from_ref(sample));
        masks.learn_values(sample);
        // What grows each time is a leak.
        Self { unsteady: self.unsteady.clone(), ..masks }
    }

    /// Leaves out all that lies at or below these paths.
    pub(super) fn exclude<'a>(&mut self, paths: impl IntoIterator<Item = &'a Path>) {
        let masked: Vec<_> = paths.into_iter().map(|it| self.path(it)).collect();
        self.unsteady.extend(masked);
    }

    pub(super) fn path(&self, path: &[String]) -> Path {
        let mut masked = Path::with_capacity(path.len());
        for key in path {
            let is_made_up = self.steady_keys.get(&masked).is_some_and(|it| !it.contains(key));
            masked.push(if is_made_up { ANY.into() } else { key.clone() });
        }
        masked
    }

    /// The state with each made-up key masked.
    pub(super) fn rename(&self, state: &State) -> State {
        if self.steady_keys.is_empty() {
            return state.clone();
        }
        let mut renamed = State::default();
        for (path, values) in &state.0 {
            values.iter().for_each(|it| renamed.add(self.path(path), it.clone()));
        }
        renamed
    }

    pub(super) fn is_excluded(&self, path: &[String]) -> bool {
        (1..=path.len()).any(|length| self.unsteady.contains(&path[..length]))
    }

    pub(super) fn varies(&self, path: &[String]) -> bool {
        self.varying.contains(path)
    }
}
