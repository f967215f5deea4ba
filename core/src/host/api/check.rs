//! `check`, which calls a host's functions. Each takes its arguments from the handle as it begins.

use std::sync::Arc;

use parking_lot::Mutex;

use super::testing::read_manifests;
use super::{Calls, Cluster, FakeCluster, Library};
use crate::facade::{self, CheckOptions};
use crate::host::documents::Document;
use crate::host::function::Function;
use crate::runtime::Audience;
use crate::testing::{self, Program};
use crate::{Error, Result};

pub(crate) struct Check {
    unstarted: Mutex<Option<(testing::Check, CheckOptions)>>,
    given: Arc<Mutex<Given>>,
}

/// The arguments of each function's latest call. Calls of one function never overlap.
#[derive(Default)]
struct Given {
    fake: Option<testing::FakeCluster>,
    operator: Option<facade::Cluster>,
    user: Option<facade::Cluster>,
}

impl Library {
    /// `sources` are those of a fake's `load`. Each function answers with JSON: `describe_outside`
    /// with the outside, and the others with null.
    #[expect(clippy::too_many_arguments)]
    pub fn new_check(
        &self,
        sources: String,
        operate: Arc<Calls>,
        scenario: Arc<Calls>,
        invariant: Option<Arc<Calls>>,
        reset_outside: Option<Arc<Calls>>,
        describe_outside: Option<Arc<Calls>>,
        options: CheckOptions,
    ) -> Result<Check> {
        let given = Arc::<Mutex<Given>>::default();
        let [for_operator, for_scenario, for_invariant] = [(); 3].map(|()| given.clone());
        let optional = |calls: Option<Arc<Calls>>| calls.map(Calls::role::<Function>).transpose();
        let outside = optional(reset_outside)?.zip(optional(describe_outside)?);
        let program = Program {
            operate: operate
                .role::<Function>()?
                .into_callback(move |it| for_operator.lock().operator = Some(it)),
            scenario: scenario.role::<Function>()?.into_callback(move |(fake, user)| {
                let given = &mut *for_scenario.lock();
                given.fake = Some(fake);
                given.user = Some(user);
            }),
            invariant: optional(invariant)?
                .map(|it| it.into_callback(move |it| for_invariant.lock().fake = Some(it))),
            outside: outside
                .map(|(reset, describe)| (reset.into_callback(drop), describe.into_callback(drop))),
        };
        let check = testing::Check { program, manifests: read_manifests(&sources)? };
        Ok(Check { unstarted: Mutex::new(Some((check, options))), given })
    }
}

impl Check {
    pub fn fake(&self) -> Result<FakeCluster> {
        self.given.lock().fake.clone().map(FakeCluster).ok_or_else(is_over)
    }

    pub fn operator_cluster(&self) -> Result<Cluster> {
        self.given.lock().operator.clone().map(Cluster).ok_or_else(is_over)
    }

    pub fn user_cluster(&self) -> Result<Cluster> {
        self.given.lock().user.clone().map(Cluster).ok_or_else(is_over)
    }

    /// Whether what `operate`, the scenario or the invariant has just raised is worth a stack trace.
    pub fn logs_failures(&self) -> bool {
        let operator = self.given.lock().operator.clone();
        operator
            .is_some_and(|it| it.runtime().activity.audience != Audience::Test && !it.is_stopping())
    }

    /// The report, as JSON.
    pub async fn run(&self) -> Result<String> {
        let (check, options) = self.unstarted.lock().take().ok_or_else(is_over)?;
        let report = check.run(options).await;
        *self.given.lock() = Given::default();
        Ok(report?.to_document())
    }
}

fn is_over() -> Error {
    Error::closed("the check")
}
