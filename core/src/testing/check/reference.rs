//! What the runs with no fault agree on, and how another run measures up.

use std::sync::Arc;
use std::time::Duration;

use super::FindingKind;
use super::differences::{Comparison, Difference, History, problem};
use super::faults::Fault;
use super::ignore::Ignore;
use super::journal::{CREATED, DELETED, Journal, Rest};
use super::leftovers;
use super::masks::{Masks, Sample};
use super::report::{Problem, counted};
use super::state::{Path, State, identity};
use crate::testing::LastFailure;
use crate::{Error, Result};

pub(super) struct Reference {
    pub runs: Vec<Arc<Journal>>,
    /// How long the slowest run took.
    pub longest: Duration,
    pub masks: Masks,
    /// One for each step.
    expected: Vec<Expected>,
}

struct Expected {
    state: State,
    copies: Vec<(Path, Path)>,
    tallies: Vec<State>,
    /// A run that misses a primary's whole life rightly lacks them.
    leftovers: Vec<Path>,
}

impl Reference {
    /// Each of `runs` came to rest after every step.
    pub(super) fn new(runs: Vec<Arc<Journal>>, longest: Duration) -> Result<Self> {
        let effects =
            |run: &Journal| run.steps.iter().map(|it| it.effect.clone()).collect::<Vec<_>>();
        if runs.iter().any(|it| effects(it) != effects(&runs[0])) {
            return Err(Error::invalid(
                "the scenario takes other steps in each run, even with no fault",
            )
            .advice("it must keep nothing from one call to the next, and wait with `settle`"));
        }
        let at = |step: usize| {
            runs.iter().filter_map(|it| it.steps[step].rest.as_deref()).collect::<Vec<_>>()
        };
        let rests: Vec<Vec<&Rest>> = (0..runs[0].steps.len()).map(at).collect();
        let states: Vec<Sample<'_>> =
            rests.iter().map(|all| all.iter().map(|it| &it.state).collect()).collect();
        let tallies: Vec<Sample<'_>> =
            rests.iter().map(|all| all.iter().map(|it| &it.tally).collect()).collect();
        let mut masks = Masks::default();
        masks.learn_keys(&[&states[..], &tallies[..]].concat());
        masks.exclude(rests.iter().flatten().flat_map(|it| &it.drift));
        let mut expected = Vec::new();
        for ((states, tallies), left) in
            states.iter().zip(&tallies).zip(leftovers::by_step(&runs[0]))
        {
            let (state, copies) = masks.learn_values(states);
            let tallies = tallies.iter().map(|it| masks.rename(it)).collect();
            let leftovers = left.iter().map(|it| masks.path(&it.difference.path)).collect();
            expected.push(Expected { state, copies, tallies, leftovers });
        }
        Ok(Self { runs, longest, masks, expected })
    }

    pub(super) fn journal(&self) -> &Journal {
        &self.runs[0]
    }

    pub(super) fn comparison<'a>(
        &'a self,
        step: usize,
        ignore: &'a Ignore,
        history: History,
    ) -> Comparison<'a> {
        Comparison { masks: &self.masks, ignore, exempt: &self.expected[step].leftovers, history }
    }

    /// What is wrong at the end of a step, the cause before its effects.
    pub(super) fn judge(
        &self,
        step: usize,
        rest: &Rest,
        fault: Option<&Fault>,
        ignore: &Ignore,
    ) -> Vec<Problem> {
        let expected = &self.expected[step];
        let history = self.history_under(fault);
        let how = self.comparison(step, ignore, history);
        let state = self.masks.rename(&rest.state);
        let mut differences = how.differences(&expected.state, &state);
        if differences.is_empty() {
            differences = how.broken_copies(&expected.copies, &state);
        }
        // A handler that refuses the last spec leaves what the one before led to, if it saw that.
        if history != History::Same && self.rests(step).any(|it| !it.failures.is_empty()) {
            differences.clear();
        }
        let touched = fault.and_then(Fault::touched);
        let mut repeats = repeats(&expected.tallies, &self.masks.rename(&rest.tally));
        repeats.retain(|it| how.counts(&it.path) && Some(&it.path) != touched);
        let problems = [
            self.new_failure(step, rest),
            problem(FindingKind::Diverged, &differences),
            problem(FindingKind::Repeated, &repeats),
        ];
        problems.into_iter().flatten().collect()
    }

    fn history_under(&self, fault: Option<&Fault>) -> History {
        let Some(steps) = fault.and_then(Fault::steps).filter(|it| it.first < it.last) else {
            return History::Same;
        };
        let effects =
            self.journal().steps[steps.first..=steps.last].iter().flat_map(|it| &it.effect);
        let has_missed_a_life = effects.skip_while(|it| !it.is_creation).any(|it| it.is_deletion);
        if has_missed_a_life { History::Absent } else { History::Shorter }
    }

    pub(super) fn copies(&self, step: usize) -> &[(Path, Path)] {
        &self.expected[step].copies
    }

    fn rests(&self, step: usize) -> impl Iterator<Item = &Rest> {
        self.runs.iter().filter_map(move |it| it.steps[step].rest.as_deref())
    }

    /// A failure of a key that has none at this step of the reference.
    pub(super) fn new_failure(&self, step: usize, rest: &Rest) -> Option<Problem> {
        let place = |rest: &Rest, failure: &LastFailure| {
            let primary = rest.primary_of(failure).map(|it| self.masks.path(&identity(&it.object)));
            (failure.controller.clone(), primary)
        };
        let known = self.rests(step).flat_map(|rest| rest.failing().map(move |it| place(rest, it)));
        let known: Vec<_> = known.collect();
        rest.failing().find(|it| !known.contains(&place(rest, it))).map(Problem::of_failure)
    }
}

/// Where `actual` has more creations or deletions than any of `allowed`.
pub(super) fn repeats(allowed: &[State], actual: &State) -> Vec<Difference> {
    let mut found = Vec::new();
    for path in actual.0.keys() {
        let excess = [CREATED, DELETED].into_iter().find_map(|what| {
            let count = |tally: &State| tally.at(path).iter().filter(|it| *it == what).count();
            let most = allowed.iter().map(count).max().unwrap_or_default();
            let times = counted(count(actual), "time");
            (count(actual) > most)
                .then(|| format!("{} is {what} {times}, not {most}", path.join(" ")))
        });
        found.extend(excess.map(|text| Difference { path: path.clone(), text }));
    }
    found
}
