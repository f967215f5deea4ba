//! Every fault that a scenario could meet, as its reference run shows them.

use std::collections::BTreeSet;
use std::fmt;

use foldhash::HashSet;

use super::edits::applied_fields;
use super::journal::{Journal, Known, Rest, WriteId, finalizers, owner_uids};
use super::reference::Reference;
use super::spec_changes::{self, SpecChange};
use super::state::{Path, identity};

/// Its `Display` is a finding's `replay`.
#[derive(Clone)]
pub(super) enum Fault {
    /// At the write that has had so many like it before in its step.
    AtWrite {
        step: usize,
        write: WriteId,
        earlier: usize,
        mishap: Mishap,
    },
    /// The operator's watches of one kind lag until the last of these steps is dealt with.
    Hold(Steps, String),
    Down(Steps),
    AtRest(usize, Disturbance),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Steps {
    pub first: usize,
    pub last: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mishap {
    CrashBefore,
    CrashAfter,
    Refusal,
    LostReply,
}

#[derive(Clone)]
pub(super) enum Disturbance {
    Reconcile,
    /// With the kind, if any, whose watch is slow to list.
    Restart(Option<String>),
    DeleteChild(Path),
    /// With the field's JSON pointer.
    EditChild(Path, String),
    Recreate {
        primary: Path,
        is_down: bool,
    },
    ChangeSpec(Path, SpecChange),
}

pub(super) fn all(reference: &Reference, changes_specs: bool) -> Vec<Fault> {
    let mut faults = at_writes(reference);
    let journal = reference.journal();
    let watched: BTreeSet<_> = journal.watched.keys().collect();
    for steps in windows(journal) {
        faults.push(Fault::Down(steps));
        let during = &journal.steps[steps.first..=steps.last];
        let changing =
            watched.iter().filter(|kind| during.iter().any(|it| it.changed_kinds.contains(**kind)));
        faults.extend(changing.map(|kind| Fault::Hold(steps, (*kind).clone())));
    }
    let mut seen = HashSet::default();
    for (step, rest) in
        journal.steps.iter().enumerate().filter_map(|(at, it)| Some((at, it.rest.as_deref()?)))
    {
        let found = disturbances(reference, rest, changes_specs).into_iter();
        let new = found.filter(|(case, _)| seen.insert(case.clone()));
        faults.extend(new.map(|(_, it)| Fault::AtRest(step, it)));
    }
    let mut names = HashSet::default();
    faults.retain(|it| names.insert(it.to_string()));
    faults
}

fn at_writes(reference: &Reference) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (step, all) in reference.journal().steps.iter().enumerate() {
        let masked =
            |it: &WriteId| WriteId { object: reference.masks.path(&it.object), ..it.clone() };
        let writes: Vec<_> = all.writes.iter().map(masked).collect();
        for (at, write) in writes.iter().enumerate() {
            let earlier = writes[..at].iter().filter(|it| *it == write).count();
            let mishaps =
                [Mishap::CrashBefore, Mishap::CrashAfter, Mishap::Refusal, Mishap::LostReply];
            faults.extend(mishaps.map(|mishap| Fault::AtWrite {
                step,
                write: write.clone(),
                earlier,
                mishap,
            }));
        }
    }
    faults
}

/// One or two of the user's writes, and one or two stretches of them between the scenario's waits.
fn windows(journal: &Journal) -> BTreeSet<Steps> {
    let writes: Vec<_> =
        (0..journal.steps.len()).filter(|it| journal.steps[*it].effect.is_some()).collect();
    let stretches = writes.chunk_by(|a, b| !journal.steps[*a..*b].iter().any(|it| it.is_settled));
    let mut found = BTreeSet::new();
    for units in [writes.chunks(1).collect::<Vec<_>>(), stretches.collect()] {
        for joined in units.chunks(1).chain(units.windows(2)).map(<[_]>::concat) {
            let is_on_child =
                |step: &usize| journal.steps[*step].effect.iter().any(|it| it.is_on_child);
            if !joined[1..].iter().any(is_on_child) {
                found.insert(Steps { first: joined[0], last: joined[joined.len() - 1] });
            }
        }
    }
    found
}

/// Each with a text that is the same wherever trying it again would show nothing new.
fn disturbances(
    reference: &Reference,
    rest: &Rest,
    changes_specs: bool,
) -> Vec<(String, Disturbance)> {
    let journal = reference.journal();
    let version = |it: &Known| format!("{}", it.object.body["metadata"]["resourceVersion"]);
    let everything: String = rest.objects.iter().map(version).collect();
    let mut found = Vec::new();
    let mut changes = Vec::new();
    let mut add = |scope: &str, it: Disturbance| found.push((format!("{it} {scope}"), it));
    add(&everything, Disturbance::Restart(None));
    if rest.objects.iter().any(|it| it.is_primary) {
        add(&everything, Disturbance::Reconcile);
        let unawaited: BTreeSet<_> =
            journal.watched.iter().filter(|it| !it.1).map(|it| it.0).collect();
        unawaited
            .into_iter()
            .for_each(|kind| add(&everything, Disturbance::Restart(Some(kind.clone()))));
    }
    for known in rest.objects.iter().filter(|it| !it.object.is_terminating()) {
        let path = reference.masks.path(&identity(&known.object));
        if is_child(known) && is_cared_for(rest, known) {
            if can_be_deleted(journal, known) {
                add(&version(known), Disturbance::DeleteChild(path.clone()));
            }
            for pointer in applied_fields(&known.object) {
                add("", Disturbance::EditChild(path.clone(), pointer));
            }
        }
        if known.is_primary && can_be_made_again(rest, known) {
            add("", Disturbance::Recreate { primary: path.clone(), is_down: false });
            if finalizers(&known.object.body).next().is_none() {
                add("", Disturbance::Recreate { primary: path.clone(), is_down: true });
            }
        }
        if known.is_primary && changes_specs && rest.failures.is_empty() {
            for change in spec_changes::of(&known.object, &rest.objects) {
                let case = format!("{} {}", known.object.resource, change.case);
                changes.push((case, Disturbance::ChangeSpec(path.clone(), change)));
            }
        }
    }
    [found, changes].concat()
}

/// The operator cannot put back what the user wrote to a child.
fn is_child(known: &Known) -> bool {
    known.is_operators() && !known.is_edited() && !owner_uids(&known.object.body).is_empty()
}

/// A handler that fails may never get as far as its children.
fn is_cared_for(rest: &Rest, child: &Known) -> bool {
    let failing: Vec<_> = rest
        .failures
        .iter()
        .filter_map(|it| rest.primary_of(it))
        .map(|it| it.object.uid())
        .collect();
    let sound = rest.objects.iter().filter(|it| it.is_primary).map(|it| it.object.uid());
    let mut sound = sound.filter(|it| !failing.contains(it));
    rest.failures.is_empty() || sound.any(|it| owner_uids(&child.object.body).contains(&it))
}

/// Work that has run to its end need not run again.
fn can_be_deleted(journal: &Journal, known: &Known) -> bool {
    let status = &known.object.body["status"];
    let has_finished = match &*known.object.resource {
        "jobs.batch" => status["completionTime"].is_string(),
        "pods" => status["phase"] == "Succeeded",
        _ => false,
    };
    !has_finished && finalizers(&known.object.body).all(|it| journal.finalizers.contains(it))
}

/// Whether its first body is all that the user gave to it, and to what goes with it.
pub(super) fn can_be_made_again(rest: &Rest, primary: &Known) -> bool {
    let is_users = |it: &&Known| it.origin.is_some() && (!it.is_operators() || it.is_edited());
    let would_lose = |it: &Known| it.is_operators() || !owner_uids(&it.object.body).is_empty();
    let had_status = primary
        .origin
        .iter()
        .any(|it| it.first["status"].as_object().is_some_and(|it| !it.is_empty()));
    !primary.is_edited() && !had_status && !rest.objects.iter().filter(is_users).any(would_lose)
}

impl Fault {
    /// The object whose creations and deletions the fault itself may repeat.
    pub(super) fn touched(&self) -> Option<&Path> {
        if let Self::AtWrite { write, .. } = self { Some(&write.object) } else { None }
    }

