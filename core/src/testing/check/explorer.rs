//! Makes the reference, tries each fault, and keeps the findings that hold.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::differences::problem;
use super::faults::{self, Fault};
use super::ignore::Ignore;
use super::journal::{Action, Journal};
use super::progress::Progress;
use super::reference::Reference;
use super::report::Problem;
use super::trial::{Conditions, Ending, Outcome, Plan, Trial};
use super::{Check, Finding, FindingKind, Report, leftovers};
use crate::facade::CheckOptions;
use crate::fake::FakeServer;
use crate::runtime::{Audience, Runtime};
use crate::testing::running::RUN_WITHIN;
use crate::testing::settling::PATIENCE;
use crate::{Error, Result};

const FIRST_REFERENCES: usize = 3;
/// Before anything is reported, so that a value which is one of only a few shows as made up.
const SURE_REFERENCES: usize = 10;
/// References span this long before anything is reported, so that a value made from the time differs.
const SURE_SPAN: Duration = Duration::from_millis(1100);
/// A race may need more than one run to show again.
const CONFIRMATIONS: usize = 3;
/// The `replay` of a finding that needs no fault.
const NO_FAULT: &str = "no fault";

pub(super) struct Explorer {
    plan: Arc<Plan>,
    conditions: Conditions,
    began: Instant,
    references: Vec<Arc<Journal>>,
    /// Whether the reference's actions alone lead to what the scenario does.
    has_script: bool,
    findings: BTreeMap<(FindingKind, String), Finding>,
    runs: u32,
}

impl Explorer {
    pub(super) fn new(check: Check, options: CheckOptions, runtime: Runtime) -> Result<Self> {
        let loaded = FakeServer::new(options.workloads);
        loaded.load(check.manifests)?;
        let ignore = Ignore(options.ignore.clone());
        Ok(Self {
            plan: Arc::new(Plan { program: check.program, options, ignore, loaded, runtime }),
            conditions: Conditions {
                reference: None,
                fault: None,
                keeps_time: true,
                is_scripted: false,
                run_within: RUN_WITHIN,
                audience: Audience::LogAndTest,
            },
            began: Instant::now(),
            references: Vec::new(),
            has_script: false,
            findings: BTreeMap::new(),
            runs: 0,
        })
    }

    pub(super) async fn explore(mut self) -> Result<Report> {
        let mut untried = 0;
        if self.probe().await? && self.add_references(FIRST_REFERENCES).await? {
            self.find_leftovers();
            untried = self.try_faults().await?;
        }
        let mut findings: Vec<_> = self.findings.into_values().collect();
        findings.sort_by_key(length);
        Ok(Report { runs: self.runs, findings, untried })
    }

    /// A first run, in which the operator's logs show, to learn how it and the scenario work.
    async fn probe(&mut self) -> Result<bool> {
        let Some(Outcome { journal, .. }) = self.run_unharmed().await? else { return Ok(false) };
        self.conditions.keeps_time =
            journal.script.iter().any(|it| matches!(it, Action::Advance(_)));
        self.conditions.run_within =
            if journal.has_run { PATIENCE } else { Duration::from_millis(20) };
        self.conditions.audience = Audience::Test;
        Ok(true)
    }

    /// `None` if it is a finding already.
    async fn run_unharmed(&mut self) -> Result<Option<Outcome>> {
        let outcome = self.run(Conditions { reference: None, ..self.conditions.clone() }).await?;
        let Ending::Found(problem) = &outcome.ending else { return Ok(Some(outcome)) };
        self.keep(problem, &outcome.journal, None);
        Ok(None)
    }

    async fn add_references(&mut self, count: usize) -> Result<bool> {
        let mut longest =
            self.conditions.reference.as_ref().map_or(Duration::ZERO, |it| it.longest);
        for _ in 0..count {
            let Some(outcome) = self.run_unharmed().await? else { return Ok(false) };
            longest = longest.max(outcome.took);
            self.references.push(Arc::new(outcome.journal));
        }
        self.conditions.reference =
            Some(Arc::new(Reference::new(self.references.clone(), longest)?));
        Ok(true)
    }

    fn find_leftovers(&mut self) {
        let journal = self.references[0].clone();
        let left = leftovers::by_step(&journal).into_iter().flatten();
        let mut found: Vec<_> = left.filter(|it| !it.is_meant).map(|it| it.difference).collect();
        if let Some(last) = journal.steps.last().filter(|it| !it.allows_failures) {
            found.extend(last.rest.iter().flat_map(|rest| leftovers::stuck(&journal, rest)));
        }
        let plan = self.plan.clone();
        for left in found.into_iter().filter(|it| !plan.ignore.has_path(&it.path)) {
            let Some(problem) = problem(FindingKind::Leftover, &[left]) else { continue };
            let is_known = self.findings.contains_key(&(problem.kind, problem.subject.clone()));
            if !is_known && !self.plan.ignore.has_kind(problem.kind) {
                self.keep(&problem, &journal, None);
            }
        }
    }

