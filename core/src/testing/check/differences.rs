//! How a state differs from the one that it should be, in words.

use std::collections::BTreeSet;

use super::FindingKind;
use super::ignore::Ignore;
use super::masks::Masks;
use super::report::Problem;
use super::state::{FORMER_UID, OUTSIDE, Path, State, field_of, is_object, is_secret_data};

const MAX_TOLD: usize = 4;
const LONGEST_VALUE: usize = 80;

/// The outside may keep a history, which is rightly longer if more was asked of the operator.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum History {
    Same,
    Longer,
    Shorter,
}

pub(super) struct Comparison<'a> {
    pub masks: &'a Masks,
    pub ignore: &'a Ignore,
    /// Objects that do not count.
    pub exempt: &'a [Path],
    pub history: History,
}

pub(super) struct Difference {
    pub path: Path,
    pub text: String,
}

impl Comparison<'_> {
    pub(super) fn counts(&self, path: &[String]) -> bool {
        !self.masks.is_excluded(path)
            && !self.ignore.has_path(path)
            && !self.exempt.iter().any(|it| path.starts_with(it))
    }

    /// Both are as [`Masks::rename`] gives them.
    pub(super) fn differences(&self, expected: &State, actual: &State) -> Vec<Difference> {
        let mut found: Vec<Difference> = Vec::new();
        for path in expected.unlike(actual) {
            let wanted = expected.at(path);
            let had = actual.at(path);
            let is_told =
                found.last().is_some_and(|it| is_object(&it.path) && path.starts_with(&it.path));
            let is_masked = self.masks.varies(path) && wanted.len() == had.len();
            if !is_told && !is_masked && self.counts(path) && !self.is_history(path, wanted, had) {
                found.push(Difference { path: path.clone(), text: describe(path, wanted, had) });
            }
        }
        found
    }

    /// Where one value should stand twice, and does not.
    pub(super) fn broken_copies(&self, copies: &[(Path, Path)], actual: &State) -> Vec<Difference> {
        let is_broken = |(original, copy): &&(Path, Path)| {
            self.counts(original) && self.counts(copy) && actual.at(original) != actual.at(copy)
        };
        let difference = |(original, copy): &(Path, Path)| Difference {
            path: copy.clone(),
            text: format!("{} no longer equals {}", place(copy), place(original)),
        };
        copies.iter().filter(is_broken).map(difference).collect()
    }

    fn is_history(&self, path: &[String], wanted: &[String], had: &[String]) -> bool {
        let is_part_of = |less: &[String], more: &[String]| match (less, more) {
            ([less], [more]) => {
                less.parse::<f64>().is_ok_and(|it| more.parse().is_ok_and(|more: f64| it < more))
            }
            _ => less.len() < more.len(),
        };
        path[0] == OUTSIDE
            && match self.history {
                History::Same => false,
                History::Shorter => is_part_of(had, wanted),
                // What is kept under the uid of something that has gone is a leak.
                History::Longer => {
                    had.len() >= wanted.len() && !field_of(path).contains(FORMER_UID)
                }
            }
    }
}

/// `None` if there is no difference.
pub(super) fn problem(kind: FindingKind, differences: &[Difference]) -> Option<Problem> {
    differences.first()?;
    let mut told: Vec<_> = differences.iter().take(MAX_TOLD).map(|it| it.text.clone()).collect();
    told.extend(
        (differences.len() > MAX_TOLD)
            .then(|| format!("and {} more", differences.len() - MAX_TOLD)),
    );
    // Without names, so that the same bug in two primaries is one finding.
    let subjects = differences.iter().map(|it| match &*it.path[0] {
        OUTSIDE => OUTSIDE.to_owned(),
        kind => format!("{kind} {}", field_of(&it.path[..it.path.len().min(4)])),
    });
    let subject = subjects.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(",");
    Some(Problem { kind, message: told.join("; "), subject })
}

fn place(path: &[String]) -> String {
    match &*path[0] {
        OUTSIDE => field_of(path),
        kind if is_object(path) => format!("{kind} {}", path[1]),
        kind => format!("{} of {kind} {}", field_of(path), path[1]),
    }
}

fn describe(path: &[String], wanted: &[String], had: &[String]) -> String {
    let place = place(path);
    match (wanted.len(), had.len()) {
        (_, 0) if is_object(path) || is_secret_data(path) => format!("{place} is missing"),
        (0, _) if is_object(path) || is_secret_data(path) => format!("{place} should not be there"),
        (wanted, had) if is_object(path) => format!("there are {had} of {place}, not {wanted}"),
        _ if is_secret_data(path) => format!("{place} has another value"),
        _ => format!("{place} is {}, but should be {}", shown(had), shown(wanted)),
    }
}

fn shown(values: &[String]) -> String {
    let text = match values {
        [] => "unset".into(),
        [one] => one.clone(),
        many => format!("[{}]", many.join(", ")),
    };
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