    /// Whether it changes a child behind the operator's back.
    pub(super) fn tampers(&self) -> bool {
        matches!(self, Self::AtRest(_, Disturbance::DeleteChild(_) | Disturbance::EditChild(..)))
    }

    pub(super) fn steps(&self) -> Option<Steps> {
        if let Self::Hold(steps, _) | Self::Down(steps) = self { Some(*steps) } else { None }
    }

    /// Ends a sentence about what went wrong.
    pub(super) fn in_words(&self) -> String {
        match self {
            Self::AtWrite { write, mishap, .. } => {
                let write = format!("`{} {}`", write.verb, write.object.join(" "));
                match mishap {
                    Mishap::CrashBefore => format!("after a crash before {write}"),
                    Mishap::CrashAfter => format!("after a crash that followed {write}"),
                    Mishap::Refusal => format!("after {write} was refused once"),
                    Mishap::LostReply => format!("after the reply to {write} was lost"),
                }
            }
            Self::Hold(_, kind) => format!("after the watch of {kind} lagged"),
            Self::Down(Steps { first, last }) if first == last => {
                format!("after the operator was down for step {first}")
            }
            Self::Down(Steps { first, last }) => {
                format!("after the operator was down for steps {first} to {last}")
            }
            Self::AtRest(_, disturbance) => match disturbance {
                Disturbance::Reconcile => "after one more reconcile".into(),
                Disturbance::Restart(None) => "after a restart".into(),
                Disturbance::Restart(Some(kind)) => {
                    format!("after a restart in which the watch of {kind} was slow")
                }
                Disturbance::DeleteChild(child) => format!("after {} was deleted", child.join(" ")),
                Disturbance::EditChild(child, _) => format!("after {} was edited", child.join(" ")),
                Disturbance::Recreate { primary, .. } => {
                    format!("after {} was deleted and made again", primary.join(" "))
                }
                Disturbance::ChangeSpec(_, change) => format!("after the change {}", change.name),
            },
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtWrite { step, write, earlier, mishap } => {
                let name = match mishap {
                    Mishap::CrashBefore => "crash-before",
                    Mishap::CrashAfter => "crash-after",
                    Mishap::Refusal => "refuse",
                    Mishap::LostReply => "lose-reply",
                };
                write!(f, "{step} {name} {} {}", write.verb, write.object.join(" "))?;
                if *earlier > 0 { write!(f, " #{}", earlier + 1) } else { Ok(()) }
            }
            Self::Hold(steps, kind) => write!(f, "{steps} hold {kind}"),
            Self::Down(steps) => write!(f, "{steps} down"),
            Self::AtRest(step, disturbance) => write!(f, "{step} {disturbance}"),
        }
    }
}

impl fmt::Display for Steps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last {
            write!(f, "{}", self.first)
        } else {
            write!(f, "{}-{}", self.first, self.last)
        }
    }
}

impl fmt::Display for Disturbance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reconcile => f.write_str("reconcile"),
            Self::Restart(None) => f.write_str("restart"),
            Self::Restart(Some(kind)) => write!(f, "restart slow {kind}"),
            Self::DeleteChild(child) => write!(f, "delete {}", child.join(" ")),
            Self::EditChild(child, pointer) => write!(f, "edit {} {pointer}", child.join(" ")),
            Self::Recreate { primary, is_down } => {
                write!(
                    f,
                    "recreate{} {}",
                    if *is_down { "-while-down" } else { "" },
                    primary.join(" ")
                )
            }
            Self::ChangeSpec(primary, change) => {
                write!(f, "change {} {}", primary.join(" "), change.name)
            }
        }
    }
}