    /// Returns how many were left untried.
    async fn try_faults(&mut self) -> Result<u32> {
        let faults = self.choose_faults()?;
        if faults.iter().any(|it| it.steps().is_some()) {
            let scripted = Conditions { is_scripted: true, ..self.conditions.clone() };
            self.has_script = matches!(self.run(scripted).await?.ending, Ending::Passed);
        }
        let is_replay = self.plan.options.replay.is_some();
        if is_replay {
            self.conditions.audience = Audience::LogAndTest;
        }
        let progress = Progress::new();
        for (tried, fault) in faults.iter().enumerate() {
            if !is_replay && self.began.elapsed() >= self.plan.options.time_budget {
                return Ok((faults.len() - tried) as u32);
            }
            progress.show(tried, faults.len(), self.findings.len());
            let tries = if is_replay { CONFIRMATIONS } else { 1 };
            let Some((problem, journal)) = self.find_with(fault, tries).await? else { continue };
            if self.findings.contains_key(&(problem.kind, problem.subject.clone())) {
                self.keep(&problem, &journal, Some(fault));
            } else {
                self.confirm(fault).await?;
            }
        }
        Ok(0)
    }

    fn choose_faults(&mut self) -> Result<Vec<Fault>> {
        let options = &self.plan.options;
        let changes_specs = options.spec_changes || options.replay.is_some();
        let mut faults: Vec<_> = self
            .conditions
            .reference
            .iter()
            .flat_map(|it| faults::all(it, changes_specs))
            .collect();
        // Any stretch of them then covers the whole scenario, in case time runs out.
        fastrand::Rng::with_seed(options.seed.into()).shuffle(&mut faults);
        match options.replay.as_deref().map(str::trim) {
            None => {}
            Some(NO_FAULT) => faults.clear(),
            Some(wanted) => {
                self.findings.clear();
                faults.retain(|it| it.to_string() == wanted);
                let unknown =
                    "this operator and scenario have no such fault; have they changed since?";
                faults.first().ok_or_else(|| Error::bad_option("replay", unknown))?;
            }
        }
        Ok(faults)
    }

    async fn find_with(
        &mut self,
        fault: &Fault,
        tries: usize,
    ) -> Result<Option<(Problem, Journal)>> {
        // A scenario may assert what the operator has done, which one that is down has not.
        let is_scripted = self.has_script && fault.steps().is_some();
        for _ in 0..tries {
            let outcome = self
                .run(Conditions {
                    fault: Some(fault.clone()),
                    is_scripted,
                    ..self.conditions.clone()
                })
                .await?;
            if let Ending::Found(problem) = outcome.ending
                && !self.plan.ignore.has_kind(problem.kind)
            {
                return Ok(Some((problem, outcome.journal)));
            }
        }
        Ok(None)
    }

    /// Keeps what the fault still shows once the reference has been run again.
    async fn confirm(&mut self, fault: &Fault) -> Result<()> {
        tokio::time::sleep(SURE_SPAN.saturating_sub(self.began.elapsed())).await;
        let audience = std::mem::replace(&mut self.conditions.audience, Audience::Test);
        self.add_references(SURE_REFERENCES.saturating_sub(self.references.len()).max(1)).await?;
        if let Some((problem, journal)) = self.find_with(fault, CONFIRMATIONS).await? {
            self.keep(&problem, &journal, Some(fault));
        }
        self.conditions.audience = audience;
        Ok(())
    }

    async fn run(&mut self, conditions: Conditions) -> Result<Outcome> {
        let has_fault = conditions.fault.is_some();
        let outcome = Trial::run(&self.plan, conditions).await?;
        match &outcome.ending {
            Ending::Broken(error) => return Err(error.clone()),
            Ending::Void => {}
            _ => self.runs += u32::from(outcome.has_fired || !has_fault),
        }
        Ok(outcome)
    }

    /// Of equal findings, the one with the shortest story stays.
    fn keep(&mut self, problem: &Problem, journal: &Journal, fault: Option<&Fault>) {
        let mut finding = Finding {
            kind: problem.kind,
            message: format!(
                "{}, {}",
                fault.map_or("with no fault".into(), Fault::in_words),
                problem.message
            ),
            trace: journal.story.tell(),
            replay: fault.map_or(NO_FAULT.into(), Fault::to_string),
            count: 1,
        };
        let key = (problem.kind, problem.subject.clone());
        if let Some(known) = self.findings.remove(&key) {
            let count = known.count + 1;
            finding = Finding { count, ..std::cmp::min_by_key(known, finding, length) };
        }
        self.findings.insert(key, finding);
    }
}

fn length(finding: &Finding) -> (usize, String) {
    (finding.trace.lines().count(), finding.replay.clone())
}
