//! What a check found.

use std::fmt;

use crate::testing::LastFailure;

/// What sort of bug a finding shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FindingKind {
    /// The operator never comes to rest.
    Restless,
    /// A key keeps failing, or the operator dies.
    Failing,
    /// At rest, the cluster or the outside differs from a run with no fault.
    Diverged,
    /// An object is created or deleted more often than with no fault.
    Repeated,
    /// One more reconcile, or a restart, changes something at rest.
    NotIdempotent,
    /// Something is left after its primary has gone.
    Leftover,
    /// The invariant raised.
    Invariant,
    /// The scenario raised.
    Scenario,
    /// What a spec leads to depends on the specs before it.
    PathDependent,
}

impl FindingKind {
    /// The name that every language uses, such as `not_idempotent`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Restless => "restless",
            Self::Failing => "failing",
            Self::Diverged => "diverged",
            Self::Repeated => "repeated",
            Self::NotIdempotent => "not_idempotent",
            Self::Leftover => "leftover",
            Self::Invariant => "invariant",
            Self::Scenario => "scenario",
            Self::PathDependent => "path_dependent",
        }
    }
}

/// One bug, with the shortest run that shows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of bug it is.
    pub kind: FindingKind,
    /// What is wrong, and after which fault.
    pub message: String,
    /// The steps, the fault and the writes after it, a line each.
    pub trace: String,
    /// The value of the option `replay` that repeats it.
    pub replay: String,
    /// How many faults led to it.
    pub count: u32,
}

/// The outcome of a check. Its `Display` tells every finding.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// How many runs were made, apart from those whose fault did not fire.
    pub runs: u32,
    /// The findings, the shortest first.
    pub findings: Vec<Finding>,
    /// How many faults were left when the time budget ran out.
    pub untried: u32,
}

impl Report {
    /// Fails a test.
    ///
    /// # Panics
    /// With the findings, if there are any.
    #[track_caller]
    pub fn panic_if_any(&self) {
        assert!(self.findings.is_empty(), "{self}");
    }
}

/// What is wrong in one run.
#[derive(Clone)]
pub(super) struct Problem {
    pub kind: FindingKind,
    pub message: String,
    /// Problems of one kind with the same subject are folded.
    pub subject: String,
}

impl Problem {
    /// One that is folded with all others of its kind.
    pub(super) fn new(kind: FindingKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), subject: String::new() }
    }

    /// Failures are folded by their cause, whatever their object is called.
    pub(super) fn of_failure(failure: &LastFailure) -> Self {
        let name = failure.key.as_deref().and_then(|it| it.rsplit('/').next());
        let subject =
            name.map_or(failure.message.clone(), |name| failure.message.replace(name, ""));
        let subject = subject.replace(|it: char| it.is_ascii_digit(), "");
        Self { subject, ..Self::new(FindingKind::Failing, &failure.message) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.kind.as_str(), self.message)?;
        self.trace.lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        write!(f, "  replay: {}", self.replay)?;
        if self.count > 1 {
            write!(f, "\n  It also follows {}.", counted(self.count as usize - 1, "other fault"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} in {}",
            counted(self.findings.len(), "finding"),
            counted(self.runs as usize, "run")
        )?;
        if self.untried > 0 {
            write!(
                f,
                "; the time budget ran out with {} untried",
                counted(self.untried as usize, "fault")
            )?;
        }
        self.findings.iter().try_for_each(|it| write!(f, "\n\n{it}"))
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
